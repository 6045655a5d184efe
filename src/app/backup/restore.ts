import { SetupError } from '../../process/setup-error.js';
import { markRestore, RESTORES, type BlindSpot } from '../../runtime/restores.js';
import type { Row } from '../../store/contents.js';
import { fillStore, type StorePlace } from '../../store/open.js';
import { createRecords } from '../../store/records.js';
import { FORMAT_VERSION } from '../../store/store.js';
import { readHeader, readRows } from './file.js';

/** Reads the whole file, which proves it whole, and resolves to the mark that the restored store gets. */
async function markFor(file: string, spot: BlindSpot | undefined): Promise<Row> {
  const key = RESTORES.key('');
  const entries: Record<string, string[]> = {};
  let text: string | undefined;
  for await (const batch of readRows(file))
    for (const row of batch) {
      if (row[0] === 'record' && row[1] === key) text = row[2];
      // A wake-up repeats nothing.
      if (row[0] === 'entry' && (row[4] ?? 0) <= (spot?.until ?? 0) && !row[2].startsWith('wake:'))
        (entries[row[1]] ??= []).push(row[2]);
    }
  const records = createRecords({
    get: async () => text,
    set: async (_, value) => void (text = value),
    delete: async () => false,
  });
  await markRestore(records, spot, entries);
  return ['record', key, text ?? '', null];
}

/** Fills an empty store from `file`. `isMove`: the bot has not run since the backup. Resolves to sentences for the operator. */
export async function restore(place: StorePlace, file: string, isMove = false): Promise<string> {
  const { format, takenAt, wasInUse } = await readHeader(file);
  if (format > FORMAT_VERSION)
    throw new SetupError(
      `${file} holds data in format ${format}, and this version of arc-slack reads format ${FORMAT_VERSION}. Upgrade arc-slack.`,
    );
  if (isMove && wasInUse)
    throw new SetupError(
      `The bot had not been stopped when ${file} was taken. Stop it and back up again, or leave out --moved. If it had crashed or been killed, start it and stop it first.`,
    );
  // The backup may be from a machine whose clock is ahead.
  const mark = await markFor(file, isMove ? undefined : { from: takenAt, until: Math.max(takenAt, Date.now()) });
  async function* rows(): AsyncGenerator<Row[]> {
    yield* readRows(file);
    yield [mark];
  }
  const filled = await fillStore(place, { format, rows: rows() });
  const next = isMove
    ? 'Start the bot: it goes on where it stopped.'
    : 'Start the bot. It sends nothing that was waiting then, and asks the editors to check their freezes.';
  return `Restored the backup of ${new Date(takenAt).toISOString().slice(0, 19).replace('T', ' ')} UTC into ${filled}.\n${next}`;
}
