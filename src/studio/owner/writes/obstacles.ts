import type { App } from '../../app.js';
import { listWork } from '../../ledger/boards.js';
import { expectsMore } from '../../ledger/claims.js';
import { personFor } from '../../ledger/credit.js';
import { rowsByMaker } from '../../ledger/row.js';
import type { Obstacle } from '../../write-state.js';
import { catchUp } from '../look.js';
import type { Owner } from '../owner.js';
import type { Job } from '../record.js';

// A restore replaces the whole draft, so it needs the app to itself.

const MOST_NAMED = 3;

async function runningObstacle(app: App, { where }: Job): Promise<Obstacle | undefined> {
  const turns = await listWork(app, 'running', MOST_NAMED + 1);
  const askers = await Promise.all(
    turns.slice(0, MOST_NAMED).map((turn) => personFor(app, where, turn.asker, turn.where)),
  );
  return turns.length > 0 ? { kind: 'turns', askers, hasMore: turns.length > MOST_NAMED } : undefined;
}

/** A turn has only just made a change that the changelog does not show yet, so no preview can have listed it. */
async function missingEntries(owner: Owner, app: App): Promise<Obstacle | undefined> {
  const works = await listWork(app, 'writing');
  const given = rowsByMaker(owner.record.ledger.rows);
  const isAwaited = works.some(
    (work) =>
      Math.abs(Date.now() - (work.endedAt ?? 0)) < app.timing.lateLookMs && expectsMore(work, given.get(work.id) ?? []),
  );
  return isAwaited ? { kind: 'changelog' } : undefined;
}

/** What keeps a restore from leaving now. Without one, the ledger is up to date. */
export async function obstacleTo(owner: Owner, app: App, job: Job): Promise<Obstacle | undefined> {
  // A turn puts itself on the board before it reads the status, so it either sees this restore or is seen by it.
  await owner.publishStatus();
  const running = await runningObstacle(app, job);
  if (running) return running;
  await catchUp(owner, app);
  return missingEntries(owner, app);
}
