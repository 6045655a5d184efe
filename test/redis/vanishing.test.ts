import { expect, test } from 'vitest';
import { site } from '../store/engine.js';
import { DELETE, devThread, VANISHED, vanishingSuite } from '../store/vanishing.js';
import { gate } from '../world.js';
import { redis } from './engine.js';

vanishingSuite(redis);

test('when Redis restarts empty under two replicas, a dev thread does not go to production', async () => {
  const engine = await redis();
  const w = await site(engine, {});
  await w.start();
  const thread = await devThread(w);
  await engine.wipe('');
  w.slack.say({ text: DELETE, thread });
  await expect.poll(() => w.labels(thread), { timeout: 30_000 }).toContain('Send to dev');
  await w.offering(w.ask('a new thread'), 'Send to dev');
  await w.slack.click(await w.offering(thread, 'Send to dev'), 'Send to dev');
  await w.finished(thread, 2);
  expect(w.apps()).toEqual(['dev', 'dev']);
  expect(w.dms()).toEqual([expect.stringContaining(VANISHED)]);
  expect(w.logs.filter(({ message }) => message.includes(VANISHED))).toHaveLength(1);
});

test('a bot that nobody speaks to notices too', async () => {
  const engine = await redis();
  const w = await site(engine);
  await engine.wipe('');
  await expect.poll(w.dms, { timeout: 30_000 }).toEqual([expect.stringContaining(VANISHED)]);
  expect(await w.metrics()).toMatch(/arc_slack_store_lost_timestamp_seconds 1\d{9}/);
});

test('a thread whose turn was running hears that its reply will not be finished', async () => {
  const engine = await redis();
  const end = gate();
  const w = await site(engine, undefined, {
    google: {
      script: async (turn) => (turn.text('Looking.'), turn.message === 'slow' && (await turn.wait(end.opened))),
    },
  });
  const thread = w.ask('slow');
  await w.shown(thread, 'Looking.');
  await engine.wipe('');
  await expect.poll(() => w.text(thread), { timeout: 30_000 }).toContain('will not be finished');
  end.open();
  w.slack.say({ text: '@Arc what have you done?', thread });
  await w.slack.click(await w.offering(thread, 'Send to Card Support'), 'Send to Card Support');
  await w.finished(thread);
  expect(w.sent()).toEqual(['slow', 'what have you done?']);
});
