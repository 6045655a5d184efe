import type { Rule } from '../../access/policy.js';
import type { Principal } from '../../google/principal.js';
import type { Action, Answer, Visitor } from '../../runtime/action.js';
import type { ButtonRef } from '../../runtime/panels.js';
import { reach, type App } from '../../studio/app.js';
import type { Terms } from '../../studio/gate/check.js';
import { ensureAllowed } from '../../studio/gate/gate.js';
import { say } from '../../ui/answers.js';
import type { Thread } from '../thread.js';
import { unfinished, WRITES, type ConfirmedWrite, type WritePanel } from './write.js';

/** Who may take a step towards a write. The gate is asked at once, so that nobody confirms what could not leave. */
export function towards(
  thread: Thread,
  { may }: Pick<ConfirmedWrite, 'may'>,
  { cause }: Visitor,
  terms: Terms = { effect: 'change' },
): Pick<Action, 'may' | 'check'> {
  // A press that an outage held up goes on to the gate all the same, so that its message gives the reason and a Retry.
  const now = { ...cause, at: Date.now(), late: false };
  return { may, check: () => ensureAllowed(thread, { app: thread.link.app, cause: now, may, ...terms }) };
}

/** The same for the press that confirms it. */
export function confirming(thread: Thread, may: Rule, visitor: Visitor, terms?: Terms): Omit<Action, 'run'> {
  return { ...towards(thread, { may }, visitor, terms), account: 'confirms' };
}

export function showPreview<Plan>(
  thread: Thread,
  { name }: Pick<ConfirmedWrite<Plan>, 'name' | 'plan'>,
  plan: Plan,
  principal: Principal,
  from?: ButtonRef,
): void {
  const app = thread.labelOf(thread.link.app, principal);
  const panel: WritePanel = { type: name, id: thread.newPanelId(), app, from, plan, state: { stage: 'open' } };
  thread.kept.add(panel);
  if (from) thread.copies.follow(panel.id, from.panelId);
  thread.part(WRITES).show(panel);
}

/**
 * The action that opens a write's preview in the thread. `makePlan` reads what the write would do, and throws `Refused`
 * if there is nothing to preview. `from` is the button that the write will use up.
 */
export function previewing<Plan>(
  thread: Thread,
  write: Pick<ConfirmedWrite<Plan>, 'name' | 'plan' | 'may' | 'title'>,
  visitor: Visitor,
  makePlan: (app: App) => Promise<NoInfer<Plan>>,
  from?: ButtonRef,
): Action {
  const { principal } = visitor.cause;
  async function run(): Promise<Answer> {
    const isOpen = unfinished(thread, write).some(
      (each) => each.from?.panelId === from?.panelId && each.from?.index === from?.index,
    );
    if (isOpen) return say(`The preview of this ${write.title} is already open in the thread.`);
    return showPreview(thread, write, await makePlan(reach(thread, thread.link.app, principal)), principal, from);
  }
  return { ...towards(thread, write, visitor), ifRefused: `${write.title} has to read the app first.`, run };
}
