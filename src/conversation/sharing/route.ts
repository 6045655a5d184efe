import { createHash } from 'node:crypto';
import type { Actor } from '../../access/policy.js';
import { bars } from '../../access/two-editors.js';
import type { Chore } from '../../runtime/context.js';
import { refusalOf } from '../../slack/error.js';
import { explainRefusal } from '../../slack/refusals.js';
import { mentioning, pinging, say } from '../../ui/answers.js';
import { escape } from '../../ui/blocks.js';
import type { Thread } from '../thread.js';
import { isPublic, SHARING, type Route, type Shared } from './shared.js';

// How a panel reaches somebody who can approve it. The copy is only a second view: the thread alone holds the decision.

/** The editors whom the asker can ask, where the app has no approvals channel. */
export function candidatesFor({ deciders, asker }: Shared['facts']): Actor[] {
  return Array.isArray(deciders) ? deciders.filter(({ id }) => id !== asker.id) : [];
}

export function routeFor(thread: Thread, facts: Shared['facts']): Extract<Route, { state: 'offered' }> | undefined {
  const channel = thread.part(SHARING).services.policy.app(thread.link.app).approvals;
  if (channel === thread.place.channel) return undefined;
  // Editors who could not be looked up in time are looked up at the press.
  const hasNobody = Array.isArray(facts.deciders) && candidatesFor(facts).length === 0;
  return channel || !hasNobody ? { state: 'offered', channel } : undefined;
}

export function reroute(shared: Shared, route: Route | undefined): void {
  shared.facts.route = route;
  shared.show();
}

export function sendTo(thread: Thread, shared: Shared, channel: string, editor?: Actor): void {
  // A DM notifies its reader, and is nobody else's to see.
  if (editor) shared.facts.mentions = undefined;
  thread.copies.start(shared.id, channel);
  reroute(shared, { state: 'sent', channel, editor, at: Date.now(), isReminded: false });
}

/** Of those rules that a waiting panel shows or is routed by. */
function digestOfRules(thread: Thread): string {
  const { shortName, production, editors, approvals } = thread.part(SHARING).services.policy.app(thread.link.app);
  return createHash('sha256')
    .update(JSON.stringify([shortName, production, editors, approvals]))
    .digest('base64url')
    .slice(0, 12);
}

/** Shows a new panel. From a public channel it goes to the approvals channel at once. */
export function showAndRoute(thread: Thread, shared: Shared, isOpenToAll: boolean): void {
  const route = routeFor(thread, shared.facts);
  shared.facts.routedBy = digestOfRules(thread);
  if (route?.channel && isOpenToAll) sendTo(thread, shared, route.channel);
  else reroute(shared, route);
}

/**
 * Has a waiting panel say who can approve it under new rules, and go where they now decide. What was shared from a
 * private place is offered anew: its author chose only the earlier readers.
 */
async function followRules(thread: Thread, shared: Shared): Promise<void> {
  const { id, noun, facts, app } = shared;
  const { policy } = thread.part(SHARING).services;
  const digest = digestOfRules(thread);
  const [found, isOpenToAll] = await Promise.all([shared.lookUp().catch(() => undefined), isPublic(thread)]);
  const { route } = facts;
  const asked = route?.state === 'offered' ? undefined : route?.editor;
  const isAskedEditor = !!asked && (await policy.may(asked.id, app.name, 'edit').catch(() => true));
  if (!shared.isOpen() || route !== facts.route || digest !== digestOfRules(thread)) return;
  const { shortName = app.label, production, approvals } = policy.app(app.name);
  Object.assign(app, { label: shortName, production: production || undefined });
  Object.assign(facts, { deciders: found?.deciders, routedBy: digest });
  const stays = asked ? isAskedEditor && !approvals : route?.state === 'sent' && route.channel === approvals;
  if (stays) return shared.show();
  facts.mentions = found?.mentions;
  if (route?.state === 'sent')
    thread.copies.end(id, [
      say(`The app’s rules have changed, so ${facts.asker.name}’s ${noun} is no longer decided here.`),
    ]);
  return showAndRoute(thread, shared, isOpenToAll);
}

/** Posting to a person is the one way to learn the id of their DM that needs no further scope. */
async function knock(thread: Thread, shared: Shared, editor: Actor): Promise<void> {
  const { chat } = thread.part(SHARING).services;
  try {
    const lead = say(`${shared.facts.asker.name} asks you to decide this:`);
    sendTo(thread, shared, await chat.openDm(editor.id, lead, thread.signal), editor);
  } catch (error) {
    const code = refusalOf(error);
    if (!code) throw error;
    reroute(shared, { state: 'offered', refusal: code, editor });
  }
}

/** An hour on, somebody may have left, or have approved already. */
async function remind(thread: Thread, shared: Shared, route: Extract<Route, { state: 'sent' }>): Promise<void> {
  const { id, noun, facts, title } = shared;
  const key = `${id}-reminder`;
  const { deciders, mentions } = await shared.lookUp().catch(() => facts);
  route.isReminded = true;
  if (!shared.isOpen()) return;
  // The first post's mentions stay as they were, since an edit might notify again.
  facts.deciders = deciders;
  shared.show();
  const reminder = pinging(
    [],
    `A ${noun} from ${facts.asker.name} has waited for an hour or more, further up. ${title}.`,
  );
  const editor = route.editor && !bars(shared.barred(), route.editor.id) ? [route.editor.id] : [];
  thread.copies.follow(key, id);
  thread.copies.post(key, mentioning(route.editor ? editor : mentions, [reminder]));
}

/** For a panel that is open. */
export function routeChores(thread: Thread, shared: Shared): Chore[] {
  const { route, routedBy } = shared.facts;
  const key = `share ${shared.id}`;
  if (routedBy && routedBy !== digestOfRules(thread)) return [{ key, run: () => followRules(thread, shared) }];
  if (route?.state === 'knocking') return [{ key, run: () => knock(thread, shared, route.editor) }];
  if (route?.state !== 'sent') return [];
  const refusal = thread.copies.refusalOf(shared.id);
  const channel = route.editor ? undefined : route.channel;
  if (refusal)
    return [{ key, run: () => reroute(shared, { state: 'offered', channel, refusal, editor: route.editor }) }];
  const dueAt = route.at + thread.part(SHARING).services.timing.reminderMs;
  return route.isReminded ? [] : [{ key, dueAt, run: () => remind(thread, shared, route) }];
}

/** Our own markup. `what` is all that sending it on shares. */
export function routeSentence({ route }: Shared['facts'], what: string): string | undefined {
  switch (route?.state) {
    case undefined:
      return undefined;
    case 'knocking':
      return `Asking ${escape(route.editor.name)}…`;
    case 'sent':
      return route.editor ? `Sent to ${escape(route.editor.name)}.` : `Sent to <#${route.channel}>.`;
    case 'offered': {
      const where = route.channel ? `<#${route.channel}>` : 'an editor';
      const tried = route.editor ? escape(route.editor.name) : where;
      const refused = route.refusal
        ? `⚠️ It could not be sent to ${tried}. ${escape(explainRefusal(route.refusal))} `
        : '';
      return `${refused}“Ask for approval” shares ${what} with ${where}, and nothing else from here.`;
    }
  }
}
