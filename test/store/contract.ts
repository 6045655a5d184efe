import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { LeaseLost } from '../../src/store/errors.js';
import type { Lease } from '../../src/store/store.js';
import { emptyInto, holdLeases, spawnOwner, type Site } from './site.js';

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
      const leases = await holdLeases(store);
      await store.inbox.add('lane', 'a', 1);
      await expect.poll(() => leases).toHaveLength(1);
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

  describe('ledger', () => {
    const allowance = { key: 'chat.update', limit: 3, windowMs: MINUTE_MS };
    const any = { keepFree: 0 };
    const holding = { keepFree: 0, ttlMs: MINUTE_MS };

    it('counts calls up to the limit, less what the caller keeps free', async () => {
      const { ledger } = await (await createSite()).open();
      expect(await ledger.spend(allowance, { keepFree: 3 })).toMatchObject({ granted: false, retryInMs: MINUTE_MS });
      expect(await ledger.spend(allowance, { keepFree: 2 })).toEqual({ granted: true, free: 2, held: 0, retryInMs: 0 });
      expect(await ledger.spend(allowance, { keepFree: 2 })).toMatchObject({ granted: false, free: 2 });
      const rush = await Promise.all([1, 2, 3, 4].map(() => ledger.spend(allowance, any)));
      expect(rush.map(({ granted }) => granted)).toEqual([true, true, false, false]);
      expect(await ledger.spend({ ...allowance, key: 'other' }, any)).toMatchObject({ granted: true });
    });

    it('frees each call by its own age, not all at the turn of a window', async () => {
      const { ledger } = await (await createSite()).open();
      await ledger.spend({ ...allowance, windowMs: 50 }, any);
      await ledger.spend(allowance, any);
      await expect.poll(() => ledger.spend(allowance, { keepFree: 3 })).toMatchObject({ free: 2 });
    });

    it('keeps a held call for its holder', async () => {
      const { ledger } = await (await createSite()).open();
      await ledger.hold(allowance, 'a', holding);
      expect(await ledger.hold(allowance, 'b', holding)).toMatchObject({ granted: true, free: 1, held: 2 });
      expect(await ledger.hold(allowance, 'c', { ...holding, keepFree: 1 })).toMatchObject({ granted: false });
      await ledger.spend(allowance, any);
      expect(await ledger.spend(allowance, { ...any, hold: 'unknown' })).toMatchObject({ granted: false });
      expect(await ledger.hold(allowance, 'a', holding)).toMatchObject({ granted: true, free: 0, held: 2 });
      expect(await ledger.spend({ ...allowance, limit: 1 }, { ...any, hold: 'a' })).toMatchObject({ granted: false });
      expect(await ledger.spend(allowance, { keepFree: 9, hold: 'a' })).toMatchObject({ granted: true, held: 1 });
      await ledger.release(allowance.key, 'b');
      expect(await ledger.hold(allowance, 'd', { keepFree: 0, ttlMs: 20 })).toMatchObject({ granted: true, held: 1 });
      await expect.poll(() => ledger.spend(allowance, any)).toMatchObject({ granted: true, free: 0, held: 0 });
    });

    it('refuses all but a renewal while blocked, and never shortens a block', async () => {
      const { ledger } = await (await createSite()).open();
      await ledger.block(allowance.key, 20);
      await expect.poll(() => ledger.hold(allowance, 'a', holding)).toMatchObject({ granted: true });
      await ledger.block(allowance.key, 60 * MINUTE_MS);
      await ledger.block(allowance.key, 1);
      const refused = await ledger.spend(allowance, { ...any, hold: 'a' });
      expect(refused).toMatchObject({ granted: false, free: 0, held: 1 });
      expect(Math.round(refused.retryInMs / MINUTE_MS)).toBe(60);
      expect(await ledger.hold(allowance, 'b', holding)).toMatchObject({ granted: false });
      expect(await ledger.hold(allowance, 'a', holding)).toMatchObject({ granted: true, free: 0 });
    });

    it('lets a burst through and spaces the rest', async () => {
      const { ledger } = await (await createSite()).open();
      const waits = await Promise.all([1, 2, 3, 4].map(() => ledger.pace('channel', MINUTE_MS, 2)));
      expect(waits.slice(0, 2)).toEqual([0, 0]);
      expect(waits.slice(2).map((waitMs) => Math.round(waitMs / MINUTE_MS))).toEqual([1, 2]);
    });
  });
}
