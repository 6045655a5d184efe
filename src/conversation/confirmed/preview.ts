import type { Rule } from '../../access/policy.js';
import type { Principal } from '../../google/principal.js';
import { Refused, type Action, type Answer, type Cause, type Visitor } from '../../runtime/action.js';
import type { ButtonRef } from '../../runtime/panels.js';
import { reach, servicesOf, type App } from '../../studio/app.js';
import type { Terms } from '../../studio/gate/check.js';
import { ensureAllowed } from '../../studio/gate/gate.js';
import { say } from '../../ui/answers.js';
import type { Thread } from '../thread.js';
import { unfinished, WRITES, type ConfirmedWrite, type WritePanel } from './write.js';

/** A write goes under the account of whoever presses, so they hear of a missing sign-in before others hear of a failure. */
export async function ensureSignedIn(thread: Thread, { principal }: Cause): Promise<void> {
  if (principal === 'shared' || (await thread.persist(() => servicesOf(thread).google.people.emailOf(principal))))
    return;
  throw new Refused(
    say('This goes under your own Google account, and you are not signed in. Type /arc login, and then press again.'),
  );
}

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
export function confirming(thread: Thread, may: Rule, visitor: Visitor, terms?: Terms): Pick<Action, 'may' | 'check'> {
  const { check } = towards(thread, { may }, visitor, terms);
  return { may, check: () => ensureSignedIn(thread, visitor.cause).then(check) };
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
