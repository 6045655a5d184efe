import type { Lane } from '../../../runtime/lane.js';
import { watchEntry, WATCHERS } from '../mail.js';

const MOST_WATCHES = 1_000;

/** Each watch still knows its setter, and joins again. */
export async function recoverReader(reader: Lane): Promise<void> {
  const { store, mail } = reader.services;
  const watches = await reader.persist(() => WATCHERS.read(store, reader.id, MOST_WATCHES));
  for (const { lane } of watches)
    await reader.persist(() => mail.send(watchEntry, lane, crypto.randomUUID(), { kind: 'rejoin' }));
  // A watch from an earlier release is on that board only after its next digest.
  if (watches.length === 0)
    await reader.tellEditors(
      (app) =>
        `⚠️ The bot’s record of which channels follow ${app} was damaged. Type /arc watch again in each of them.`,
    );
}
