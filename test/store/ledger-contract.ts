import { describe, expect, it } from 'vitest';
import type { Site } from './site.js';

const MINUTE_MS = 60_000;

/** What the rate budget relies on from either engine. */
export function ledgerContract(createSite: () => Promise<Site>): void {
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

    it('books no place for a caller that will not wait for it', async () => {
      const { ledger } = await (await createSite()).open();
      const waits = await Promise.all(
        [0, 0, 0, undefined].map((mostMs) => ledger.pace('channel', MINUTE_MS, 1, mostMs)),
      );
      expect(waits.map((waitMs) => Math.round(waitMs / MINUTE_MS))).toEqual([0, 1, 1, 1]);
    });
  });
}
