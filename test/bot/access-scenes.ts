import { expect } from 'vitest';
import { item, watch } from '../feed/watching.js';
import type { World } from '../world.js';

// How to set up and try each action of the access table.

export const PEOPLE = {
  editor: 'UEDITOR',
  grouped: 'UGROUPED',
  asker: 'UMEMBER',
  listed: 'ULISTED',
  member: 'UOTHER',
  otherAppsEditor: 'UELSEWHERE',
  unlisted: 'UUNLISTED',
  guest: 'UGUEST',
  outsider: 'UEXTERNAL',
};

export const SHARE = 'Ask for approval';

/** Something to try, as the asker has set it up. */
export interface Scene {
  act(user: string): unknown;
  tookEffect(user: string): boolean;
}
export type Stage = (w: World) => Scene | Promise<Scene>;

export const toldTo = (w: World, user: string) =>
  [...w.slack.ephemerals(user), w.slack.home(user)].map((seen) => seen?.text).join('\n');

export function asking(act: (w: World, user: string) => unknown): Stage {
  return (w) => ({ act: (user) => act(w, user), tookEffect: (user) => w.sent().some((sent) => sent?.endsWith(user)) });
}

export function pressing(scene: string, label: string, effect: RegExp): Stage {
  return async (w) => {
    const thread = w.ask(scene, PEOPLE.asker);
    const message = await w.offering(thread, label);
    return {
      act: (user) => w.slack.click(message, label, user),
      tookEffect: (user) => effect.test(w.text(thread) + toldTo(w, user)),
    };
  };
}

/** An editor has pressed `first`, and its preview waits for `second`. */
export function confirming(scene: string, first: string, second: string, effect: RegExp): Stage {
  return async (w) => {
    const thread = w.ask(scene, PEOPLE.asker);
    await w.slack.click(await w.offering(thread, first), first, PEOPLE.editor);
    const preview = await w.offering(thread, 'Cancel');
    return { act: (user) => w.slack.click(preview, second, user), tookEffect: () => effect.test(w.text(thread)) };
  };
}

export function typing(scene: string, text: string, effect: RegExp): Stage {
  return async (w) => {
    const thread = w.ask(scene, PEOPLE.asker);
    const sign = { slow: 'Working', change: 'Changed during' }[scene];
    await (sign ? w.shown(thread, sign) : w.finished(thread));
    return { act: (user) => w.slack.say({ text, thread, user }), tookEffect: () => effect.test(w.text(thread)) };
  };
}

export function commanding(line: string, effect: RegExp, where: 'channel' | 'DM' = 'channel'): Stage {
  return (w) => ({
    act: (user) => w.slack.command(line, { user, channel: where === 'DM' ? w.slack.dm(user) : 'CGENERAL' }),
    tookEffect: (user) => effect.test(toldTo(w, user)),
  });
}

export const replying: Stage = async (w) => {
  const thread = w.ask('hi', PEOPLE.asker);
  await w.finished(thread);
  return asking((_, user) => w.slack.say({ text: `@Arc ${user}`, thread, user }))(w);
};

export const exporting: Stage = async (w) => {
  const thread = w.ask('hi', PEOPLE.asker);
  await w.finished(thread);
  return {
    act: (user) => w.slack.say({ text: '@Arc export', thread, user }),
    tookEffect: () => w.slack.replies(thread).some(({ files }) => files.length > 0),
  };
};

/** For an action whose effect is a new message in the channel. */
export function announcing(line: string, effect: RegExp, before?: (w: World) => Promise<unknown>): Stage {
  return async (w) => {
    await before?.(w);
    const count = () => w.slack.history().filter(({ text }) => effect.test(text)).length;
    const earlier = count();
    return { act: (user) => w.slack.command(line, { user }), tookEffect: () => count() > earlier };
  };
}

async function runAsEditor(w: World, line: string, effect: RegExp) {
  const scene = await announcing(line, effect)(w);
  await scene.act(PEOPLE.editor);
  await expect.poll(() => scene.tookEffect(PEOPLE.editor)).toBe(true);
}

export const frozen = (w: World) => runAsEditor(w, '/arc freeze', /\bfroze/);
export const watched = (w: World) => runAsEditor(w, '/arc watch', /to follow/);

/** The newest message with this button in the approvals channel, out of those that have come since `earlier`. */
async function copyWith(w: World, label: string, earlier: number) {
  const find = () =>
    w.slack
      .history('CAPPROVALS')
      .slice(earlier)
      .findLast(({ buttons }) => buttons.some((button) => button.label === label));
  await expect.poll(find, { interval: 10 }).toBeDefined();
  return find()!;
}

