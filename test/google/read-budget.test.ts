import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ReadBudget, type Urgency } from '../../src/google/read-budget.js';
import { MemoryLedger } from '../../src/store/sqlite/memory-ledger.js';
import { world } from '../world.js';

const APP = 'projects/p/locations/us/apps/a';

function replicas(quotaWindowMs = 60_000) {
  const [ledger, life] = [new MemoryLedger(), new AbortController()];
  onTestFinished(() => life.abort());
  const [one, other] = [0, 1].map(() => new ReadBudget(ledger, 12, { quotaWindowMs }, life.signal));
  return { ledger, one: one!, other: other! };
}

/** How many of these reads may leave at once. */
async function leaving(budget: ReadBudget, count: number, urgency: Urgency, app = APP) {
  let left = 0;
  for (let index = 0; index < count; index++)
    budget.acquire(app, urgency).then(
      () => left++,
      () => undefined,
    );
  await sleep(20);
  return left;
}

test('replicas share one budget, of which background work leaves a third to people', async () => {
  const { one, other } = replicas();
  expect(await leaving(one, 20, 'background')).toBe(8);
  expect(await leaving(other, 20, 'background')).toBe(0);
  expect(await leaving(one, 3, 'person')).toBe(3);
  expect(await leaving(other, 3, 'person')).toBe(1);
});

test('the budget is that of a project and region, whatever the app', async () => {
  const { one } = replicas();
  await leaving(one, 12, 'person');
  expect(await leaving(one, 1, 'person', 'projects/p/locations/us-central1/apps/b')).toBe(0);
  expect(await leaving(one, 1, 'person', 'projects/p/locations/eu/apps/a')).toBe(1);
  expect(await leaving(one, 1, 'person', 'projects/q/locations/us/apps/a')).toBe(1);
});

test('reads that wait leave in order as the window moves on, and one that is given up holds nobody', async () => {
  const { one } = replicas(300);
  await Promise.all(Array.from({ length: 12 }, () => one.acquire(APP, 'person')));
  const [order, given] = [[] as number[], new AbortController()];
  const waits = [0, 1, 2].map((index) =>
    one.acquire(APP, 'person', index === 0 ? given.signal : undefined).then(() => order.push(index)),
  );
  given.abort();
  await Promise.allSettled(waits);
  expect(order).toEqual([1, 2]);
});

test('a store that is down stops no read', async () => {
  const { ledger, one } = replicas();
  vi.spyOn(ledger, 'spend').mockRejectedValue(new Error('down'));
  expect(await leaving(one, 20, 'person')).toBe(20);
});

test('the bot makes no more reads than ARC_READS_PER_MINUTE', async () => {
  const w = await world({ env: { ARC_READS_PER_MINUTE: '10' }, google: { quotas: { reads: 10 } } });
  const reads = () => w.google.calls.filter(({ method }) => /\.(get|list)$/.test(method));
  for (let index = 0; index < 15; index++) w.ask(`question ${index}`);
  await expect.poll(() => reads().length).toBeGreaterThanOrEqual(10);
  await sleep(500);
  expect(reads().map(({ httpStatus }) => httpStatus)).not.toContain(429);
});
