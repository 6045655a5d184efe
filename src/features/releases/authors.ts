import { ANYBODY } from '../../access/two-editors.js';
import type { App } from '../../studio/app.js';
import type { Outline } from '../../studio/compare/states.js';
import { isServiceAccount } from '../../studio/ledger/attribution.js';
import { creditFor, isOwnAccount, userOf } from '../../studio/ledger/credit.js';
import { hasRead, type Ledger } from '../../studio/ledger/ledger.js';
import { isPending, makersOf, type Row } from '../../studio/ledger/row.js';
import type { Authorship, Comparison, Maker, Saved } from './spec.js';
import { editsBetween, isUnbroken, leaves, type Timeline } from './timeline.js';

// Who made each change in a release. The diff says what changed, and the ledger is only asked whose that is.

const MOST_MAKERS = 6;

/** Not the bot's own account, which anybody's request writes under. */
async function personBehind(app: App, ledger: Ledger, author: string): Promise<string> {
  const isBot = app.principal === 'shared' && isOwnAccount(ledger, author);
  return (!isBot && (await userOf(app, author))) || ANYBODY;
}

function speakersOf(row: Row): string[] {
  return makersOf(row).flatMap(({ speakers = [] }) => speakers);
}

/** The ledger has forgotten it, so its account may have sent somebody else's words. */
function isForgotten({ wholeAfter }: Ledger, { sequence, source }: Row): boolean {
  return sequence <= wholeAfter || (source.kind === 'unrecorded' && !!source.isInBlindSpot);
}

/** What a person's own account did before the bot's time was not done through the bot. */
function asMade(ledger: Ledger, row: Row): Row {
  const isByHand = row.source.kind === 'unrecorded' && !isForgotten(ledger, row) && !isServiceAccount(row.author);
  return isByHand ? { ...row, source: { kind: 'elsewhere' } } : row;
}

async function makersFor(app: App, ledger: Ledger, row: Row): Promise<Maker[]> {
  const speakers = [...new Set(speakersOf(row))].map(async (id): Promise<Maker> => {
    const person = id === ANYBODY ? undefined : await app.directory.person(id).catch(() => undefined);
    return { kind: 'words', name: person?.name ?? 'somebody unknown' };
  });
  return Promise.all([creditFor(app, ledger, { lane: '' }, asMade(ledger, row)), ...speakers]);
}

async function authorsOf(app: App, ledger: Ledger, row: Row): Promise<string[]> {
  const { source, author } = row;
  const askers = [...makersOf(row).map(({ asker }) => asker.id), ...speakersOf(row)];
  switch (source.kind) {
    case 'turn': {
      // Whoever began a session may edit in the console during somebody else's turn in it.
      const user = app.principal === 'shared' ? undefined : await userOf(app, author);
      return user && user !== source.makers[0].approver?.id ? [...askers, user] : askers;
    }
    case 'uncertain':
      return source.why === 'turns' ? askers : [...askers, await personBehind(app, ledger, author)];
    case 'undo':
    case 'write':
      return [ledger.writes.find(({ id }) => id === source.id)?.by.id ?? ANYBODY];
    case 'freeze':
    case 'pending':
      return [ANYBODY];
    case 'elsewhere':
    case 'unrecorded':
      return [isForgotten(ledger, row) ? ANYBODY : await personBehind(app, ledger, author)];
  }
}

function distinct(makers: Maker[]): Maker[] {
  // One person's threads read alike, so the last stands for them.
  const keyOf = (maker: Maker): string => JSON.stringify(maker, (key, value: unknown) => (key === 'url' ? '' : value));
  return [...new Map(makers.map((each) => [keyOf(each), each])).values()];
}

/** A change that no approval covers, or that is not known to be from Slack. */
export function isMarked(maker: Maker): boolean {
  return (
    maker === 'unknown' || (maker.kind === 'turn' ? !maker.asker.approver : !['undo', 'words'].includes(maker.kind))
  );
}

/** The marked ones come first, so that none is left out for length. */
function fewOf(makers: Maker[]): Maker[] {
  return distinct(makers)
    .toSorted((a, b) => Number(isMarked(b)) - Number(isMarked(a)))
    .slice(0, MOST_MAKERS);
}

export interface Attribution extends Authorship {
  /** By path, for every change. */
  all: Map<string, Maker[]>;
  /** The changelog has caught up with the version. */
  isExplained: boolean;
}

/** Without a timeline, every change is by nobody known. `before` is the live version's. */
export async function attribute(
  app: App,
  timeline: Timeline | undefined,
  version: Saved & { outline: Outline },
  { live, paths, changes }: Comparison,
  before: Outline | undefined,
): Promise<Attribution> {
  const edits = timeline ? editsBetween(timeline, live, version) : new Map<string, Row[]>();
  const isWhole = !!timeline && timeline.from <= live.equalAt;
  const isExplained = (path: string): boolean => {
    const last = edits.get(path)?.at(-1);
    return !!last && leaves(last, path, version.outline);
  };
  const authors = new Set<string>();
  const credits = new Map<Row, Maker[]>();
  for (const row of new Set(paths.flatMap((path) => edits.get(path) ?? []))) {
    if (!timeline) break;
    for (const author of await authorsOf(app, timeline.ledger, row)) authors.add(author);
    credits.set(row, await makersFor(app, timeline.ledger, row));
  }
  const all = new Map<string, Maker[]>();
  for (const path of paths) {
    const known = (edits.get(path) ?? []).flatMap((row) => credits.get(row) ?? []);
    const isUnknown = !isWhole || !isExplained(path) || !isUnbroken(edits.get(path) ?? [], path, before);
    if (isUnknown) authors.add(ANYBODY);
    all.set(path, fewOf(isUnknown ? [...known, 'unknown'] : known));
  }
  const shown = changes.items.map(({ path }) => path);
  const isCaughtUp =
    !!timeline && [...paths, ...edits.keys()].every((path) => isExplained(path) || (!isWhole && !edits.has(path)));
  const isGuessed = ({ sequence }: Row): boolean =>
    !!timeline &&
    sequence > (timeline.ledger.from ?? Infinity) &&
    (!hasRead(timeline.ledger, sequence) ||
      timeline.ledger.rows.some((row) => row.sequence === sequence && isPending(row)));
  return {
    authors: [...authors],
    makers: Object.fromEntries(shown.map((path) => [path, all.get(path) ?? []])),
    otherMakers: fewOf(paths.flatMap((path) => (shown.includes(path) ? [] : (all.get(path) ?? [])))),
    isSettled: isCaughtUp && ![...credits.keys()].some(isGuessed),
    all,
    isExplained: isCaughtUp,
  };
}
