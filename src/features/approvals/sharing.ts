import type { Actor } from '../../access/policy.js';
import { bars } from '../../access/two-editors.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import type { Chore } from '../../runtime/context.js';
import { refusalOf } from '../../slack/error.js';
import { say } from '../../ui/answers.js';
import { escape } from '../../ui/blocks.js';
import { openCards } from './cards.js';
import { barredFrom } from './deciders.js';
import { reminder } from './notices.js';
import { APPROVALS, type CardPanel, type Route } from './spec.js';

// How a card reaches somebody who can approve it. The copy is only a second view: the thread alone holds the decision.

/** The editors whom the asker can ask, where the app has no approvals channel. */
export function candidatesFor({ deciders, asker }: CardPanel): Actor[] {
  return Array.isArray(deciders) ? deciders.filter(({ id }) => id !== asker.id) : [];
}

export function routeFor(thread: Thread, panel: CardPanel): Extract<Route, { state: 'offered' }> | undefined {
  const channel = thread.part(APPROVALS).services.policy.app(thread.link.app).approvals;
  if (channel === thread.place.channel) return undefined;
  // Editors who could not be looked up in time are looked up at the press.
  const hasNobody = Array.isArray(panel.deciders) && candidatesFor(panel).length === 0;
  return channel || !hasNobody ? { state: 'offered', channel } : undefined;
}

export function sendTo(thread: Thread, panel: CardPanel, channel: string, editor?: Actor): void {
  thread.copies.start(panel.id, channel);
  thread
    .part(APPROVALS)
    .update(panel, { route: { state: 'sent', channel, editor, at: Date.now(), isReminded: false } });
}

/** An editor who approved from a copy may have no way into the thread, and must still be able to undo. */
export function shareReceipts(thread: Thread, { request, approval, reference, asker }: Turn): void {
  const { own, panels } = thread.part(APPROVALS);
  const panel = panels('card').find(({ id }) => id === own(request)?.cardId);
  if (!approval || panel?.route?.state !== 'sent' || (panel.link && !panel.route.editor)) return;
  const heading = `About the change that ${escape(asker.name)} asked approval for. “This thread” means theirs, and any file stays there.`;
  thread.copies.start(`turn/${reference}`, panel.route.channel, heading);
}

/** Posting to a person is the one way to learn the id of their DM that needs no further scope. */
async function knock(thread: Thread, panel: CardPanel, editor: Actor): Promise<void> {
  const { services, update } = thread.part(APPROVALS);
  try {
    const channel = await services.chat.openDm(
      editor.id,
      say(`${panel.asker.name} asks you to decide this:`),
      thread.signal,
    );
    sendTo(thread, panel, channel, editor);
  } catch (error) {
    const code = refusalOf(error);
    if (!code) throw error;
    update(panel, { route: { state: 'offered', refusal: code } });
  }
}

function remind(thread: Thread, panel: CardPanel, route: Extract<Route, { state: 'sent' }>): void {
  const key = `${panel.id}-reminder`;
  const barred = barredFrom(thread, panel);
  const readers = (route.editor ? [route.editor] : candidatesFor(panel)).filter(({ id }) => !bars(barred, id));
  route.isReminded = true;
  thread.copies.follow(key, panel.id);
  thread.copies.post(key, [reminder(panel, readers)]);
}

function choreOf(thread: Thread, panel: CardPanel): Chore | undefined {
  const { update, services } = thread.part(APPROVALS);
  const { route } = panel;
  const key = `share ${panel.id}`;
  if (route?.state === 'knocking') return { key, run: () => knock(thread, panel, route.editor) };
  if (route?.state !== 'sent') return undefined;
  const refusal = thread.copies.refusalOf(panel.id);
  const channel = route.editor ? undefined : route.channel;
  if (refusal) return { key, run: () => update(panel, { route: { state: 'offered', channel, refusal } }) };
  const dueAt = route.at + services.timing.reminderMs;
  return route.isReminded ? undefined : { key, dueAt, run: () => remind(thread, panel, route) };
}

export function sharingChores(thread: Thread): Chore[] {
  return openCards(thread).flatMap((panel) => choreOf(thread, panel) ?? []);
}
