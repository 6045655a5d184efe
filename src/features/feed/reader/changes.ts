import { dueBy } from '../../../process/wait.js';
import type { Chore } from '../../../runtime/context.js';
import { restoredAt } from '../../../runtime/restores.js';
import type { App } from '../../../studio/app.js';
import { isDeployment } from '../../../studio/ledger/change.js';
import { confirmerFor } from '../../../studio/ledger/credit.js';
import { withBestGuesses } from '../../../studio/ledger/history.js';
import { hasGapAfter, readLedger, rowsBetween, type Ledger } from '../../../studio/ledger/ledger.js';
import { madeAt } from '../../../studio/ledger/life.js';
import { discardedBy, undosAmong } from '../../../studio/ledger/own-writes.js';
import { lacksApproval, type Row } from '../../../studio/ledger/row.js';
import { spanOf } from '../../../studio/ledger/span.js';
import { askToGlance } from '../../../studio/owner/glance.js';
import { EVERYBODY, linesOf } from '../lines.js';
import { byWeight, newItemId, type Item, type Line, type NewsOf } from '../news.js';
import type { FeedReader } from './feed-reader.js';

// The feed never reads the changelog. It asks the app's owner to, and then reads the owner's ledger from the store.

const MOST_LINES = 100;
const MOST_DISCARDED = 5;
/** In gaps of a burst: after this long, a change gets a message of its own again. */
const LONGEST_BURST = 10;

/** An approved edit has had its reader. A freeze and an Undo have items of their own. */
function isNews(row: Row): boolean {
  const { source } = row;
  switch (source.kind) {
    case 'elsewhere':
    case 'unrecorded':
    case 'write':
      return true;
    case 'turn':
      return lacksApproval(row) || isDeployment(row);
    case 'uncertain':
      return lacksApproval(row) || isDeployment(row) || source.why !== 'turns';
    case 'undo':
    case 'freeze':
    case 'pending':
      return false;
  }
}

function changesIn({ news }: Item): NewsOf<'changes'> | undefined {
  return news.kind === 'changes' ? news : undefined;
}

/** An edit notifies nobody, so only more of the same from the same people lengthens a message. */
function continues(news: NewsOf<'changes'>, lines: Line[], burstMs: number): boolean {
  const times = news.lines.map(({ at }) => at);
  const credits = new Set(news.lines.map(({ credit }) => JSON.stringify(credit)));
  const firstAt = Math.min(...lines.map(({ at }) => at));
  const isSoon = firstAt - Math.max(...times) <= burstMs && firstAt - Math.min(...times) <= LONGEST_BURST * burstMs;
  const hasRoom = news.lines.length + lines.length <= MOST_LINES;
  return isSoon && hasRoom && lines.every((line) => !isDeployment(line) && credits.has(JSON.stringify(line.credit)));
}

function publishLines(reader: FeedReader, app: App, lines: Line[], more: number): void {
  const { open } = reader.record.changes;
  const latest = open.at(-1);
  const burst = latest && changesIn(latest);
  if (burst && continues(burst, lines, app.timing.burstMs)) {
    burst.lines.push(...lines);
    burst.more += more;
    return reader.publish(latest);
  }
  const item: Item = {
    id: newItemId(),
    app: reader.labelOf(app.name, app.principal),
    news: { kind: 'changes', lines, more },
  };
  open.push(item);
  return reader.publish(item);
}

function guessesOf(reader: FeedReader): Line[] {
  return reader.record.changes.open.flatMap((item) => changesIn(item)?.lines.filter(({ isGuess }) => isGuess) ?? []);
}

function correct(reader: FeedReader, decided: Line[]): void {
  const { changes } = reader.record;
  const truth = (line: Line): Line | undefined => decided.find(({ sequence }) => sequence === line.sequence);
  for (const item of changes.open) {
    const news = changesIn(item);
    if (!news?.lines.some(truth)) continue;
    news.lines = news.lines.map((line) => truth(line) ?? line);
    reader.publish(item);
  }
  changes.open = changes.open.filter(
    (item) => item === changes.open.at(-1) || changesIn(item)?.lines.some(({ isGuess }) => isGuess),
  );
}

async function restoresIn(reader: FeedReader, app: App, ledger: Ledger): Promise<[undo: string, item: Item][]> {
  const { since, changes } = reader.record;
  const undos = undosAmong(ledger.writes).filter(
    ({ id, endedAt = 0 }) => endedAt >= since && !changes.toldUndos.includes(id),
  );
  return Promise.all(
    undos.map(async (undo): Promise<[string, Item]> => {
      const rows = await withBestGuesses(app, ledger, await rowsBetween(app, ledger, undo.point.mark));
      const discarded = rows.filter((row) => discardedBy(row, ledger.writes) === undo);
      const news: NewsOf<'restore'> = {
        kind: 'restore',
        by: await confirmerFor(app, EVERYBODY, undo),
        at: spanOf(undo).from,
        isSure: undo.tookEffect && undo.differing.length === 0,
        discarded: await linesOf(app, ledger, discarded.slice(0, MOST_DISCARDED)),
        total: discarded.length,
      };
      return [undo.id, { id: newItemId(), app: reader.labelOf(app.name, app.principal), news }];
    }),
  );
}

