import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { LeaseLost } from '../../src/store/errors.js';
import type { Lease } from '../../src/store/store.js';
import { ledgerContract } from './ledger-contract.js';
import { emptyInto, holdLane, holdLeases, spawnOwner, type Site } from './site.js';

const MINUTE_MS = 60_000;

/** What the bot relies on from either engine. `createSite` gives each test an empty place to keep a store. */
export function storeContract(createSite: () => Promise<Site>): void {
  describe('records, claims and boards', () => {
    it('keeps records across a restart, until they are deleted or expire', async () => {
      const site = await createSite();
      const first = await site.open();
      const value = { text: ':wave: naïve \u0000 😀 \ud83d', list: [1, null] };
      await first.records.set('kept', value, MINUTE_MS + 0.5);
      await first.records.set('deleted', 1);
      await first.records.set('brief', 1, 20);
      expect(await first.records.delete('deleted')).toBe(true);
      expect(await first.records.delete('deleted')).toBe(false);
      await first.close();

      const { records } = await site.open();
      await expect.poll(() => records.get(['kept', 'deleted', 'brief'])).toEqual([value, undefined, undefined]);
    });

    it('lists an entry that is still being added', async () => {
      const { inbox } = await (await createSite()).open();
      const [, listed] = await Promise.all([inbox.add('lane', 'a', 1), inbox.list('lane')]);
      expect(listed).toMatchObject([{ id: 'a' }]);
    });

    it('rejects once closed, rather than reading as empty', async () => {
      const store = await (await createSite()).open();
      await store.ping();
      await store.close();
      await expect(store.records.get('a')).rejects.toThrow();
      await expect(store.records.get(['a'])).rejects.toThrow();
      await expect(store.inbox.add('lane', 'a', 1)).rejects.toThrow();
      await expect(store.ping()).rejects.toThrow();
    });

    it('gives a claim to one owner, who alone can renew it or give it up', async () => {
      const store = await (await createSite()).open();
      expect(await Promise.all(['a', 'b'].map((owner) => store.claim('key', owner, MINUTE_MS)))).toEqual(['a', 'a']);
      await store.unclaim('key', 'b');
      expect(await store.claim('key', 'b', MINUTE_MS)).toBe('a');
      await store.unclaim('key', 'a');
      expect(await store.claim('key', 'b', MINUTE_MS)).toBe('b');
      await store.claim('key', 'b', 20);
      await expect.poll(() => store.claim('key', 'c', MINUTE_MS)).toBe('c');
    });

    it('lists the live items of a board, latest expiry first', async () => {
      const { boards } = await (await createSite()).open();
      await boards.put('board', 'a', 'old', MINUTE_MS);
      await boards.put('board', 'b', [], 2 * MINUTE_MS);
      await boards.put('board', 'a', 'new', 3 * MINUTE_MS);
      await boards.put('board', 'removed', 1, MINUTE_MS);
      await boards.put('board', 'brief', 1, 20);
      await boards.put('other', 'c', 1, MINUTE_MS);
      await boards.remove('board', 'removed');
      const items = [
        { id: 'a', value: 'new' },
        { id: 'b', value: [] },
      ];
      await expect.poll(() => boards.list('board', Infinity)).toEqual(items);
      expect(await boards.list('board', 1)).toEqual(items.slice(0, 1));
      expect(await boards.list('board', 0)).toEqual([]);
    });
  });

  describe('lanes', () => {
    it('lists entries in order, and refuses an id again even after its removal', async () => {
      const store = await (await createSite()).open();
      for (const id of ['z', 'a', 'm']) expect(await store.inbox.add('T:C:1.2', id, { id })).toBe(true);
      expect(await store.inbox.add('T:C:1.2', 'a', 'again')).toBe(false);
      expect(await store.inbox.list('T:C:1.2')).toEqual(['z', 'a', 'm'].map((id) => ({ id, value: { id } })));

      const drained: string[] = [];
      await store.work(emptyInto(store, drained));
      await expect.poll(() => drained).toEqual(['z', 'a', 'm']);
      expect(await store.inbox.add('T:C:1.2', 'a', 'again')).toBe(false);
      expect(await store.inbox.list('T:C:1.2')).toEqual([]);
      expect(await store.inbox.add('other', 'a', 1)).toBe(true);
    });

    it('tells a running drain of a new entry, and starts no second one', async () => {
      const store = await (await createSite()).open();
      const leases = await holdLane(store);
      let listed: unknown;
      leases[0]!.onEntry(() => {
        listed = store.inbox.list('lane');
      });
      await store.inbox.add('lane', 'b', 2);
      await expect.poll(() => listed).toHaveLength(2);
      expect(leases).toHaveLength(1);
    });

    it('drains entries that arrive around the end of a drain, in order and one drain at a time', async () => {
      const store = await (await createSite()).open();
      const drained: string[] = [];
      let running = 0;
      let mostAtOnce = 0;
      await store.work(async (lease) => {
        mostAtOnce = Math.max(mostAtOnce, ++running);
        await emptyInto(store, drained)(lease);
        if (drained.length === 1) await store.inbox.add('lane', 'last-moment', 1);
        running--;
      });
      await store.inbox.add('lane', 'first', 1);
      await expect.poll(() => drained).toEqual(['first', 'last-moment']);

      const ids = Array.from({ length: 60 }, (_, index) => `entry-${index}`);
      for (const [index, id] of ids.entries()) {
        await store.inbox.add('lane', id, 1);
        if (index % 3) await sleep(index % 3);
      }
      await expect.poll(() => drained.slice(2)).toEqual(ids);
      expect(mostAtOnce).toBe(1);
    });

    it('reports a drain that rejects and runs it again, even with an empty inbox', async () => {
      const site = await createSite();
      const store = await site.open();
      const failure = new Error('failed');
      const leases: Lease[] = [];
      await store.work(async (lease) => {
        await lease.remove('a');
        if (leases.push(lease) === 1) throw failure;
      });
      await store.inbox.add('lane', 'a', 1);
      await expect.poll(() => leases).toHaveLength(2);
      expect(site.errors).toEqual([failure]);
      await expect(leases[0]!.records.set('late', 1)).rejects.toThrow(LeaseLost);
      await expect(leases[0]!.remove('a')).rejects.toThrow(LeaseLost);
      await expect(leases[0]!.check()).rejects.toThrow(LeaseLost);
    });

    it('leaves an aborted drain, and what it wrote on its way out, to the next owner', async () => {
      const site = await createSite();
      const first = await site.open();
      const emptied: string[] = [];
      await first.work(async (lease) => {
        await lease.remove('a');
        emptied.push(lease.lane);
        if (lease.lane === 'finished') return;
        await once(lease.signal, 'abort');
        await lease.records.set('progress', 7);
      });
      await first.inbox.add('finished', 'a', 1);
      await first.inbox.add('unfinished', 'a', 1);
      await expect.poll(() => emptied).toHaveLength(2);
      await first.close();

      const second = await site.open();
      const leases = await holdLeases(second);
      await expect.poll(() => leases.map(({ lane }) => lane)).toEqual(['unfinished']);
      expect(await leases[0]!.records.get('progress')).toBe(7);
      expect(site.errors).toEqual([]);
    });

    it('closes despite a drain that never ends, and fences it off', async () => {
      const site = await createSite();
      const first = await site.open();
      const stuck: Lease[] = [];
      await first.work((lease) => new Promise(() => stuck.push(lease)));
      await first.inbox.add('lane', 'a', 1);
      await expect.poll(() => stuck).toHaveLength(1);
      await first.close();
      await expect(stuck[0]!.records.set('late', 1)).rejects.toThrow(LeaseLost);
      const leases = await holdLeases(await site.open());
      await expect.poll(() => leases).toHaveLength(1);
    });

    it('resumes a lane with an empty inbox after kill -9', async () => {
      const site = await createSite();
      const owner = await spawnOwner(site, 'lane');
      await owner.kill();
      const store = await site.open();
      const leases = await holdLeases(store);
      await expect.poll(() => leases.map(({ lane }) => lane), { timeout: 25_000 }).toEqual(['lane']);
      expect(await store.inbox.list('lane')).toEqual([]);
      expect(await store.records.get('owner')).toBe(owner.pid);
    });

    it('drains 2,000 lanes at once', async () => {
      const store = await (await createSite()).open();
      const leases = await holdLeases(store);
      for (let batch = 0; batch < 20; batch++) {
        await Promise.all(Array.from({ length: 100 }, (_, index) => store.inbox.add(`${batch}.${index}`, 'a', 1)));
      }
      await expect.poll(() => leases.length, { timeout: 25_000 }).toBe(2000);
      expect(new Set(leases.map(({ lane }) => lane)).size).toBe(2000);
    });
  });

  describe('entries with a due time', () => {
    const DAY_MS = 24 * 60 * MINUTE_MS;

    it('hides an entry until it is due, runs no drain meanwhile, and holds up no other entry', async () => {
      const store = await (await createSite()).open();
      const drains: string[][] = [];
      await store.work((lease) => emptyInto(store, drains[drains.push([]) - 1]!)(lease));
      await store.inbox.add('lane', 'far', 1, { delayMs: 60 * DAY_MS });
      expect(await store.inbox.add('lane', 'far', 1)).toBe(false);
      expect(await store.inbox.list('lane')).toEqual([]);
      await store.inbox.add('lane', 'now', 1, { delayMs: -5 });
      await expect.poll(() => drains).toEqual([['now']]);
      const start = Date.now();
      await store.inbox.add('lane', 'soon', 1, { delayMs: 1500.5 });
      await expect.poll(() => drains).toEqual([['now'], ['soon']]);
      expect(Date.now() - start).toBeGreaterThanOrEqual(1500);
    });

    it('tells a running drain when an entry falls due', async () => {
      const store = await (await createSite()).open();
      const leases = await holdLane(store);
      let listed: unknown;
      leases[0]!.onEntry(() => {
        listed = store.inbox.list('lane');
      });
      await store.inbox.add('lane', 'b', 2, { delayMs: 200 });
      await expect.poll(() => listed).toHaveLength(2);
      expect(leases).toHaveLength(1);
    });

    it('keeps due times across a restart', async () => {
      const site = await createSite();
      const first = await site.open();
      await first.inbox.add('lane', 'far', 1, { delayMs: 60 * DAY_MS });
      await first.inbox.add('lane', 'while-down', 1, { delayMs: 1 });
      await first.inbox.add('lane', 'afterwards', 1, { delayMs: 700 });
      await first.close();
      const second = await site.open();
      const drained: string[] = [];
      await second.work(emptyInto(second, drained));
      await expect.poll(() => drained).toEqual(['while-down', 'afterwards']);
    });

    it('runs no drain for a delayed entry that was removed', async () => {
      const store = await (await createSite()).open();
      const lanes: string[] = [];
      await store.inbox.add('lane', 'timer', 1, { delayMs: 1000 });
      await store.inbox.add('lane', 'cancel', 1);
      await store.inbox.add('witness', 'timer', 1, { delayMs: 1200 });
      await store.work(async (lease) => {
        await Promise.all([lease.remove('timer'), lease.remove('cancel')]);
        lanes.push(lease.lane);
      });
      await expect.poll(() => lanes.toSorted()).toEqual(['lane', 'witness']);
    });

    it.each([Number.NaN, Infinity, 401 * DAY_MS])('refuses a delay of %d ms', async (delayMs) => {
      const { inbox } = await (await createSite()).open();
      await expect(inbox.add('lane', 'a', 1, { delayMs })).rejects.toThrow('400 days');
      expect(await inbox.add('lane', 'a', 1)).toBe(true);
    });
  });

  ledgerContract(createSite);
}
