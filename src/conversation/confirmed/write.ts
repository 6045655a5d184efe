import type { KnownBlock } from '@slack/types';
import { z } from 'zod';
import type { Principal } from '../../google/principal.js';
import { buttonRef, type ButtonRef, type PanelKind } from '../../runtime/panels.js';
import { defineSpec } from '../../runtime/spec.js';
import type { WriteKind } from '../../studio/owner/writes/kind.js';
import { writeStateSchema, type AnyOutcome, type WriteState } from '../../studio/write-state.js';
import { appLabelSchema, type AppLabel } from '../../ui/app-label.js';
import type { Thread } from '../thread.js';

/** The preview of a write, which becomes its result. Its type is the write's name. */
export interface WritePanel<Plan = unknown, Outcome = AnyOutcome> {
  type: string;
  id: string;
  app: AppLabel;
  /** The button that opened it, which is used up once the write has taken effect. */
  from?: ButtonRef;
  plan: Plan;
  state: WriteState<Outcome>;
  /** It has its first result, and what follows from that is still to be done. */
  owesFollowUp?: boolean;
}

/**
 * A write that people preview and confirm, whole. The stages, the buttons, Stop, the gate, a restart and the audit
 * record are the same for all, and are no business of a declaration.
 */
export interface ConfirmedWrite<
  Plan = unknown,
  Outcome extends AnyOutcome = AnyOutcome,
  Ready = unknown,
> extends WriteKind<Plan, Outcome, Ready> {
  /** As in: "Restore", "Restoring…", "The restore failed" and "Nothing was restored". */
  words: { confirm: string; doing: string; noun: string; done: string };
  /** What it will do, in Markdown. It stays above the result. */
  preview(panel: WritePanel<Plan, Outcome>): string;
  /** For one with more to it than Confirm and Cancel: it shows itself, and takes its own presses. */
  panel?: PanelKind<Thread, never>;
  /** Those of its own outcomes after which the same preview can be confirmed again. */
  retries?: NoInfer<Outcome>['kind'][];
  /** Stands between that and the buttons. */
  warnings?(panel: WritePanel<Plan, Outcome>): KnownBlock[];
  /** For each of its own outcomes. `by` confirmed it. */
  sentence(outcome: Outcome, plan: Plan, about: { by: string; reference: string }): string;
  /** What else follows in the thread from its first result. */
  ended?(thread: Thread, panel: WritePanel<Plan, Outcome>, principal: Principal): void | Promise<void>;
}

export function defineWrite<Plan, Outcome extends AnyOutcome, Ready>(
  write: ConfirmedWrite<Plan, Outcome, Ready>,
): ConfirmedWrite<Plan, Outcome, Ready> {
  return write;
}

export function writePanelSchema({ name, plan, outcome }: ConfirmedWrite): z.ZodType<WritePanel> {
  return z.object({
    type: z.literal(name),
    id: z.string(),
    app: appLabelSchema,
    from: buttonRef.optional(),
    plan,
    state: writeStateSchema(outcome),
    owesFollowUp: z.boolean().optional(),
  });
}

/** Only for its types: each write's own schema parses its panels. */
export const WRITES = defineSpec({ name: 'writes', uses: [], panel: z.custom<WritePanel>() });

/** The thread's previews of a write that have not ended. */
export function unfinished(thread: Thread, { name }: Pick<ConfirmedWrite, 'name'>): WritePanel[] {
  return thread
    .part(WRITES)
    .panels(name)
    .filter(({ state }) => state.stage !== 'closed');
}