/** What has broken the run of entries since the feed's last report. */
function breaksIn({ record: { changes } }: FeedReader, { life, wholeAfter, blockedAt }: Ledger): NewsOf<'break'>[] {
  const reached = Math.max(changes.floor, changes.reached);
  const breaks: NewsOf<'break'>[] = [];
  if (life.base > reached) breaks.push({ kind: 'break', why: 'remade', at: madeAt(life.base) });
  if (wholeAfter > reached)
    breaks.push({ kind: 'break', why: blockedAt === wholeAfter ? 'large' : 'many', at: Date.now() });
  return breaks;
}

function isBehind({ record }: FeedReader, ledger: Ledger): boolean {
  return hasGapAfter(ledger, record.changes.floor) || !!ledger.isUnreviewed;
}

/** Reports what the ledger has that the feed has not. Resolves to whether some row is still unread or undecided. */
async function report(reader: FeedReader, app: App, ledger: Ledger): Promise<boolean> {
  const { changes } = reader.record;
  // A backlog becomes one item, once all of it is read and decided.
  if (isBehind(reader, ledger)) return true;
  const rows = await rowsBetween(app, ledger, changes.floor);
  const told = new Set(changes.told);
  const guessed = new Set(guessesOf(reader).map(({ sequence }) => sequence));
  const decided = rows.filter(({ source }) => source.kind !== 'pending');
  const fresh = decided.filter(({ sequence }) => !told.has(sequence));
  // The ledger decides when a turn ends, and news must not wait for a long one.
  const overdue = rows.filter(
    ({ sequence, source }) =>
      source.kind === 'pending' && !told.has(sequence) && Math.abs(Date.now() - source.seenAt) >= app.timing.feedMs,
  );
  const guesses = (await withBestGuesses(app, ledger, overdue)).filter(isNews);
  // What came before a restore from a backup has been told.
  const toldUntil = (await restoredAt(app.store)) + app.google.clock.offsetMs;
  const news = [...fresh.filter(isNews), ...guesses].filter(({ at }) => at > toldUntil);
  const [lines, corrected, restores] = await Promise.all([
    linesOf(app, ledger, news.toSorted(byWeight).slice(0, MOST_LINES)),
    linesOf(
      app,
      ledger,
      decided.filter(({ sequence }) => guessed.has(sequence)),
    ),
    restoresIn(reader, app, ledger),
  ]);
  for (const line of lines) if (guesses.some(({ sequence }) => sequence === line.sequence)) line.isGuess = true;

  // Nothing waits from here on, so what is reported and what is noted as reported are stored together.
  for (const each of breaksIn(reader, ledger)) {
    const item = { id: newItemId(), app: reader.labelOf(app.name, app.principal), news: each };
    // It ends the burst, so that what comes after it is not added to a message above it.
    changes.open.push(item);
    reader.publish(item);
  }
  changes.reached = ledger.cursor;
  if (lines.length > 0) publishLines(reader, app, lines, news.length - lines.length);
  correct(reader, corrected);
  for (const [, item] of restores) reader.publish(item);
  const undoIds = new Set(ledger.writes.map(({ id }) => id));
  changes.toldUndos = [...changes.toldUndos.filter((id) => undoIds.has(id)), ...restores.map(([id]) => id)];
  const firstPending = rows.find(({ source }) => source.kind === 'pending')?.sequence ?? Infinity;
  changes.floor = Math.max(changes.floor, Math.min(ledger.floor, firstPending - 1));
  changes.told = [...told, ...[...fresh, ...guesses].map(({ sequence }) => sequence)].filter(
    (sequence) => sequence > changes.floor,
  );
  return firstPending < Infinity;
}

async function collect(reader: FeedReader): Promise<void> {
  const { changes } = reader.record;
  const { asked } = changes;
  const app = await reader.app();
  const ledger = await readLedger(app);
  const { lastLook } = ledger;
  const isUndecided = await report(reader, app, ledger);
  if (asked && lastLook?.at !== asked.after) {
    reader.noteRead(
      'changes',
      lastLook?.failure ?? (ledger.gaps.length > 0 || ledger.isUnreviewed ? ledger.stuck : undefined),
    );
    if (!changes.failure && !isBehind(reader, ledger)) changes.caughtUpAt = Date.now();
    if (changes.asked === asked) changes.asked = undefined;
  }
  changes.collectAt = changes.asked || isUndecided ? Date.now() + app.timing.feedMs / 8 : undefined;
}

async function ask(reader: FeedReader): Promise<void> {
  const { changes } = reader.record;
  const app = await reader.app();
  const { lastLook } = await readLedger(app);
  await askToGlance(app, changes.floor);
  changes.asked ??= { after: lastLook?.at };
  changes.collectAt = Date.now() + app.timing.feedMs / 16;
}

/** One chore does both steps, so that they never cross. */
export function changesChore(reader: FeedReader): Chore {
  const { changes } = reader.record;
  const { feedMs } = reader.services.timing;
  const askAt = dueBy(changes.dueAt, feedMs);
  const collectAt = changes.collectAt === undefined ? Infinity : dueBy(changes.collectAt, feedMs);
  async function run(): Promise<void> {
    const collects = collectAt < askAt;
    try {
      await (collects ? collect(reader) : ask(reader));
    } catch (error) {
      reader.noteFailure('changes', error);
      changes.collectAt = undefined;
    }
    if (!collects) changes.dueAt = Date.now() + feedMs;
  }
  return { key: 'changes', dueAt: Math.min(askAt, collectAt), run };
}
