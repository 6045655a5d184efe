import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import { personOf } from '../../google/accounts.js';
import { OwnFailure } from '../../ui/failure.js';
import { verdictOf } from '../approvals/index.js';
import { SIGN_IN } from './spec.js';

// Whether Google lets one person go on in another's session is not published. So everybody tries under their own
// account first, and what is here happens only if Google refuses.

/** A session that is resumed is its resumer's, whose first turn only joins it. */
export function noteHolder(thread: Thread, { principal, request }: Turn): void {
  if (!personOf(principal)) return;
  const { state } = thread.part(SIGN_IN);
  if (!thread.isUsed || (!state.holder && request.body.kind === 'join')) state.holder = principal;
}

/** Call it once Arc may have the request: until then the account may turn out to be signed out. */
export function noteLending(turn: Turn): void {
  const { principal, request, asker } = turn;
  if (principal === request.principal) return;
  turn.note(
    `Google does not let ${request.by.name} go on in ${asker.name}’s session, so this decision went to Arc under ${asker.name}’s Google account.`,
  );
}

/** The one case in which a person's act goes under another's credential: a verdict on the card of the session's holder. */
export async function sessionRefused(thread: Thread, turn: Turn): Promise<boolean> {
  const { holder } = thread.part(SIGN_IN).state;
  const { principal, request, asker } = turn;
  if (!personOf(principal) || principal === holder) return false;
  // Somebody who cannot even read the app gets Google's own reason, and nobody else's rights.
  await thread.google(principal).studio.describe(thread.link.app, turn.signal);
  const said = verdictOf(thread, request);
  const isVerdict = typeof said === 'object' && said.verdict !== 'replied';
  if (!isVerdict || !holder || personOf(holder) !== asker.id) throw new OwnFailure('OTHERS_SESSION');
  turn.actAs(holder);
  thread.audit({
    kind: 'credential',
    user: asker.id,
    approvedBy: request.by.id,
    reference: turn.reference,
    outcome: 'lent',
  });
  return true;
}
