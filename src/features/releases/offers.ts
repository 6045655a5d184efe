import type { Actor } from '../../access/policy.js';
import type { Thread } from '../../conversation/thread.js';
import type { Chore } from '../../runtime/context.js';
import { RELEASES, type Request } from './spec.js';

// A Release… button has served once what it stood under is live.

const MOST_OFFERS = 20;

/** The panel has a button with the verb `release`. Its `used` is called when a later request has gone live. */
export function noteReleaseOffer(thread: Thread, panelId: string): void {
  const { state } = thread.part(RELEASES);
  state.offers = [...(state.offers ?? []), { panelId, at: Date.now() }].slice(-MOST_OFFERS);
}

export function spendOffers(thread: Thread, { id, plan }: Request, by: Actor): void {
  for (const offer of thread.part(RELEASES).state.offers ?? [])
    if (offer.at <= plan.askedAt) offer.use ??= { by, resultId: id };
}

export function offerChores(thread: Thread): Chore[] {
  const { state } = thread.part(RELEASES);
  return (state.offers ?? []).flatMap(({ panelId, use }) => {
    if (!use) return [];
    const run = async (): Promise<void> => {
      await thread.use({ panelId, verb: 'release' }, use);
      state.offers = state.offers?.filter((each) => each.panelId !== panelId);
    };
    return [{ key: `offer ${panelId}`, run }];
  });
}
