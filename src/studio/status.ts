import { z } from 'zod';
import { RecordKind } from '../runtime/records.js';
import { OWNER_KIND, type App } from './app.js';

/** The little that every turn needs to know of its app. Only the app's owner writes it. */
export const statusSchema = z.object({
  /** An Undo waits or runs, so no turn may begin. This names who asked for it. */
  closedBy: z.string().optional(),
  /** How many Undos have been sent and have ended. */
  undos: z.number().default(0),
  /** The ledger's newest entry. */
  cursor: z.number().optional(),
});
export type Status = z.output<typeof statusSchema>;

export const STATUSES = new RecordKind('app-status', statusSchema).whenDamaged({
  // An Undo may be running, so turns wait the moment that it takes the owner to write the status anew.
  reads: () => ({ closedBy: 'somebody', undos: 0 }),
  writer: (id) => ({ kind: OWNER_KIND, channel: '', id }),
  news: false,
});

export async function readStatus({ lane, store, name }: App): Promise<Status> {
  return (await lane.persist(() => STATUSES.get(store.records, name))) ?? { undos: 0 };
}
