import type { KnownBlock } from '@slack/types';
import type { Rule } from '../../access/policy.js';
import type { Desk } from '../../conversation/desk.js';
import type { Visitor } from '../../runtime/action.js';
import { refuse } from '../../runtime/refuse.js';
import { BAD_CALLS } from './spec.js';

/** A second rule, on the channel's app. */
export async function ensureMay(desk: Desk, visitor: Visitor, rule: Rule, advice: KnownBlock[] = []): Promise<void> {
  const { policy } = desk.part(BAD_CALLS).services;
  const refusal = policy.refusal(visitor, rule);
  if (refusal) await refuse(desk, policy, visitor, { app: visitor.app.name, refusal, advice });
}
