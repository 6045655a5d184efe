import type { KnownBlock } from '@slack/types';
import type { Policy, Refusal } from '../access/policy.js';
import { refusalMessage } from '../ui/answers.js';
import { Refused, type Visitor } from './action.js';
import type { LaneContext } from './context.js';

/** Ends an action that fails a further rule, after the router has checked its first. `advice` follows the refusal. */
export function refuse(
  lane: LaneContext,
  policy: Policy,
  { id: user, cause }: Visitor,
  { app, refusal, advice = [] }: { app: string; refusal: Refusal; advice?: KnownBlock[] },
): never {
  lane.audit({ kind: 'refusal', user, app, outcome: refusal });
  const { text, blocks } = refusalMessage(refusal, policy.rules, policy.app(app), cause.channel);
  throw new Refused({ text, blocks: [...blocks, ...advice] });
}
