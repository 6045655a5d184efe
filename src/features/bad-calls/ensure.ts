import type { KnownBlock } from '@slack/types';
import type { Rule } from '../../access/policy.js';
import type { Desk } from '../../conversation/desk.js';
import { Refused, type Visitor } from '../../runtime/action.js';
import { refusalMessage } from '../../ui/answers.js';
import { BAD_CALLS } from './spec.js';

/** A second rule, on the channel's app, where the router has checked the first. `advice` follows the refusal. */
export function ensureMay(desk: Desk, visitor: Visitor, rule: Rule, advice: KnownBlock[] = []): void {
  const { policy } = desk.part(BAD_CALLS).services;
  const refusal = policy.refusal(visitor, rule);
  if (!refusal) return;
  desk.audit({ kind: 'refusal', user: visitor.id, app: visitor.app.name, outcome: refusal });
  const { text, blocks } = refusalMessage(refusal, policy.rules, visitor.app, visitor.cause.channel);
  throw new Refused({ text, blocks: [...blocks, ...advice] });
}
