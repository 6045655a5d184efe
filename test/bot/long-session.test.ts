import { expect, test } from 'vitest';
import { world } from '../world.js';

type World = Awaited<ReturnType<typeof world>>;

const FRESH = 'Start a fresh session';

/** A thread with one turn, whose session then gains `turns` more of this size. */
async function longThread(w: World, turns: number, bytes: number) {
  w.google.script = (turn) => turn.text('Noted.');
  const thread = w.ask('rename the front desk to Lobby');
  await w.finished(thread);
  const [session] = w.google.app.sessions.values();
  const eventTime = new Date().toISOString();
  const call = { type: 'tool_call', displayName: 'get_app', value: { response: { output: 'x'.repeat(bytes) } } };
  for (let turn = 0; turn < turns; turn++) {
    session!.messages.push(
      { role: 'user', eventTime, chunks: [{ text: 'and then?' }] },
      { role: 'model', eventTime, chunks: [{ typedPayload: call }, { text: 'Done.' }] },
    );
  }
  w.google.calls.length = 0;
  return thread;
}

test('a turn reads nothing of what was said before, however much that is', async () => {
  const w = await world();
  const thread = await longThread(w, 300, 110_000);
  w.slack.say({ text: '@Arc go on', user: 'UEDITOR', channel: 'CGENERAL', thread });
  await w.finished(thread, 2);
  await expect.poll(() => w.callsTo('sessions.get').filter((call) => call.answerBytes).length).toBe(2);
  expect(Math.max(...w.callsTo('sessions.get').map((call) => call.answerBytes!))).toBeLessThan(50_000);
  expect(w.text(thread)).not.toContain('⚠️');
});

test('a session too large to read says so, and one press asks again in a fresh one, with a recap', async () => {
  const w = await world({ google: { honourFields: false } });
  const thread = await longThread(w, 13, 2 ** 20);
  w.slack.say({ text: '@Arc what is it called now?', user: 'UEDITOR', channel: 'CGENERAL', thread });
  const offer = await w.offering(thread, FRESH);
  expect(offer.text).toContain('too large for the bot to read');
  expect(w.labels(thread)).not.toContain('Retry');
  expect(w.sent()).toHaveLength(1);

  await Promise.all([w.slack.click(offer, FRESH, 'UEDITOR'), w.slack.click(offer, FRESH, 'UEDITOR')]);
  await w.shown(thread, 'started a fresh session');
  await expect.poll(() => w.text(thread).match(/Noted\./g)).toHaveLength(2);
  expect(w.sent()).toHaveLength(2);
  expect(w.sent()[1]).toMatch(
    /^Earlier in this Slack thread.*\n> .*rename the front desk to Lobby[^]*what is it called now\?$/,
  );
  // The old session is kept.
  expect(w.google.app.sessions.size).toBe(2);
  expect(w.labels(thread)).not.toContain(FRESH);
});

test('a request that Arc has had is not sent again with the fresh session', async () => {
  const w = await world({ google: { attachAvailable: false } });
  const thread = await longThread(w, 34, 2 ** 20);
  w.google.script = async (turn) => {
    await turn.sleep(50);
    turn.cut();
    turn.text('Deleted.');
  };
  w.slack.say({ text: '@Arc delete the agent', user: 'UEDITOR', channel: 'CGENERAL', thread });
  await w.slack.click(await w.offering(thread, FRESH), FRESH, 'UEDITOR');
  await w.shown(thread, 'started a fresh session');
  w.google.script = (turn) => turn.text('Hello.');
  w.slack.say({ text: '@Arc hello', user: 'UEDITOR', channel: 'CGENERAL', thread });
  await expect.poll(() => w.sent().at(-1)).toMatch(/hello$/);
  expect(w.sent()).toHaveLength(3);
});

test('export says that a session is too large, and not that Google failed', async () => {
  const w = await world();
  const thread = await longThread(w, 34, 2 ** 20);
  w.slack.say({ text: '@Arc export', user: 'UEDITOR', channel: 'CGENERAL', thread });
  expect((await w.told('UEDITOR', 'too large')).text).toContain('console');
});
