import { expect, onTestFinished, test } from 'vitest';
import { gate, world } from '../world.js';
import { startRedis } from './server.js';

async function twoReplicas() {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const w = await world({ env: { REDIS_URL: redis.url }, stopped: true });
  return { w, redis, bots: [await w.start(), await w.start()] };
}

test('events, clicks and stops may reach either replica', async () => {
  const { w } = await twoReplicas();
  w.google.script = (turn) =>
    turn.answer ? (turn.change('tools/lock-card', { description: turn.session.name }), turn.wait()) : turn.card();
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      const thread = w.ask('change');
      const card = await w.offering(thread, 'Approve');
      await Promise.all([w.slack.click(card, 'Approve'), w.slack.click(card, 'Approve')]);
      await w.shown(thread, 'Approved by');
      await w.slack.click(await w.offering(thread, 'Stop'), 'Stop');
      await w.shown(thread, /Stopped by.*changed during/is);
    }),
  );
  expect(w.google.turns.map((turn) => String(turn.outcome)).toSorted()).toEqual([
    ...Array(8).fill('CANCELLED'),
    ...Array(8).fill('COMPLETED'),
  ]);
});

test.each(['a replica stops', 'Redis restarts'])(
  'when %s, every reply is finished in its own message',
  async (trouble) => {
    const { w, redis, bots } = await twoReplicas();
    const end = gate();
    w.google.script = async (turn) => {
      turn.text('One.');
      await turn.wait(end.opened);
      turn.text(' Two.');
    };
    const threads = Array.from({ length: 6 }, () => w.ask('go'));
    const begun = await Promise.all(threads.map((thread) => w.shown(thread, 'One.')));
    await (trouble === 'a replica stops' ? bots[0].stop() : redis.restart());
    end.open();
    await expect
      .poll(() => threads.flatMap((thread) => w.slack.replies(thread)), { timeout: 25_000 })
      .toMatchObject(begun.map(({ ts }) => ({ ts, markdown: 'One. Two.', buttons: [] })));
    expect(w.sent()).toHaveLength(6);
  },
);
