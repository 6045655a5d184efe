import type { Denial } from '../../runtime/look-up.js';
import type { OwnReason } from '../../ui/failure.js';
import { isLocked, type Freeze } from '../../ui/freeze.js';

/**
 * What a write can do, which says what stands in its way.
 *
 * - `change`: it is certain to change the app, as an approval or an Undo is.
 * - `deploy`: it lets Arc change a deployment, in a way that nobody has seen.
 * - `request`: it goes to Arc, which changes the app unless Google's lock keeps it from that.
 * - `wordless`: it goes to Arc and asks for nothing, as a bare no does.
 * - `move`: it has a deployment serve a version that people have seen, and leaves the draft alone.
 * - `other`: it changes nothing that a freeze protects, as a test message does, or it ends a freeze.
 * - `protect`: it only makes the app safer, so it is still wanted after a Stop or an outage.
 */
export type Effect = 'change' | 'deploy' | 'request' | 'wordless' | 'move' | 'other' | 'protect';

export function goesToArc(effect: Effect): boolean {
  return effect === 'request' || effect === 'wordless';
}

export function mayEditDraft(effect: Effect): boolean {
  return effect === 'change' || effect === 'request';
}

/** All that the gate knows when it decides. */
export interface Facts {
  effect: Effect;
  isAppKnown: boolean;
  /** Why its sender, or the author of its words, may not ask for it. */
  denial: Denial | undefined;
  /** It is an approval by somebody who cannot be its second person. */
  isOwnApproval: boolean;
  isProduction: boolean;
  freeze: Freeze | undefined;
  /** Real callers hear the draft, or may. */
  isExposed: boolean;
  isStopped: boolean;
  isLate: boolean;
  isOverridden: boolean;
}

export type Reason = Extract<
  OwnReason,
  | 'OVERRIDDEN'
  | 'STOPPED'
  | 'APP_REMOVED'
  | 'NOT_ALLOWED'
  | 'NOT_SECOND_PERSON'
  | 'NOT_A_RELEASE'
  | 'FROZEN'
  | 'DRAFT_IS_LIVE'
  | 'TOO_LATE'
>;

const CHANGING: Effect[] = ['change', 'deploy', 'move'];

/** In the order in which they are told: what the person wanted comes first, and what asking again cures comes last. */
const RULES: [Reason, (facts: Facts) => boolean][] = [
  ['STOPPED', ({ isStopped, effect }) => isStopped && effect !== 'protect'],
  ['OVERRIDDEN', ({ isOverridden }) => isOverridden],
  ['APP_REMOVED', ({ isAppKnown }) => !isAppKnown],
  ['NOT_ALLOWED', ({ denial }) => !!denial],
  ['NOT_SECOND_PERSON', ({ isOwnApproval }) => isOwnApproval],
  ['NOT_A_RELEASE', ({ isProduction, effect }) => isProduction && effect === 'deploy'],
  ['FROZEN', ({ freeze, effect }) => !!freeze && (goesToArc(effect) ? !isLocked(freeze) : CHANGING.includes(effect))],
  ['DRAFT_IS_LIVE', ({ isExposed, effect }) => isExposed && mayEditDraft(effect)],
  ['TOO_LATE', ({ isLate, effect }) => isLate && effect !== 'protect'],
];

/** Why a write must not leave. Undefined means go. */
export function decide(facts: Facts): Reason | undefined {
  return RULES.find(([, forbids]) => forbids(facts))?.[0];
}
