import { expect, test } from 'vitest';
import { world } from '../world.js';
import { freePort } from './program.js';

const CALLS = ['auth.test', 'apps.connections.open'];
const PASSING = [
  { status: 503 },
  { html: true },
  { dropReply: true },
  { error: 'internal_error' },
  { error: 'brand_new' },
];

test.each(CALLS)('while %s fails the bot lives and is not ready, and afterwards it hears', async (method) => {
  const w = await world({ stopped: true });
  const { port, get } = await freePort();
  const spare = w.slack.onCall((call) =>
    call.method === method ? PASSING[w.slack.callsTo(method).length % PASSING.length] : undefined,
  );
  const starting = w.start({ PORT: String(port) });
  await expect.poll(() => w.slack.callsTo(method).length).toBeGreaterThan(PASSING.length);
  await expect.poll(() => get('/healthz')).toBe('200 ok\n');
  expect(await get('/readyz')).toMatch(/^503 .*Slack/);
  expect(await get('/metrics')).toMatch(/^200 /);
  expect(w.logs.map((line) => line.message)).toContainEqual(expect.stringContaining('keeps trying'));
  spare();
  await starting;
  expect(await get('/readyz')).toBe('200 ready\n');
  await w.finished(w.ask('hello'));
});

test.each(CALLS)('a start waits as long as a 429 of %s asks', async (method) => {
  const w = await world({ stopped: true });
  w.slack.failNext(method, { retryAfterSeconds: 1 });
  await w.start();
  const [first, second] = w.slack.callsTo(method);
  expect(second!.at - first!.at).toBeGreaterThanOrEqual(990);
});

test.each([
  ['auth.test', 'SLACK_BOT_TOKEN'],
  ['apps.connections.open', 'SLACK_APP_TOKEN'],
])('a lasting refusal of %s ends the wait, and frees the port and the store', async (method, setting) => {
  const w = await world({ stopped: true });
  const { port, get } = await freePort();
  const spare = w.slack.failNext(method, { status: 503 }, Infinity);
  const starting = w.start({ PORT: String(port) });
  await expect.poll(() => get('/readyz')).toMatch(/^503/);
  w.slack.failNext(method, { error: 'invalid_auth' });
  spare();
  await expect(starting).rejects.toThrow(`Slack refused ${setting}`);
  await w.start({ PORT: String(port) });
});

test('in HTTP mode, an event that comes during the wait is not taken for stored', async () => {
  const w = await world({ stopped: true });
  const { port, get } = await freePort();
  const spare = w.slack.failNext('auth.test', { status: 503 }, Infinity);
  const starting = w.start({ PORT: String(port), SLACK_APP_TOKEN: '', SLACK_SIGNING_SECRET: w.slack.signingSecret });
  await expect.poll(() => get('/readyz')).toMatch(/^503/);
  expect((await fetch(`http://127.0.0.1:${port}/slack/events`, { method: 'POST', body: '{}' })).status).toBe(503);
  spare();
  await starting;
});
