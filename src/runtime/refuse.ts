import type { KnownBlock } from '@slack/types';
import type { Policy, Refusal } from '../access/policy.js';
import { Refused, type Visitor } from './action.js';
import type { LaneContext } from './context.js';
import { denialMessage } from './look-up.js';

/** Ends an action that fails a further rule, after the router has checked its first. `advice` follows the refusal. */
export async function refuse(
  lane: LaneContext,
  policy: Policy,
  { id: user, cause }: Visitor,
  { app, refusal, advice = [] }: { app: string; refusal: Refusal; advice?: KnownBlock[] },
): Promise<never> {
  lane.audit({ kind: 'refusal', user, app, outcome: refusal });
  const { text, blocks } = await denialMessage(policy, refusal, app, cause.channel);
  throw new Refused({ text, blocks: [...blocks, ...advice] });
}
