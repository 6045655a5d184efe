import { z } from 'zod';
import { actorSchema, type Actor } from '../../access/policy.js';
import { bars } from '../../access/two-editors.js';
import { answering, type Action, type Answer, type Visitor } from '../../runtime/action.js';
import { panelMaker, type PanelKind } from '../../runtime/panels.js';
import { say } from '../../ui/answers.js';
import { actions, plain, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { modal, personInput } from '../../ui/forms.js';
import { pack } from '../../ui/pack.js';
import { showForm } from '../form.js';
import type { Thread } from '../thread.js';
import { candidatesFor, reroute, routeFor, sendTo } from './route.js';
import { MOST_NAMED, SHARING, type Shared } from './shared.js';

// The button Ask for approval.

const NOT_WAITING = say('That no longer waits to be sent.');

/** Lets the asker choose an editor, in private. Each feature adds a `type` of its own. */
export const pickerFields = z.object({
  id: z.string(),
  /** Of the shared panel. */
  cardId: z.string(),
  editors: z.array(actorSchema),
  /** There may be editors who are not named, so it also offers a menu of everybody. */
  hasMore: z.boolean().optional(),
});
type Picker = z.output<typeof pickerFields>;

/** Refuses somebody whom the router let in, because the action is the asker's alone. */
export function onlyAsker(thread: Thread, asker: Actor, { id }: Visitor, what: string): Message {
  thread.audit({ kind: 'refusal', user: id, outcome: 'not-asker' });
  return say(`Only ${asker.name}, who asked, ${what}`);
}

function offerOf(shared: Shared): { channel?: string } | undefined {
  return shared.isOpen() && shared.facts.route?.state === 'offered' ? shared.facts.route : undefined;
}

/** What was said in private reaches others only by its author's choice, so not even an editor may do this for them. */
function byAsker(
  thread: Thread,
  shared: Shared,
  visitor: Visitor,
  send: (channel?: string) => Answer | Promise<Answer>,
): Action {
  function run(): Answer | Promise<Answer> {
    const { asker } = shared.facts;
    if (visitor.id !== asker.id) return onlyAsker(thread, asker, visitor, `can send this ${shared.noun} on.`);
    const offer = offerOf(shared);
    return offer ? send(offer.channel) : NOT_WAITING;
  }
  return { may: 'use', run };
}

function audit(thread: Thread, { facts, tool }: Shared): void {
  thread.audit({ kind: 'decision', user: facts.asker.id, tool, outcome: 'asked for approval' });
}

/** `showPicker` shows the feature's own picker in private. */
export function askForApproval(
  thread: Thread,
  shared: Shared,
  visitor: Visitor,
  showPicker: (picker: Picker) => Promise<Message>,
): Action {
  const { facts } = shared;
  return byAsker(thread, shared, visitor, async (channel) => {
    // Somebody may have left since it was raised. Only the choice of an editor cannot do without a list.
    const found = await (channel || facts.deciders ? shared.lookUp().catch(() => undefined) : shared.lookUp());
    if (!offerOf(shared)) return NOT_WAITING;
    facts.deciders = found?.deciders ?? facts.deciders;
    if (channel && found) facts.mentions = found.mentions;
    const route = routeFor(thread, facts);
    // It named the place that it would go to, and the settings may have changed since.
    if (!route || route.channel !== channel) {
      reroute(shared, route);
      return say(
        route
          ? `The app's approvals have moved since this ${shared.noun} was raised. It now says where it would go.`
          : 'There is no editor to send it to.',
      );
    }
    if (channel) {
      audit(thread, shared);
      return sendTo(thread, shared, channel);
    }
    const hasMore = !Array.isArray(facts.deciders) || facts.deciders.length === MOST_NAMED;
    const editors = candidatesFor(facts).filter(({ id }) => !shared.barred().includes(id));
    return showPicker({ id: thread.newPanelId(), cardId: shared.id, editors, hasMore });
  });
}

function render({ editors, hasMore }: Picker, button: Buttons<'pick' | 'find'>): Message[] {
  const text = 'Whom do you want to ask? They get it, with the words of your request, in their own DM with Arc.';
  const named = editors.map(({ name }, index) => button('pick', name, { index }));
  const menu = hasMore ? [button('find', named.length > 0 ? 'Somebody else…' : 'Choose somebody…')] : [];
  return pack(text, [], [section(plain(text)), ...actions(...named, ...menu)]);
}

function pick(thread: Thread, shared: Shared, editor: Actor): Answer {
  audit(thread, shared);
  reroute(shared, { state: 'knocking', editor });
  return say(`Asking ${editor.name}. You will hear when it is decided.`);
}

/** Slack's menu lists everybody, guests and bots too, and a button may name somebody who has left since. It goes only to somebody who can approve it. */
async function pickIfAble(thread: Thread, shared: Shared, user: string): Promise<Answer> {
  const { policy } = thread.part(SHARING).services;
  const unsent = `so the ${shared.noun} was not sent`;
  const person = await policy.admit(user, thread.link.app).catch(() => undefined);
  if (!person) return say(`Slack did not say who that is, ${unsent}. Choose again.`);
  if (typeof person === 'string' || !person.isEditor)
    return say(`That is not an editor of the app, ${unsent}. Choose somebody else.`);
  if (user === shared.facts.asker.id || bars(shared.barred(), user))
    return say(`${person.name} has had a hand in this, ${unsent}. Choose somebody else.`);
  return offerOf(shared) ? pick(thread, shared, { id: person.id, name: person.name }) : NOT_WAITING;
}

/** `find` gives the feature's open panel of an id. */
export function pickerKind<P extends Picker>(
  find: (thread: Thread, id: string) => Shared | undefined,
): PanelKind<Thread, P> {
  function on(
    thread: Thread,
    { cardId }: P,
    visitor: Visitor,
    send: (shared: Shared) => Answer | Promise<Answer>,
  ): Action {
    const shared = find(thread, cardId);
    return shared ? byAsker(thread, shared, visitor, () => send(shared)) : answering(NOT_WAITING);
  }
  return panelMaker<Thread>()<P, 'pick' | 'find'>({
    render,
    buttons: {
      pick(thread, picker, { visitor, index = -1 }) {
        const editor = picker.editors[index];
        return on(thread, picker, visitor, (shared) => (editor ? pickIfAble(thread, shared, editor.id) : NOT_WAITING));
      },
      find(thread, picker, { visitor, form, triggerId }) {
        const view = modal(form, 'Ask for approval', [personInput(0, 'Who should decide?')]);
        const without = picker.editors.length > 0 ? 'Press the name of an editor.' : undefined;
        return on(thread, picker, visitor, () => showForm(thread, triggerId, view, { without }));
      },
    },
    opensForm: (_, verb) => verb === 'find',
    form: (thread, picker, [answer], visitor) =>
      on(thread, picker, visitor, (shared) => pickIfAble(thread, shared, answer?.person ?? '')),
  });
}
