import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { world } from '../world.js';

const FORM = 'application/x-www-form-urlencoded';

test('a rightly signed request that is too old is refused, and the log blames the clock and not the secret', async () => {
  const w = await world({ stopped: true });
  const { port } = await w.start({ SLACK_APP_TOKEN: '', SLACK_SIGNING_SECRET: w.slack.signingSecret });
  async function post(secondsAgo: number | string, secret = w.slack.signingSecret) {
    const body = '{"type":"url_verification","challenge":"c"}';
    const timestamp = typeof secondsAgo === 'string' ? secondsAgo : String(Math.floor(Date.now() / 1000) - secondsAgo);
    const signature = `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`;
    const headers = { 'x-slack-request-timestamp': timestamp, 'x-slack-signature': signature };
    const { status } = await fetch(`http://127.0.0.1:${port}/slack/events`, { method: 'POST', headers, body });
    return { ...w.logs.splice(0).find((line) => line.status), status };
  }
  const wrongSecret = { status: 401, message: expect.stringContaining('SLACK_SIGNING_SECRET') };

  expect(await post(240)).toEqual({ status: 200 });
  const skewed = await post(360);
  expect(skewed).toMatchObject({ status: 401, message: expect.stringContaining('this machine’s clock') });
  expect(skewed.message).not.toContain('SECRET');
  expect(Math.abs(skewed.aheadSeconds - 360)).toBeLessThan(20);
  expect(await post(360, 'another secret')).toMatchObject(wrongSecret);
  expect(await post(0, 'another secret')).toMatchObject(wrongSecret);
  expect(await post('yesterday')).toMatchObject(wrongSecret);
});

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
