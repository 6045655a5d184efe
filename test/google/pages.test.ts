import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { Ces } from '../../src/google/ces.js';
import { GoogleClient } from '../../src/google/client.js';
import { GoogleClock } from '../../src/google/clock.js';
import { tokenCredentials } from '../../src/google/credentials.js';
import { Pager } from '../../src/google/pages.js';
import { ReadBudget, type Urgency } from '../../src/google/read-budget.js';
import { Network } from '../../src/process/network.js';
import { TIMING } from '../../src/process/timing.js';
import { DEFAULT_APP, GoogleSandbox, type GoogleSandboxOptions } from '../../src/sandbox/google/index.js';
import { MemoryLedger } from '../../src/store/sqlite/memory-ledger.js';

const timing = { ...TIMING, retryMs: 1, quotaWindowMs: 5_000 };
const item = z.object({ sequenceNumber: z.coerce.number(), newResource: z.unknown().optional() });
const numbers = (items: { sequenceNumber: number }[]) => items.map((each) => each.sequenceNumber);
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

async function setUp(sizes: number[], options: GoogleSandboxOptions = {}, urgency: Urgency = 'person') {
  const google = await GoogleSandbox.start(options);
  const network = new Network();
  onTestFinished(async () => {
    await Promise.all([google.close(), network.close()]);
  });
  for (const [index, size] of sizes.entries())
    google.app.change(`tools/tool-${index}`, { description: 'x'.repeat(size) }, 'a@example.com');
  const clock = new GoogleClock();
  const budget = new ReadBudget(new MemoryLedger(), 1_000, timing, new AbortController().signal);
  const client = new GoogleClient(tokenCredentials(google.token), network, timing, clock);
  const { lists } = new Ces(client, google.url, timing, { budget, urgency });
  const listing = { path: `${DEFAULT_APP}/changelogs`, key: 'changelogs', item, fields: ['sequenceNumber'], size: 10 };
  return { google, lists, listing, clock, asked: () => google.calls.map(({ query }) => Number(query.pageSize)) };
}

test('only the fields that are needed are read', async () => {
  const { google, lists, listing } = await setUp(Array(25).fill(50_000));
  expect(numbers(await lists.all(listing))).toEqual(upTo(25));
  expect(google.calls.map(({ answerBytes }) => answerBytes! < 500)).toEqual([true, true, true]);
});

test('where Google sends all, pages shrink, stay small for the next reading, and grow again', async () => {
  const { lists, listing, asked } = await setUp([...Array(6).fill(2_000_000), ...Array(22).fill(1)], {
    honourFields: false,
  });
  expect(numbers(await lists.all(listing, {}, 3))).toEqual(upTo(3));
  expect(asked()).toEqual([10, 3]);
  expect(numbers(await lists.all(listing))).toEqual(upTo(28));
  expect(asked().slice(2)).toEqual([2, 2, 2, 2, 8, 10, 10]);
});

test('one item that is larger than a page is still read, and one past the limit fails for good', async () => {
  const { lists, listing } = await setUp([9 * 2 ** 20, 33 * 2 ** 20], { honourFields: false });
  const items = lists.items({ ...listing, size: 2 });
  expect((await items.next()).value).toMatchObject({ sequenceNumber: 1 });
  await expect(items.next()).rejects.toMatchObject({ passing: false, fault: { reason: 'too_large' } });
});

test('a reading goes on from a stored place, and begins again if Google no longer takes it', async () => {
  const { lists, listing } = await setUp(Array(15).fill(1));
  const { value: first } = await lists.pages(listing).next();
  expect(numbers(await lists.all(listing, { from: first!.next }))).toEqual(upTo(15).slice(10));
  expect(numbers(await lists.all(listing, { from: 'expired' }))).toEqual(upTo(15));
});

test.each([
  ['background', 'fulfilled'],
  ['person', 'rejected'],
] as const)('through many 429s a %s reading is %s, and reads no page twice', async (urgency, status) => {
  const { google, lists, listing } = await setUp(Array(15).fill(1), {}, urgency);
  let refusals = 9;
  google.fault = ({ query }) => (query.pageToken && refusals-- > 0 ? { error: 'RESOURCE_EXHAUSTED' } : undefined);
  expect(await Promise.allSettled([lists.all(listing)])).toMatchObject([{ status }]);
  expect(google.calls.filter(({ query }) => !query.pageToken)).toHaveLength(1);
});

test.each([1, 2, 3])(
  'a list that comes back to a place after %i pages fails, and is not read for ever',
  async (round) => {
    let reads = 0;
    const lists = new Pager(async () => ({
      body: reads > 50 ? {} : { nextPageToken: `${reads++ % round}.` },
      bytes: 2,
    }));
    await expect(lists.all({ path: '', key: 'items', item, fields: [], size: 1 })).rejects.toThrow('endless_list');
  },
);

test('an item that cannot be read fails its list', async () => {
  const { lists, listing } = await setUp([1, 1, 1]);
  const odd = { ...listing, item: item.refine(({ sequenceNumber }) => sequenceNumber !== 2) };
  await expect(lists.all(odd)).rejects.toThrow('unreadable');
});

test.each([0, 5_000, -360_000])('a clock that is %i ms off is measured from the answers', async (clockOffsetMs) => {
  const { lists, listing, clock } = await setUp([1], { clockOffsetMs });
  expect(clock.isMeasured).toBe(false);
  await lists.all(listing);
  expect(Math.abs(clock.offsetMs - clockOffsetMs)).toBeLessThanOrEqual(clockOffsetMs ? clock.errorMs : 0);
  expect(clock.isMeasured).toBe(true);
});

test('answers narrow the offset, and one that contradicts them starts over', () => {
  const clock = new GoogleClock();
  const answer = (at: number, offset: number) => clock.observe(new Date(at + offset).toUTCString(), at - 5, at + 5);
  for (let at = 1e12; at < 1e12 + 1_000; at += 50) answer(at, 5_400);
  expect(Math.abs(clock.offsetMs - 5_400)).toBeLessThan(50);
  answer(1e12 + 2_000, 0);
  expect(clock.offsetMs).toBe(0);
  clock.observe('undefined', 1e12, 1e12);
  expect(clock.offsetMs).toBe(0);
});
