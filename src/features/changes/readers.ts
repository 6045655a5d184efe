import type { LaneContext } from '../../runtime/context.js';
import { servicesOf, type App } from './app.js';
import { listWork } from './ledger/boards.js';
import type { Work } from './ledger/work.js';
import { ownerEntry } from './owner/entries.js';

// What other features need in order to be views of the ledger.

export { reach, type App } from './app.js';
export { changeSchema, isDeployment } from './ledger/change.js';
export { markOf, readDiff } from './ledger/changelog.js';
export { creditFor, creditSchema, personFor, personSchema, type Credit, type Reader } from './ledger/credit.js';
export { changesSince, withBestGuesses } from './ledger/history.js';
export { readLedger, rowsBetween, type Ledger } from './ledger/ledger.js';
export { discardedBy, undosAmong } from './ledger/reversal.js';
export { lacksApproval, type Row } from './ledger/row.js';
export { versionLabels } from './owner/receipts.js';
export {
  creditIn,
  dependentsSentence,
  diffFence,
  listOf,
  MARKDOWN,
  MRKDWN,
  personIn,
  titleOf,
  type Ink,
} from './wording.js';

/** Has the app's owner bring the ledger up to date, from the entry `mark` on. Its `lastLook` then changes. */
export function askToLook({ lane, mail, owner, principal }: App, mark: number): Promise<void> {
  const id = crypto.randomUUID();
  return lane.persist(() => mail.send(ownerEntry, owner, id, { kind: 'look', principal, mark }));
}

/** The turns that have been sent to Arc, or are about to be. */
export function runningTurns(lane: LaneContext, app: string): Promise<Pick<Work, 'where' | 'reference'>[]> {
  return listWork({ lane, store: servicesOf(lane).store, name: app }, 'running');
}
