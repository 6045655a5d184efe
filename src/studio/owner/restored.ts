import { dropUnfinished, type Missed } from '../../runtime/catch-up.js';
import { unwrap } from '../../runtime/migrations/index.js';
import { journalOf } from '../journal/entry.js';
import { listWork, removeWork } from '../ledger/boards.js';
import { makersOf } from '../ledger/row.js';
import { lostWrite } from '../news.js';
import { orderSchema } from './entries.js';
import type { Owner } from './owner.js';
import { recoverOwner } from './recover.js';

/** Its writes have ended since the backup, and their receipts and alarms have gone out. A thread that still waits is told of the doubt. */
export async function ownerRestored(owner: Owner, { from, entries }: Missed): Promise<void> {
  const { record, services, id: name } = owner;
  const notes = record.outbox.filter((letter) => 'lane' in letter && letter.lane === journalOf(services.mail, name));
  await dropUnfinished(owner, {
    entries: entries.filter(({ value }) => orderSchema.safeParse(unwrap(value).value).success),
  });
  record.outbox.push(...notes);
  // A thread that was stored in an earlier format is not yet listed as waiting.
  const orders = entries.flatMap(({ value }) => orderSchema.safeParse(unwrap(value).value).data ?? []);
  for (const { id, write, where } of [...record.jobs, ...orders])
    owner.post(lostWrite, where.lane, { kind: 'write-lost', id, write });
  Object.assign(record, { jobs: [], reports: [], closedBy: undefined });
  record.look.warned = [];
  record.deployments.isUnseen = true;
  for (const write of record.ledger.writes) write.endedAt ??= from;
  for (const maker of record.ledger.rows.flatMap(makersOf)) maker.receipt ??= '';
  for (const work of await listWork({ lane: owner, store: services.store, name }, 'writing'))
    if ((work.endedAt ?? Infinity) <= from) await removeWork(owner.app(work.principal), 'writing', work);
  await recoverOwner(owner, 'published');
}
