import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { parseConfig } from '../../src/app/config.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { personal } from '../sign-in/personal.js';
import { world, type World } from '../world.js';
import { freePort } from './program.js';

const PROJECT = DEFAULT_APP.split('/')[1]!;
const http = (w: World) => ({ SLACK_APP_TOKEN: '', SLACK_SIGNING_SECRET: w.slack.signingSecret });

test.each(['HTTP mode', 'ARC_PUBLIC_URL'])(
  'with %s only METRICS_PORT has /metrics, from the start on',
  async (mode) => {
    const w = mode === 'HTTP mode' ? await world({ stopped: true }) : await personal({ stopped: true });
    const [main, own] = [await freePort(), await freePort()];
    const spare = w.slack.failNext('auth.test', { status: 503 }, Infinity);
    const starting = w.start({
      ...(mode === 'HTTP mode' && http(w)),
      PORT: `${main.port}`,
      METRICS_PORT: `${own.port}`,
    });
    await expect.poll(() => main.get('/readyz')).toMatch(/^503/);
    expect(await main.get('/metrics')).toBe('404 not found\n');
    expect(await own.get('/metrics')).toContain('arc_slack_ready 0');
    spare();
    await starting;
    expect(await own.get('/metrics?x=1')).toContain(PROJECT);
    expect(await own.get('/metrics')).toContain('arc_slack_ready 1');
    expect(await own.get('/google/callback')).toBe('404 not found\n');
    expect(await main.get('/metrics')).toBe('404 not found\n');
    for (const path of ['/', '/healthz', '/readyz', '/slack/events', '/google/callback?state=x&code=y'])
      expect(await main.get(path)).not.toContain(PROJECT);
    await w.stop();
    expect(await own.get('/metrics')).toBe('closed');
  },
);

test('in HTTP mode without METRICS_PORT nothing serves it; in plain Socket Mode PORT does, with or without', async () => {
  const w = await world();
  expect((await w.get('/metrics')).status).toBe(200);
  const { metricsPort } = await w.restart({ METRICS_PORT: '0' });
  expect((await w.get('/metrics')).status).toBe(200);
  expect((await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).status).toBe(200);
  expect((await w.restart(http(w))).metricsPort).toBeUndefined();
  expect((await w.get('/metrics')).status).toBe(404);
});

test('a METRICS_PORT that is PORT, no port, or in use stops the start and is named', async () => {
  const w = await world({ stopped: true });
  expect(() => parseConfig({ ...w.env, PORT: '', METRICS_PORT: ' "3000" ' })).toThrow(
    'METRICS_PORT is 3000, and so is PORT',
  );
  expect(() => parseConfig({ ...w.env, METRICS_PORT: ':9464' })).toThrow('METRICS_PORT must be a whole number');
  const other = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const { port } = other.address() as AddressInfo;
  await expect(w.start({ METRICS_PORT: `${port}` })).rejects.toThrow(
    `Port ${port} cannot be used (EADDRINUSE). Set METRICS_PORT to another.`,
  );
});

test('in HTTP mode dead Google credentials leave the bot ready, so that people hear why it cannot answer', async () => {
  const w = await world({ stopped: true });
  const { port, metricsPort } = await w.start({ ...http(w), METRICS_PORT: '0' });
  w.slack.configure({ requestUrls: [`http://127.0.0.1:${port}/slack/events`] });
  w.google.token = 'another';
  w.ask('hello');
  const metrics = async () => (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  await expect.poll(metrics).toContain('arc_slack_google_credentials_dead 1');
  expect((await w.get('/readyz')).status).toBe(200);
  await w.shown(w.ask('again'), /credentials|token/i);
});
