import { z } from 'zod';
import type { AuditRecord } from '../access/audit.js';
import type { Chore, LaneContext } from './context.js';
import type { Services } from './services.js';

const anyEntry = z.looseObject({});

/** Something to pass on once the record that calls for it is stored: an entry for another lane, or an audit record. */
export const letterSchema = z.union([
  z.object({ id: z.string(), lane: z.string(), entry: anyEntry, about: z.string().optional() }),
  z.object({ audit: z.custom<AuditRecord>((value) => typeof value === 'object') }),
]);
export type Letter = z.output<typeof letterSchema>;

interface Sender extends Pick<LaneContext, 'save' | 'persist' | 'audit'> {
  record: { outbox: Letter[] };
  services: Pick<Services, 'mail'>;
}

export function addLetter({ record }: Sender, letter: Letter): void {
  const about = 'about' in letter ? letter.about : undefined;
  record.outbox = [...record.outbox.filter((each) => !about || !('about' in each) || each.about !== about), letter];
}

async function sendLetters(lane: Sender): Promise<void> {
  const { record, services } = lane;
  const letters = record.outbox;
  await lane.save();
  for (const letter of letters) {
    if ('audit' in letter) lane.audit(letter.audit);
    else await lane.persist(() => services.mail.send(anyEntry, letter.lane, letter.id, letter.entry));
  }
  const sent = new Set(letters);
  record.outbox = record.outbox.filter((letter) => !sent.has(letter));
}

/** Letters leave in order. After a crash one may leave again, and its id then makes it count once. */
export function outboxChores(lane: Sender): Chore[] {
  return lane.record.outbox.length > 0 ? [{ key: 'outbox', run: () => sendLetters(lane) }] : [];
}
