import { cpSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { DAY_MS, later } from '../clock.js';
import { changing } from '../bot/changing.js';
import { gate, world, type World } from '../world.js';
import { production, WRITES } from './writes.js';

const LATE = 'held up for over ten minutes';

/** "delete the old agent" waits behind a turn that lasts until `end`. */
async function queued(w: World) {
  const { open: end, opened } = gate();
  w.google.script = (turn) => (turn.message === 'slow' ? opened.then(() => turn.text('Done')) : turn.text('Deleted'));
  const thread = w.ask('slow');
  await expect.poll(w.sent).toHaveLength(1);
  w.slack.say({ text: 'delete the old agent', thread });
  await w.shown(thread, '1 more request');
  return { thread, end };
}

test('a request that waited through three days of downtime is not sent, and Retry sends it', async () => {
  const w = await world();
  const { thread, end } = await queued(w);
  await w.stop();
  later(3 * DAY_MS);
  await w.start();
  // The outage still counts after the next restart.
  await w.shown(w.ask('hello'), 'Deleted');
  await w.restart();
  end();
  const reply = await w.offering(thread, 'Retry');
  expect(reply.text).toContain(LATE);
  expect(w.sent()).toEqual(['slow', 'hello']);
  expect(w.audit('refusal')).toMatchObject([{ user: 'UEDITOR', outcome: 'too-late' }]);
  await w.slack.click(reply, 'Retry');
  await w.shown(thread, 'Deleted');
});

test('a day-old backup sends nothing again', async () => {
  const w = await world();
  const { ARC_DATA_DIR: data } = w.env;
  const { thread, end } = await queued(w);
  await w.stop();
  cpSync(data, `${data}-backup`, { recursive: true });
  onTestFinished(() => rmSync(`${data}-backup`, { recursive: true }));
  await w.start();
  end();
  await w.shown(thread, 'Deleted');
  await w.stop();
  later(DAY_MS);
  await w.start({ ARC_DATA_DIR: `${data}-backup` });
  const late = await w.shown(thread, LATE);
  expect(late.text).toMatch(/restored from a backup.*Not sent: “delete the old agent” from Editor/s);
  expect(w.sent()).toEqual(['slow', 'delete the old agent']);
  await w.stop();
});

const STALE_MS = 2_500;
const outlast = () => new Promise((resolve) => setTimeout(resolve, STALE_MS + 300));

test('a wait behind a long turn is not lateness, though the bot restarts in it', async () => {
  const w = await world({ timing: { staleMs: STALE_MS } });
  const { thread, end } = await queued(w);
  await outlast();
  await w.restart();
  end();
  await w.shown(thread, 'Deleted');
});

test('nor is a wait behind a card', async () => {
  const w = await world({ timing: { staleMs: STALE_MS }, google: { script: changing } });
  const thread = w.ask('ask first');
  const card = await w.offering(thread, 'Approve');
  w.slack.say({ text: 'tighten', thread });
  await w.slack.click(await w.told('UEDITOR', 'Not sent yet'), 'Wait, and send it afterwards');
  await outlast();
  await w.slack.click(card, 'Approve');
  await w.shown(thread, 'Updated guardrail');
});

test.each([
  ['an approval', 'Approve'],
  ['an Undo', 'Retry'],
  ['a Roll back', 'Retry'],
] as const)('%s that came too late can be asked for again', async (name, label) => {
  const write = WRITES[name];
  const w = await production();
  const { thread, ask } = await write.prepare(w);
  let isHeld = false;
  w.google.fault = (call) => (write.isBefore(call) ? ((isHeld = true), new Promise(() => {})) : undefined);
  await ask();
  await expect.poll(() => isHeld).toBe(true);
  await w.stop();
  w.google.fault = undefined;
  later(3 * DAY_MS);
  await w.start();
  await w.shown(thread, LATE);
  await w.slack.click(await w.offering(thread, label), label);
  await expect.poll(() => w.google.calls.filter(write.is)).toHaveLength(1);
});