/** A card is copied from a channel, or sent from the asker's DM. An editor presses all but the last of `labels`. */
export function pressingCopy(from: 'channel' | 'DM', labels: string[], effect: RegExp): Stage {
  return async (w) => {
    const earlier = w.slack.history('CAPPROVALS').length;
    const thread = w.ask('card', PEOPLE.asker, from === 'DM' ? w.slack.dm(PEOPLE.asker) : 'CGENERAL');
    if (from === 'DM') await w.slack.click(await w.offering(thread, SHARE), SHARE, PEOPLE.asker);
    for (const label of labels.slice(0, -1))
      await w.slack.click(await copyWith(w, label, earlier), label, PEOPLE.editor);
    const last = labels.at(-1)!;
    const copy = await copyWith(w, last, earlier);
    const copies = () => w.slack.history('CAPPROVALS').slice(earlier);
    return {
      act: (user) => w.slack.click(copy, last, user),
      tookEffect: (user) => !!w.slack.modal(user) || copies().some(({ text }) => effect.test(text)),
    };
  };
}

export const sharing: Stage = async (w) => {
  const members = [...Object.values(PEOPLE), 'UARC'];
  if (!w.slack.channels.has('CPRIVATE')) w.slack.addChannel('CPRIVATE', { kind: 'group', members });
  const thread = w.ask('card', PEOPLE.asker, 'CPRIVATE');
  const card = await w.offering(thread, SHARE);
  return {
    act: (user) => w.slack.click(card, SHARE, user),
    tookEffect: (user) => /Sent to|Whom do you want/.test(w.text(thread) + toldTo(w, user)),
  };
};

export const askingWhy: Stage = async (w) => {
  if (!w.slack.channels.has('CFEED')) await watch(w);
  w.slack.channels.get('CFEED')!.members.add(PEOPLE.outsider);
  const author = `${crypto.randomUUID()}@example.com`;
  w.google.change('tools/lock-card', { description: author }, author);
  const post = await item(w, author);
  return {
    act: (user) => w.slack.click(post, 'Ask Arc why', user),
    tookEffect: () => w.text(post).includes('asked: Why'),
  };
};

export const tryingIt: Stage = async (w) => {
  const receipt = await w.offering(w.ask('change', PEOPLE.asker), 'Try it');
  return { act: (user) => w.slack.click(receipt, 'Try it', user), tookEffect: (user) => !!w.slack.modal(user) };
};

export const shortcut: Stage = (w) => ({
  act: (user) => w.slack.shortcut(w.slack.say({ text: 'x' }), 'ask_about', user),
  tookEffect: (user) => !!w.slack.modal(user),
});

export const home: Stage = (w) => ({
  act: (user) => w.slack.openTab('home', user),
  tookEffect: (user) => toldTo(w, user).includes('Your recent threads'),
});

export const nativeStop: Stage = async (w) => {
  const thread = w.ask('slow', PEOPLE.asker);
  await w.offering(thread, 'Stop');
  return {
    act: (user) => w.slack.emit({ type: 'agent_session_stopped', channel: thread.channel, thread_ts: thread.ts, user }),
    tookEffect: () => w.text(thread).includes('Stopped by'),
  };
};

/** The answers of a form are checked by themselves, whoever opened it. */
export const replyForm: Stage = async (w) => {
  const thread = w.ask('card', PEOPLE.asker);
  const [{ value }] = (await w.offering(thread, 'Approve')).buttons;
  const state = { values: { words_0: { value: { type: 'plain_text_input', value: 'do so' } } } };
  const view = { type: 'modal', callback_id: 'arc_answer', private_metadata: `CGENERAL ${value}`, state };
  return {
    act: (id) =>
      w.slack.interact({ type: 'view_submission', team: { id: 'T1' }, user: { id }, view: { ...view, id: `V${id}` } }),
    tookEffect: () => w.text(thread).includes('Answered by'),
  };
};

export const retrying: Stage = async (w) => {
  w.google.fault = (call) => (call.body?.message ? { error: 'PERMISSION_DENIED' } : undefined);
  const thread = w.ask('hi', PEOPLE.asker);
  const failed = await w.offering(thread, 'Retry');
  w.google.fault = undefined;
  const { length } = w.google.turns;
  return { act: (user) => w.slack.click(failed, 'Retry', user), tookEffect: () => w.google.turns.length > length };
};

/** An editor's test chat. `act` is a button's label, or else a message in the chat. */
export function inTestChat(act: string, effect: RegExp): Stage {
  return async (w) => {
    await runAsEditor(w, '/arc try hello', /started a test chat/);
    const thread = w.slack.history().at(-1)!;
    const reply = await w.offering(thread, 'Restart');
    return {
      act: (user) => (act.startsWith('@') ? w.slack.say({ text: act, thread, user }) : w.slack.click(reply, act, user)),
      tookEffect: (user) => !!w.slack.modal(user) || effect.test(w.text(thread)),
    };
  };
}
