import { createServer } from 'node:http';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { parseConfig } from '../../src/app/config.js';
import { createLog } from '../../src/process/log.js';
import { Network } from '../../src/process/network.js';
import { createInlet } from '../../src/slack/events/receiver.js';
import { TIMING } from '../../src/process/timing.js';
import { world } from '../world.js';

test.each(['socket', 'http'])('in %s mode an event is acknowledged only once it is stored', async (mode) => {
  const { slack, env } = await world({ stopped: true, slack: { ackTimeoutMs: 1_000, retryDelaysMs: [0] } });
  const happened: string[] = [];
  slack.events.on('ack', (ack) => happened.push(ack.ok ? 'acknowledged' : 'unanswered'));
  const add = async () => {
    await new Promise((resolve) => setTimeout(resolve, 50));
    if (happened.length === 0) throw new Error('the disk is full');
    happened.push('stored');
  };
  const config = parseConfig({
    ...env,
    ...(mode === 'http' && { SLACK_APP_TOKEN: '', SLACK_SIGNING_SECRET: slack.signingSecret }),
  });
  const identity = { team: 'T1', botUserId: 'UARC', botId: 'B1', url: '', scopes: [] };
  const [log, network] = [createLog('silent'), new Network()];
  const { socket, requests } = createInlet(config, TIMING, identity, add, network.pooled, log);
  const server = createServer(requests).listen(0, '127.0.0.1');
  onTestFinished(async () => {
    await socket?.close();
    server.close().closeAllConnections();
    await network.close();
  });
  await Promise.all([once(server, 'listening'), socket?.open()]);
  if (requests) slack.configure({ requestUrls: [`http://127.0.0.1:${(server.address() as any).port}/slack/events`] });
  await slack.say({ text: 'hello', channel: slack.dm() }).acked;
  expect(happened).toEqual(['unanswered', 'stored', 'acknowledged']);
});
