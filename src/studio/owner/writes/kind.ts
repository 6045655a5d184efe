import { z } from 'zod';
import type { Rule } from '../../../access/policy.js';
import type { AppRules } from '../../../access/rules.js';
import type { Permit } from '../../../google/permit.js';
import type { Operation } from '../../../google/studio.js';
import type { App } from '../../app.js';
import type { Terms, Write } from '../../gate/check.js';
import type { AnyOutcome, Leftover } from '../../write-state.js';
import type { Owner } from '../owner.js';
import type { Footprint, Job } from '../record.js';

/** One confirmed write on its way, as its kind sees it. `app` calls Google under the credential of whoever confirmed it. */
export interface Task<Plan> {
  owner: Owner;
  app: App;
  plan: Plan;
  job: Job;
}

/** With `mayChange`, what is left is tried a few times more. */
export interface Clearing {
  left: Leftover[];
  mayChange?: boolean;
}

/**
 * What the app's owner must know of a kind of confirmed write. `Plan` is what its preview promises, `Outcome` how it can
 * end besides the common ways, and `Ready` what its check hands to its call.
 */
export interface WriteKind<Plan = unknown, Outcome extends AnyOutcome = AnyOutcome, Ready = unknown> {
  /** Of its panel and its audit records. It is stored: never change it. */
  name: string;
  /** As on its button, and in "Roll back by Ann". */
  title: string;
  may: Rule;
  plan: z.ZodType<Plan>;
  outcome: z.ZodType<Outcome>;
  /** The outcome that says that it took effect. */
  success: NoInfer<Outcome>['kind'];
  /** Outcomes that the audit record knows under another name. */
  audited?: Record<string, string>;
  /** It calls off other kinds of write to its resource that have not left, and so waits for none of their reads. */
  isUrgent?: boolean;
  /** What the gate must know of it. Without this, it changes the draft. */
  terms?(plan: Plan, rules: AppRules): Terms;
  /** Reads whether the preview still holds. It may be slow, and may throw: the gate decides only afterwards. */
  check(task: Task<Plan>): Promise<{ ready: Ready } | { refused: NoInfer<Outcome> }>;
  /** A harmless write that the call needs first, sent as `write` and noted in `job.traces`. `again` asks for a new check. */
  prepare?(task: Task<Plan>, ready: NoInfer<Ready>, write: Write): Promise<'again' | undefined>;
  /** The one call. If it gives an operation, the runner follows that to its end. */
  call(task: Task<Plan>, ready: NoInfer<Ready>, permit: Permit): Promise<Operation | void>;
  /** What Google's refusal of the call means, where that is more than a failure. */
  refusal?(error: unknown): NoInfer<Outcome> | undefined;
  /** Whatever Google answered, only a fresh read says what came of it. With `mayChange` it is read a few times more. */
  verify(task: Task<Plan>, isDone: boolean): Promise<{ outcome: NoInfer<Outcome>; mayChange?: boolean }>;
  /** Takes `job.traces` out of the app, however the write has ended. */
  clear?(task: Task<Plan>): Promise<Clearing>;
  /** How the ledger credits it. One that restores a point waits for running turns, and has new ones wait for it. */
  footprint(plan: Plan, ready?: NoInfer<Ready>): Footprint;
}

export function writeNamed<Kind extends WriteKind>(kinds: Kind[], name: string): Kind {
  const kind = kinds.find((each) => each.name === name);
  if (!kind) throw new Error(`no feature declares the write ${name}`);
  return kind;
}
