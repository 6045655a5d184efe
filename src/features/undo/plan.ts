import { findRival } from '../../conversation/ledger/rivals.js';
import type { Thread } from '../../conversation/thread.js';
import { hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { Refused } from '../../runtime/action.js';
import type { App } from '../../studio/app.js';
import { historySince } from '../../studio/ledger/history.js';
import { readLedger } from '../../studio/ledger/ledger.js';
import { extentOf, linesOf, type Line } from '../../studio/ledger/lines.js';
import { isOvertaken, standingSince } from '../../studio/ledger/own-writes.js';
import { readAudience } from '../../studio/deployments/live.js';
import type { Point } from '../../studio/versions/point.js';
import { noUndoSentence } from '../../studio/wording.js';
import { say } from '../../ui/answers.js';
import type { UndoPlan } from './spec.js';
import { TOO_MANY } from './view.js';

/** Any other failure shows when the restore is tried. */
function isGone({ studio, name, lane }: App, point: Point): Promise<boolean> {
  return studio.version(name, lastSegment(point.version), lane.signal).then(
    () => false,
    (error: unknown) => hasStatus(error, 'NOT_FOUND'),
  );
}

/** The point can never be restored again, so whatever offers it should stop. */
export class PointLost extends Refused {
  constructor(readonly kind: 'gone' | 'overtaken') {
    super(say(noUndoSentence({ kind })));
  }
}

/** All that restoring the point would discard. Throws `Refused` if there is nothing to preview. */
export async function planUndo(thread: Thread, app: App, point: Point): Promise<UndoPlan> {
  const ledger = await readLedger(app);
  const [rows, gone, audience, rival] = await Promise.all([
    historySince(app, ledger, point.mark),
    isGone(app, point),
    readAudience(app),
    // The changes of a turn that has ended are in the list.
    findRival(thread, 0),
  ]);
  if (gone || isOvertaken(point, ledger.writes)) throw new PointLost(gone ? 'gone' : 'overtaken');
  if (!rows) throw new Refused(say(TOO_MANY));
  const standing = standingSince(point, rows, ledger.writes);
  const extent = extentOf(standing);
  if (extent.count === 0) throw new Refused(say('There is nothing left to undo: the draft has been restored since.'));
  const lines = (inDraft: boolean): Promise<Line[]> =>
    linesOf(
      app,
      ledger,
      { lane: thread.name },
      standing.filter((row) => row.inDraft === inDraft),
    );
  const [discards, stays] = await Promise.all([lines(true), lines(false)]);
  return { point, discards, stays, ...extent, audience, rival };
}
