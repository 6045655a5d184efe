import { lastSegment } from '../../google/names.js';
import { callsFor, couldMake, isEditingTool, namesAnother } from './claims.js';
import { isPending, makersOf, type Row } from './row.js';
import { offMs, spanOf } from './span.js';
import type { Work } from './work.js';

// A card covers one call of its tool, and usually says nothing else. Arc may go on to make more calls with no card.

/** `unclear`: the approved call may have made the change, but so may another. */
export type Approval = 'approved' | 'unclear' | 'none';

/** The ledger's latest rows, and all work that runs or has lately ended. */
interface Around {
  rows: Row[];
  works: Work[];
}

type Card = NonNullable<Work['card']>;

function isTarget({ targets }: Card, { path }: Row): boolean {
  return targets.some((target) => target === path || target === lastSegment(path));
}

/** The rows that are the work's or may yet be, with `row` among them. Oldest first. */
function rowsOf(work: Work, row: Row, { rows, works }: Around): Row[] {
  const isNear = (each: Row, to: Work, slackMs: number): boolean =>
    each.sequence > (to.mark ?? 0) && offMs(each, spanOf(to)) <= slackMs;
  const isAnothers = (each: Row): boolean =>
    works.some((other) => other.id !== work.id && other.named.includes(each.path) && isNear(each, other, 0));
  const mayBeOwn = (each: Row): boolean =>
    isPending(each)
      ? each.author === row.author && isNear(each, work, offMs(row, spanOf(work))) && !isAnothers(each)
      : makersOf(each).some(({ id }) => id === work.id);
  const others = rows.filter((each) => each.sequence !== row.sequence && mayBeOwn(each));
  return [...others, row].toSorted((a, b) => a.sequence - b.sequence);
}

/** One call of a tool such as running code may change any number of resources. */
function ofAnyEffect(work: Work, card: Card, row: Row, own: Row[]): Approval {
  if (isTarget(card, row)) return 'approved';
  if (callsFor(work, row) > 0) return 'none';
  if (work.calls.some((tool, index) => index > 0 || tool !== card.tool)) return 'unclear';
  const wasSeen = work.calls.length === 1 && !work.isUnseen;
  return wasSeen || work.isBackground || own.length === 1 ? 'approved' : 'unclear';
}

/** One call of a tool such as update_agent makes one change. `fitting` are those that it could have made. */
function ofOneChange(work: Work, card: Card, row: Row, fitting: Row[]): Approval {
  const isNamed = ({ path }: Row): boolean => work.named.includes(path);
  if (work.isBackground || (!work.isUnseen && !isNamed(row) && namesAnother(work.named, row))) return 'none';
  const rivals = fitting.filter((each) =>
    isTarget(card, row) ? each.path === row.path : work.isUnseen || !isNamed(row) || isNamed(each),
  );
  const hasUsedCard = ({ source }: Row): boolean => source.kind === 'turn' && source.makers[0].isApproved;
  if (rivals.some(hasUsedCard)) return 'none';
  const calls = callsFor(work, row);
  // If Arc was seen to call only other tools, one of those may have made it.
  const isOnlyCall = calls === 1 || work.calls.length === 0;
  if (rivals.length === 1 && (isOnlyCall || isTarget(card, row))) return 'approved';

  const named = card.call?.named;
  if (!named) return 'unclear';
  const byName = rivals.filter(({ path }) => named.includes(path));
  // The approved call was over before the next began. So if every call has its entry, the first is its own.
  const isComplete = (isTarget(card, row) ? fitting : rivals).length === calls;
  const [covered] = byName.length === 1 ? byName : isComplete ? rivals : [];
  if (covered) return covered === row ? 'approved' : 'none';
  return byName.length === 0 && namesAnother(named, row) ? 'none' : 'unclear';
}

/** Whether the work's card covers this change, if the work made it. */
export function approvalOf(work: Work, row: Row, around: Around): Approval {
  const { card } = work;
  if (!card) return 'none';
  const { tool = '', targets, call } = card;
  // What is still to be created has no name that a card could give.
  if (targets.length > 0 && !isTarget(card, row) && row.action !== 'Create') return 'none';
  // Code that fails may have changed something first.
  if (!isEditingTool(tool)) return ofAnyEffect(work, card, row, rowsOf(work, row, around));
  if (call?.hasFailed || !couldMake(tool, row)) return 'none';
  const fitting = rowsOf(work, row, around).filter((each) => couldMake(tool, each));
  return ofOneChange(work, card, row, fitting);
}
