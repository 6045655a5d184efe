import { readRestores } from '../../runtime/restores.js';
import type { App } from '../app.js';
import { isPending, type Row } from './row.js';

/**
 * Decides, as unknown, the changes of which a restored store cannot say who asked for them or who approved. A row from
 * before the backup that was still undecided is among them, since it has been reported since. Resolves to those rows.
 */
export async function decideUnseen({ lane, store, google }: App, rows: Row[]): Promise<Row[]> {
  const { blindSpots } = await lane.persist(() => readRestores(store));
  const unseen = rows.filter((row) => {
    const at = row.at - google.clock.offsetMs;
    return blindSpots.some(
      ({ from, until }) => at <= until && (isPending(row) || (row.source.kind === 'unrecorded' && at >= from)),
    );
  });
  for (const row of unseen) row.source = { kind: 'unrecorded', isInBlindSpot: true };
  return unseen;
}
