import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { world } from '../world.js';

const FORM = 'application/x-www-form-urlencoded';

test('every request gets a response, whatever its body', async () => {
  const w = await world({ stopped: true });
  const { port } = await w.start({ SLACK_APP_TOKEN: '', SLACK_SIGNING_SECRET: w.slack.signingSecret });
  async function statusOf(body: string, type = 'application/json', secret = w.slack.signingSecret) {
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`;
    const headers = { 'content-type': type, 'x-slack-request-timestamp': timestamp, 'x-slack-signature': signature };
    return (await fetch(`http://127.0.0.1:${port}/slack/events`, { method: 'POST', headers, body })).status;
  }

  for (const body of ['null', ' null\n', '', '{', '7', '"text"', '[]', 'true']) expect(await statusOf(body)).toBe(400);
  for (const body of ['payload=null', 'payload=%7B']) expect(await statusOf(body, FORM)).toBe(400);
  expect(await statusOf('null', undefined, 'another secret')).toBe(401);
  expect(await statusOf(' '.repeat(5 * 2 ** 20))).toBe(413);

  const odd = [{}, { event: null }, { event: { type: 'message' } }, { type: 'block_actions', actions: null }];
  for (const body of odd) expect([200, 500]).toContain(await statusOf(JSON.stringify(body)));
  expect(await statusOf('{"type":"url_verification","challenge":"c"}')).toBe(200);
  expect(await statusOf('ssl_check=1', FORM, 'unsigned')).toBe(200);
});
