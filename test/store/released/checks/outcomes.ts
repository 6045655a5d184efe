import { expect } from 'vitest';
import { looked } from '../../../feed/watching.js';
import { AGENT, NEW_LINE } from '../arc.js';
import type { Upgrade } from '../upgrade.js';

export type Check = (w: Upgrade) => Promise<unknown>;

/** For each state, what must come of it. Each check runs on a fresh copy, just after today's bot has started. */
export type Checks<States> = Record<keyof States, Record<string, Check>>;

export const isChanged = (w: Upgrade) => String(w.google.app.get(AGENT)?.instruction).includes(NEW_LINE);
export const markdowns = (w: Upgrade) => w.slack.replies(w.thread).map((reply) => reply.markdown);
export const answers = (w: Upgrade) => w.google.turns.flatMap((turn) => turn.request.answer ?? []);
export const count = (w: Upgrade, pattern: RegExp) => w.text(w.thread).match(pattern)?.length ?? 0;

export async function expectSameReplyFinished(w: Upgrade) {
  w.endSlowTurns();
  const [reply] = await w.finished(w.thread);
  expect(reply).toMatchObject({ ts: w.posted[0].ts, markdown: 'Begun. Ended.', buttons: [] });
  expect(w.google.turns).toHaveLength(1);
  await expect.poll(() => w.slack.session(w.thread)?.status).toBe('active');
}

export async function expectCancelled(w: Upgrade) {
  await expect.poll(() => w.google.turns[0].outcome).toBe('CANCELLED');
  await w.shown(w.thread, 'Stopped by Editor');
  w.slack.say({ text: 'next', thread: w.thread });
  await w.shown(w.thread, 'You said: next');
  expect(w.sent()).toEqual(['slow', 'next']);
}

export async function expectApprovedOnce(w: Upgrade) {
  await w.shown(w.thread, 'Approved by Editor');
  const receipt = await w.offering(w.thread, 'Undo');
  expect(receipt.text).toMatch(/Updated agent.*Asked by Member · approved by Editor/s);
  expect(receipt.text).not.toContain('no approval');
  expect(answers(w)).toMatchObject([{ confirmed: true }]);
}

export async function expectRestoredOnce(w: Upgrade) {
  await expect.poll(() => w.callsTo('versions.restore')).toHaveLength(1);
  await expect.poll(() => w.google.jobs.size).toBe(1);
  w.google.lastJob.finish();
  await w.shown(w.thread, 'Restored by Editor');
  await w.shown(w.thread, 'Undone by Editor');
  expect(isChanged(w)).toBe(false);
  expect(w.callsTo('versions.restore')).toHaveLength(1);
}

export async function expectUndoToWork(w: Upgrade) {
  await w.slack.click(await w.offering(w.thread, 'Undo'), 'Undo');
  await w.slack.click(await w.offering(w.thread, 'Restore'), 'Restore');
  await expectRestoredOnce(w);
}

export async function expectForgotten(w: Upgrade) {
  const [{ session }] = w.google.turns;
  await w.shown(w.thread, 'Editor deleted this session');
  expect(w.google.session(session)).toBeUndefined();
  w.slack.say({ text: 'anew', thread: w.thread });
  await w.shown(w.thread, 'You said: anew');
  expect(w.google.turns.at(-1)?.session).not.toBe(session);
}

export async function expectShortcutAnswered(w: Upgrade) {
  await w.finished(w.thread);
  expect(w.sent()).toEqual([expect.stringMatching(/^(?=.*Why\?)(?=.*Refunds fail)/s)]);
}

/** The messages at the top of a channel that hold this. */
export const posts = (w: Upgrade, channel: string, wanted = '') =>
  w.slack.history(channel).filter(({ text }) => text.includes(wanted));

/** Waits for such a message. */
export async function heard(w: Upgrade, wanted: string, channel = 'CGENERAL') {
  await expect.poll(() => String(posts(w, channel).map(({ text }) => text))).toContain(wanted);
  return posts(w, channel, wanted).at(-1)!;
}

/** Waits for a message at the top of a channel with this button. */
export async function offeredIn(w: Upgrade, channel: string, label: string) {
  const find = () => posts(w, channel).findLast(({ buttons }) => buttons.some((button) => button.label === label));
  await expect.poll(find).toBeDefined();
  return find()!;
}

export async function expectOneItem(w: Upgrade, wanted: string) {
  const item = await heard(w, wanted, 'CFEED');
  await looked(w, 2);
  expect(posts(w, 'CFEED', wanted)).toHaveLength(1);
  return item;
}
