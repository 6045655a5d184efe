import type { ReactNode } from 'react';
import type { Hint } from '../demo/protocol.js';
import { go } from './address.js';

/** Leads to the Roll back of the colleague's release. It is the page's own, and no part of the bot. */
export function WayBack({ hint, isOpen }: { hint: Hint; isOpen: boolean }): ReactNode {
  return (
    <section className="tour" aria-label="Hint">
      <p aria-live="polite">
        <strong>A bad release.</strong> {hint.text}
      </p>
      {hint.isPreviewed && !isOpen && (
        <button type="button" className="button" onClick={() => go({ thread: hint.about })}>
          Open the preview
        </button>
      )}
    </section>
  );
}
