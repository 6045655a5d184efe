import type { Actor } from '../../access/policy.js';
import { bars } from '../../access/two-editors.js';
import { threadPanel } from '../../conversation/feature.js';
import type { Thread } from '../../conversation/thread.js';
import { answering, type Action, type Answer, type Visitor } from '../../runtime/action.js';
import { FORM_TOO_LATE, say } from '../../ui/answers.js';
import { actions, plain, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { modal, personInput } from '../../ui/forms.js';
import { pack } from '../../ui/pack.js';
import { openCards } from './cards.js';
import { barredFrom, editorsBut, MOST_NAMED } from './deciders.js';
import { candidatesFor, routeFor, sendTo } from './sharing.js';
import { APPROVALS, type CardPanel, type Picker } from './spec.js';

const NOT_WAITING = say('That card no longer waits to be sent.');

/** Refuses somebody whom the router let in, because the action is the asker's alone. */
export function onlyAsker(thread: Thread, { asker }: CardPanel, { id }: Visitor, what: string): Message {
  thread.audit({ kind: 'refusal', user: id, outcome: 'not-asker' });
  return say(`Only ${asker.name}, who asked, ${what}`);
}

function isOffered(panel: CardPanel): panel is CardPanel & { route: { state: 'offered' } } {
  return panel.status.state === 'open' && panel.route?.state === 'offered';
}

/** What was said in private reaches others only by its author's choice, so not even an editor may do this for them. */
function byAsker(
  thread: Thread,
  panel: CardPanel,
  visitor: Visitor,
  send: (channel?: string) => Answer | Promise<Answer>,
): Action {
  function run(): Answer | Promise<Answer> {
    if (visitor.id !== panel.asker.id) return onlyAsker(thread, panel, visitor, 'can send this card on.');
    return isOffered(panel) ? send(panel.route.channel) : NOT_WAITING;
  }
  return { may: 'use', run };
}

function audit(thread: Thread, { asker, card }: CardPanel): void {
  thread.audit({ kind: 'decision', user: asker.id, tool: card?.tool, outcome: 'asked for approval' });
}

export function askForApproval(thread: Thread, panel: CardPanel, visitor: Visitor): Action {
  const { privately, update } = thread.part(APPROVALS);
  return byAsker(thread, panel, visitor, async (channel) => {
    if (!channel) panel.deciders ??= await editorsBut(thread, barredFrom(thread, panel));
    const route = routeFor(thread, panel);
    // The card named the place that it would go to, and the settings may have changed since.
    if (!route || route.channel !== channel) {
      update(panel, { route });
      return say(
        route
          ? "The app's approvals have moved since this card was raised. It now says where it would go."
          : 'There is no editor to send it to.',
      );
    }
    if (channel) {
      audit(thread, panel);
      return sendTo(thread, panel, channel);
    }
    const hasMore = !Array.isArray(panel.deciders) || panel.deciders.length === MOST_NAMED;
    const picker: Picker = {
      type: 'picker',
      id: thread.newPanelId(),
      cardId: panel.id,
      editors: candidatesFor(panel),
      hasMore,
    };
    return privately(picker, { user: visitor.id, channel: thread.place.channel });
  });
}

function render({ editors, hasMore }: Picker, button: Buttons<'pick' | 'find'>): Message[] {
  const text = 'Whom do you want to ask? They get the card and your request in their own DM with Arc.';
  const named = editors.map(({ name }, index) => button('pick', name, { index }));
  const menu = hasMore ? [button('find', named.length > 0 ? 'Somebody else…' : 'Choose somebody…')] : [];
  return pack(text, [], [section(plain(text)), ...actions(...named, ...menu)]);
}

function pick(thread: Thread, panel: CardPanel, editor: Actor): Answer {
  audit(thread, panel);
  thread.part(APPROVALS).update(panel, { route: { state: 'knocking', editor } });
  return say(`Asking ${editor.name}. You will hear when it is decided.`);
}

/** Slack's menu lists everybody, guests and bots too. The card goes only to somebody who can approve it. */
async function pickFromMenu(thread: Thread, panel: CardPanel, user: string): Promise<Answer> {
  const { policy } = thread.part(APPROVALS).services;
  const person = await policy.admit(user, thread.link.app).catch(() => undefined);
  if (!person) return say('Slack did not say who that is, so the card was not sent. Choose again.');
  if (typeof person === 'string' || !person.isEditor)
    return say('That is not an editor of the app, so the card was not sent. Choose somebody else.');
  if (user === panel.asker.id || bars(barredFrom(thread, panel), user))
    return say(`${person.name} has had a hand in this, so the card was not sent. Choose somebody else.`);
  return isOffered(panel) ? pick(thread, panel, { id: person.id, name: person.name }) : NOT_WAITING;
}

function onCard(
  thread: Thread,
  { cardId }: Picker,
  visitor: Visitor,
  send: (panel: CardPanel) => Answer | Promise<Answer>,
): Action {
  const panel = openCards(thread).find(({ id }) => id === cardId);
  return panel ? byAsker(thread, panel, visitor, () => send(panel)) : answering(NOT_WAITING);
}

export const pickerKind = threadPanel({
  render,
  buttons: {
    pick(thread, picker, { visitor, index = -1 }) {
      const editor = picker.editors[index];
      return onCard(thread, picker, visitor, (panel) => (editor ? pick(thread, panel, editor) : NOT_WAITING));
    },
    find(thread, picker, { visitor, form, triggerId }) {
      const { chat } = thread.part(APPROVALS).services;
      const view = modal(form, 'Ask for approval', [personInput(0, 'Who should decide?')]);
      return onCard(thread, picker, visitor, async () =>
        (await chat.openForm(triggerId, view, thread.signal)) ? undefined : FORM_TOO_LATE,
      );
    },
  },
  form: (thread, picker, [answer], visitor) =>
    onCard(thread, picker, visitor, (panel) => pickFromMenu(thread, panel, answer?.person ?? '')),
});
