import type { App } from '../app.js';
import { isPreview } from '../deployments/exposed.js';
import { isDeployment, mayChangeServing } from '../ledger/change.js';
import { withBestGuesses } from '../ledger/history.js';
import { isPending, makersOf, type Row } from '../ledger/row.js';
import { alarmNews } from '../news.js';
import { labelsOfMoves } from '../versions/labels.js';
import { versionTitle } from '../wording.js';
import type { Owner } from './owner.js';

const MOST_REMEMBERED = 200;

/** No card lets Arc move a production deployment. If a turn has all the same, this does not wait for the turn to end. */
export async function raiseAlarms(owner: Owner, app: App): Promise<void> {
  const { record, services } = owner;
  const { ledger } = record;
  const rules = services.policy.app(app.name);
  const reachesCallers = (row: Row): boolean =>
    isDeployment(row) && mayChangeServing(row) && !isPreview(rules, row.path);
  const isOpen = (row: Row): boolean => isPending(row) || makersOf(row).some(({ receipt }) => receipt === undefined);
  const rows = ledger.rows.filter(
    (row) => reachesCallers(row) && isOpen(row) && !record.alarmed.includes(row.sequence),
  );
  if (rows.length === 0 || !rules.production) return;
  const due = (await withBestGuesses(app, ledger, rows)).filter(
    (row, index) => row.source.kind === 'turn' || rows[index]?.source.kind === 'uncertain',
  );
  const labels = await labelsOfMoves(app, due);
  for (const row of due) {
    const { sequence, path, action, name, move, source } = row;
    const [maker] = makersOf(row);
    if (!maker) continue;
    record.alarmed = [...record.alarmed, sequence].slice(-MOST_REMEMBERED);
    owner.post(alarmNews, maker.where.lane, {
      kind: 'alarm',
      path,
      action,
      name,
      asker: maker.asker,
      isSure: source.kind === 'turn',
      move: typeof move === 'object' ? { ...move, title: versionTitle(move.to, labels) } : undefined,
      principal: app.principal,
    });
  }
}
