import { z } from 'zod';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import type { Loss } from '../../runtime/lane.js';
import { unwrap } from '../../runtime/migrations/index.js';
import { BoardKind } from '../../runtime/records.js';
import { listWork } from '../ledger/boards.js';
import { lostWrite } from '../news.js';
import { orderSchema } from './entries.js';
import { planLook } from './look.js';
import type { Owner } from './owner.js';

const MOST_THREADS = 1_000;

/** By app: the threads that wait to hear how a confirmed write went. */
export const AWAITING_WRITES = new BoardKind(
  'awaiting-writes',
  z.object({ writes: z.array(lostWrite.omit({ kind: true })) }),
  SESSION_LIFE_MS,
  { news: false },
);

/** The ids of the orders in the owner's inbox. */
async function ordersOnTheirWay(owner: Owner): Promise<string[]> {
  const entries = await owner.persist(() => owner.services.store.inbox.list(owner.name));
  return entries.flatMap(({ value }) => orderSchema.safeParse(unwrap(value).value).data?.id ?? []);
}

/** A thread that waited for a write which the owner does not know would wait for good, and take no turn. */
async function releaseThreads(owner: Owner, ordered: string[]): Promise<void> {
  const threads = await owner.persist(() => AWAITING_WRITES.read(owner.services.store, owner.id, MOST_THREADS));
  const known = [...ordered, ...owner.record.jobs.map(({ id }) => id)];
  for (const { lane, writes } of threads)
    for (const write of writes.filter(({ id }) => !known.includes(id)))
      owner.post(lostWrite, lane, { kind: 'write-lost', ...write });
}

/** The boards say which work still lacks its receipt, so the ledger begins again from there. */
export async function recoverOwner(owner: Owner, loss: Loss): Promise<void> {
  const { record, services, id: name } = owner;
  const ordered = await ordersOnTheirWay(owner);
  // A crash can leave an order in the inbox after it was sent, and only the record knew.
  if (loss === 'record') record.sent = ordered;
  record.published = undefined;
  await releaseThreads(owner, ordered);
  const works = await listWork({ lane: owner, store: services.store, name }, 'writing');
  for (const { principal, mark, startedAt: since, point } of works)
    planLook(owner, { kind: 'look', principal, mark, since, identity: point?.identity });
  if (loss !== 'record') return;
  await owner.tellEditors(
    (app) =>
      `⚠️ The bot’s account of the changes to ${app} was damaged, and has been set aside. New changes get their receipts as usual. Earlier ones may no longer name who asked for them, and an Undo or Roll back that was under way is in doubt. The app itself is untouched.`,
  );
}
