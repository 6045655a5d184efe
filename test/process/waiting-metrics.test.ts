import { expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { FEED, watching } from '../feed/watching.js';
import { releasing } from '../releases/releasing.js';
import type { World } from '../world.js';

async function gauge(w: Pick<World, 'get'>, name: string, label: string) {
  const lines = (await (await w.get('/metrics')).text()).split('\n');
  const line = lines.find((each) => each.startsWith(`arc_slack_${name}{app="${DEFAULT_APP}",${label}} `));
  return line === undefined ? undefined : Number(line.split(' ').at(-1));
}

test.each([
  ['changes', 'changelogs.list'],
  ['runs', 'evaluationRuns.list'],
])('a feed’s lag grows while it cannot read %s, over a restart too, and then falls', async (reads, failing) => {
  const w = await watching();
  /** The moment from which the lag is counted, at the earliest. */
  const caughtUpAt = async () => Date.now() - (await gauge(w, 'feed_lag_seconds', `reads="${reads}"`))! * 1000;
  await expect.poll(caughtUpAt).toBeGreaterThan(Date.now());
  let refusals = 0;
  w.google.fault = ({ method }) => (method === failing && ++refusals ? { error: 'PERMISSION_DENIED' } : undefined);
  await expect.poll(() => refusals).toBeGreaterThan(3);
  const brokenAt = Date.now();
  await w.restart();
  expect(await caughtUpAt()).toBeLessThan(brokenAt);
  await expect.poll(() => refusals).toBeGreaterThan(refusals + 3);
  expect(await caughtUpAt()).toBeLessThan(brokenAt);
  w.google.fault = undefined;
  await expect.poll(caughtUpAt).toBeGreaterThan(Date.now());
  await w.slack.command('/arc unwatch', FEED);
  await expect.poll(() => gauge(w, 'feed_lag_seconds', `reads="${reads}"`)).toBeUndefined();
});

test.each(['card', 'release'])(
  'a %s counts while it waits, with its age, from a process’s first scrape',
  async (kind) => {
    const w = await releasing();
    const count = () => gauge(w, 'waiting_approvals', `kind="${kind}"`);
    const age = () => gauge(w, 'oldest_approval_seconds', `kind="${kind}"`);
    expect([await count(), await age()]).toEqual([0, 0]);
    await w.edit('By hand.');
    const before = Date.now();
    const thread = kind === 'card' ? w.ask('ask first', 'UMEMBER') : (await w.request()).thread;
    await expect.poll(count).toBe(1);
    const after = Date.now();
    await w.restart();
    expect(await count()).toBe(1);
    const least = (Date.now() - after) / 1000;
    const seconds = await age();
    expect(seconds).toBeGreaterThanOrEqual(least);
    expect(seconds).toBeLessThanOrEqual((Date.now() - before) / 1000);
    await w.slack.click(await w.offering(thread, 'Decline'), 'Decline');
    await expect.poll(count).toBe(0);
    expect(await age()).toBe(0);
  },
);
