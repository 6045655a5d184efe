import type { Action, Refusal, Visitor } from '../access/policy.js';
import { refusalOf } from '../slack/out/error.js';
import { LOOKUP_FAILED, refusalMessage } from '../view/answers.js';
import type { Message } from '../view/blocks.js';
import type { Origin } from './entry.js';
import type { Lane } from './lane.js';

/** With the growing pauses between them, about five minutes. */
const LOOKUP_ATTEMPTS = 35;
const REFUSED_LOOKUP_ATTEMPTS = 3;

/** Ends the handling of an entry with a private answer. */
export class Refused extends Error {
  constructor(readonly answer: Message) {
    super('refused');
  }
}

function refuse(lane: Lane, origin: Origin, refusal: Refusal | 'lookup-failed'): never {
  const { audit, policy } = lane.services;
  const link = 'link' in lane.record ? (lane.record.link as { app: string; session: string } | undefined) : undefined;
  const where = { channel: origin.channel, thread: lane.place.root, app: link?.app, session: link?.session };
  audit({ kind: 'refusal', user: origin.user, ...where, outcome: refusal });
  throw new Refused(
    refusal === 'lookup-failed' ? LOOKUP_FAILED : refusalMessage(refusal, policy.rules, origin.channel),
  );
}

/** The one access check that every entry passes. `anywhere` is for App Home, which is in no channel. */
export async function admit(lane: Lane, origin: Origin, { anywhere = false } = {}): Promise<Visitor> {
  for (let attempt = 1; ; attempt++) {
    const verdict = await lane.services.policy
      .admit(origin.user, anywhere ? undefined : origin)
      .catch((error: unknown) => {
        lane.signal.throwIfAborted();
        lane.log.warn({ err: error }, 'an access look-up failed');
        const isLast = attempt >= (refusalOf(error) ? REFUSED_LOOKUP_ATTEMPTS : LOOKUP_ATTEMPTS);
        return isLast ? ('lookup-failed' as const) : undefined;
      });
    if (typeof verdict === 'string') refuse(lane, origin, verdict);
    if (verdict) return verdict;
    await lane.pause(attempt - 1);
  }
}

export function permit(lane: Lane, origin: Origin, visitor: Visitor, action: Action, owner?: string): void {
  const refusal = lane.services.policy.refusal(visitor, action, owner);
  if (refusal) refuse(lane, origin, refusal);
}
