import { z } from 'zod';
import { lastSegment } from '../../google/names.js';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import { BoardKind, putListing } from '../../runtime/records.js';
import type { App } from '../app.js';
import { amendInventory } from '../versions/inventory.js';
import type { Point } from '../versions/point.js';
import type { Owner } from './owner.js';

/** The receipts whose Undo needs a version, by the app and the version's id. */
const USERS = new BoardKind(
  'version-receipts',
  z.object({ thread: z.string(), receiptId: z.string(), at: z.number().default(0) }),
  2 * SESSION_LIFE_MS,
);
const MOST_USERS = 1_000;
const MOST_REMEMBERED = 50;

export function noteUser({ lane, store, name }: App, point: Point, thread: string, receiptId: string): Promise<void> {
  const listing = USERS.listing(`${name}:${lastSegment(point.version)}`, { thread, receiptId, at: Date.now() });
  return lane.persist(() => putListing(store, receiptId, listing));
}

/** When the version last became the Undo of a receipt, or 0. */
export async function lastUseOf({ lane, store, name }: App, id: string): Promise<number> {
  const users = await lane.persist(() => USERS.read(store, `${name}:${id}`, MOST_USERS));
  return Math.max(0, ...users.map(({ at }) => at));
}

/** Stops counting deleted versions, and has their receipts say so, whoever deleted them. */
export async function noteGone(owner: Owner, app: App, ids: string[]): Promise<void> {
  const { store, name } = app;
  const { versions } = owner.record;
  for (const id of ids.filter((each) => !versions.gone.includes(each))) {
    const users = await owner.persist(() => USERS.read(store, `${name}:${id}`, MOST_USERS));
    for (const { thread, receiptId } of users) owner.tell(thread, { kind: 'version-gone', receiptId });
    versions.gone = [...versions.gone, id].slice(-MOST_REMEMBERED);
  }
  if (ids.length > 0) await amendInventory(app, (listed) => listed.filter(({ id }) => !ids.includes(id)));
}
