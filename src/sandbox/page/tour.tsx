import type { ReactNode } from 'react';
import type { PageMessage, TourStep } from '../demo/protocol.js';
import { go, goToChannel } from './address.js';
import { usePage } from './page-context.js';

interface Offer {
  label: string;
  take: () => void;
}

/** Says what to do next. `open` is the thread that it stands in, if any. It is the page's own, and no part of the bot. */
export function Tour({ step, open }: { step: TourStep; open?: PageMessage }): ReactNode {
  const { act, user } = usePage();
  const { title, number, of, text, sends, by, channel, root } = step;

  function send(words: string): void {
    const isCommand = words.startsWith('/');
    if (isCommand) goToChannel(channel);
    void act({
      type: 'say',
      channel,
      files: [],
      ...(isCommand ? { text: words } : { threadTs: root, text: `@Arc ${words}` }),
    });
  }
  function offer(): Offer | undefined {
    if (root && root !== open?.ts)
      return { label: 'Open the thread', take: () => go({ thread: { channel, ts: root } }) };
    if (!root && open) return { label: 'Back to the channel', take: () => goToChannel(channel) };
    if (by && by.id !== user) return { label: `Act as ${by.name}`, take: () => go({ user: by.id }) };
    return sends ? { label: `Send “${sends}”`, take: () => send(sends) } : undefined;
  }

  const offered = offer();
  return (
    <section className="tour" aria-label="Guided tour">
      <p aria-live="polite">
        <strong>
          {title}, {number} of {of}.
        </strong>{' '}
        {text}
      </p>
      {offered && (
        <button
          type="button"
          className="button"
          disabled={open?.session?.status === 'processing'}
          onClick={offered.take}
        >
          {offered.label}
        </button>
      )}
    </section>
  );
}
