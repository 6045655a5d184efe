import { ANYBODY } from '../../access/two-editors.js';
import type { App } from '../../studio/app.js';
import type { Outline } from '../../studio/compare/states.js';
import { addressOf } from '../../studio/ledger/attribution.js';
import { creditFor } from '../../studio/ledger/credit.js';
import { hasRead, type Ledger } from '../../studio/ledger/ledger.js';
import { isPending, makersOf, type Row } from '../../studio/ledger/row.js';
import type { Authorship, Comparison, Maker, Saved } from './spec.js';
import { editsBetween, leaves, type Timeline } from './timeline.js';

// Who made each change in a release. The diff says what changed, and the ledger is only asked whose that is.

const MOST_MAKERS = 6;

/** The Slack id behind a Google account. Not the bot's own account, which anybody's request writes under. */
async function personBehind(app: App, ledger: Ledger, author: string): Promise<string> {
  const address = addressOf(author);
  if (!address || (app.principal === 'shared' && ledger.identities.includes(address))) return ANYBODY;
  const listed = Object.entries(app.settings.accounts).filter(([, email]) => email.toLowerCase() === address);
  const users = new Set([...listed.map(([id]) => id), ...[await app.google.people.byEmail(address)].filter(Boolean)]);
  const [user, another] = users;
  return user && !another ? user : ANYBODY;
}

async function authorsOf(app: App, ledger: Ledger, row: Row): Promise<string[]> {
  const { source, author, sequence } = row;
  const askers = makersOf(row).map(({ asker }) => asker.id);
  switch (source.kind) {
    case 'turn':
      return askers;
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
      // The ledger has forgotten it, so its account may have sent somebody else's words.
      return [sequence <= ledger.wholeAfter ? ANYBODY : await personBehind(app, ledger, author)];
  }
}

function distinct(makers: Maker[]): Maker[] {
  return [...new Map(makers.map((each) => [JSON.stringify(each), each])).values()];
}

/** A change that no approval covers, or that is not known to be from Slack. */
export function isMarked(maker: Maker): boolean {
  return maker === 'unknown' || (maker.kind === 'turn' ? !maker.asker.approver : maker.kind !== 'undo');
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

/** Without a timeline, every change is by nobody known. */
export async function attribute(
  app: App,
  timeline: Timeline | undefined,
  version: Saved & { outline: Outline },
  { live, paths, changes }: Comparison,
): Promise<Attribution> {
  const edits = timeline ? editsBetween(timeline, live, version) : new Map<string, Row[]>();
  const isWhole = !!timeline && timeline.from <= live.equalAt;
  const isExplained = (path: string): boolean => {
    const last = edits.get(path)?.at(-1);
    return !!last && leaves(last, path, version.outline);
  };
  const authors = new Set<string>();
  const credits = new Map<Row, Maker>();
  for (const row of new Set(paths.flatMap((path) => edits.get(path) ?? []))) {
    if (!timeline) break;
    for (const author of await authorsOf(app, timeline.ledger, row)) authors.add(author);
    credits.set(row, await creditFor(app, timeline.ledger, { lane: '' }, row));
  }
  const all = new Map<string, Maker[]>();
  for (const path of paths) {
    const known = (edits.get(path) ?? []).flatMap((row) => credits.get(row) ?? []);
    const isUnknown = !isWhole || !isExplained(path);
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
