import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { world, type World } from '../world.js';
import { useProxy } from '../proxy.js';

const timing = { pongMs: 450, socketOverlapMs: 100 };
const opened = (w: World) => w.slack.callsTo('apps.connections.open').length;

async function settled(w: World, opens: number) {
  await expect.poll(() => opened(w)).toBeGreaterThanOrEqual(opens);
  await expect.poll(async () => [w.slack.connections, (await w.get('/readyz')).status]).toEqual([1, 200]);
}

async function everyCommandArrives(w: World) {
  const acks = await Promise.all(Array.from({ length: 6 }, () => w.slack.command('/arc help')));
  expect(acks.map((ack) => ack.ok)).not.toContain(false);
}

test.each(['directly', 'through a proxy'])(
  '%s, four refreshes by a peer that never finishes closing leave one socket and no gap',
  async (way) => {
    const tunnelled = way === 'directly' ? undefined : await useProxy();
    const w = await world({ timing, slack: { socketsLinger: true } });
    for (let refreshes = 1; refreshes <= 4; refreshes++) {
      w.slack.refreshSockets(refreshes % 2 ? 'refresh_requested' : 'warning');
      await everyCommandArrives(w);
      await expect.poll(() => w.slack.connections).toBe(2);
      await settled(w, refreshes + 1);
    }
    await everyCommandArrives(w);
    expect([w.slack.socketGaps, opened(w)]).toEqual([0, 5]);
    expect(w.logs.filter((line) => line.connections)).toEqual([]);
    expect(tunnelled?.().match(/upgrade: websocket/gi)?.length).toBe(tunnelled && 5);
  },
);

test.each(['directly', 'through a proxy'])('%s, a deaf socket is destroyed and swallows no click', async (way) => {
  if (way !== 'directly') await useProxy();
  const w = await world({ timing });
  for (const opens of [2, 3]) {
    w.slack.deafenSockets();
    await settled(w, opens);
    await everyCommandArrives(w);
  }
});

test('the old socket serves for as long as no new one can be opened', async () => {
  const w = await world({ timing });
  const spare = w.slack.failNext('apps.connections.open', { html: true }, Infinity);
  w.slack.refreshSockets('warning');
  await settled(w, 4);
  await everyCommandArrives(w);
  spare();
  await expect.poll(() => w.slack.callsTo('apps.connections.open').at(-1)?.outcome).toBe('ok');
  await settled(w, 5);
  expect(w.slack.socketGaps).toBe(0);
});

test('stopping destroys a socket that never finishes closing', async () => {
  const w = await world({ timing, slack: { socketsLinger: true } });
  await w.stop();
  await expect.poll(() => w.slack.connections).toBe(0);
});

test('an eleventh process is told that Slack allows ten sockets', async () => {
  const w = await world({ stopped: true });
  const others = Array.from(
    { length: 10 },
    () => new WebSocket(new URL('/link', w.slack.apiUrl.replace('http', 'ws'))),
  );
  await expect.poll(() => w.slack.connections).toBe(others.length);
  await expect(w.start()).rejects.toThrow('ten sockets');
});
