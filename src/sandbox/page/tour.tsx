import type { ReactNode } from 'react';
import type { PageMessage, TourStep } from '../demo/protocol.js';
import { usePage } from './page-context.js';

/** Says what to do next in the thread of the guided tour. It is the page's own, and no part of the bot. */
export function Tour({ step, root }: { step: TourStep; root: PageMessage }): ReactNode {
  const { act } = usePage();
  const { number, of, text, sends } = step;
  const send = (): void =>
    void act({ type: 'say', channel: root.channel, threadTs: root.ts, text: `@Arc ${sends}`, files: [] });
  return (
    <section className="tour" aria-label="Guided tour">
      <p aria-live="polite">
        <strong>
          Tour, {number} of {of}.
        </strong>{' '}
        {text}
      </p>
      {sends && (
        <button type="button" className="button" disabled={root.session?.status === 'processing'} onClick={send}>
          Send “{sends}”
        </button>
      )}
    </section>
  );
}
