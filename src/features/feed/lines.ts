import { lastSegment } from '../../google/names.js';
import type { App } from '../../studio/app.js';
import { mayHaveMoved } from '../../studio/ledger/change.js';
import { creditFor, type Onlooker } from '../../studio/ledger/credit.js';
import type { Ledger } from '../../studio/ledger/ledger.js';
import type { Row } from '../../studio/ledger/row.js';
import { labelsOfMoves } from '../../studio/versions/labels.js';
import { namedMove } from '../../studio/wording.js';
import type { Line } from './news.js';

/** A onlooker who is in no thread, so that only public threads are linked. */
export const EVERYBODY: Onlooker = { lane: '' };

export async function linesOf(app: App, ledger: Ledger, rows: Row[], onlooker = EVERYBODY): Promise<Line[]> {
  const labels = await labelsOfMoves(app, rows);
  return Promise.all(
    rows.map(async (row) => {
      const { sequence, at, action, type, name, locked, dependents, move } = row;
      return {
        sequence,
        at,
        action,
        type,
        name,
        locked,
        dependents: dependents.slice(0, 20),
        credit: await creditFor(app, ledger, onlooker, row),
        ...namedMove(row, labels),
        deployment: mayHaveMoved(row) ? { id: lastSegment(row.path), versions: move } : undefined,
      };
    }),
  );
}
