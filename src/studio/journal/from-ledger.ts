import type { Actor } from '../../access/policy.js';
import { isOwnAccount } from '../ledger/credit.js';
import { googleNumber, type Ledger } from '../ledger/ledger.js';
import type { OwnWrite, Undo } from '../ledger/own-writes.js';
import { makersOf, type Row } from '../ledger/row.js';
import { spanOf } from '../ledger/span.js';
import type { JournalEntry } from './entry.js';

// What the ledger knows, as the journal keeps it.

type Origin = NonNullable<JournalEntry['change']>['origin'];

/** Google's numbers begin anew when an app is made again, so the time is part of it. */
export function changeId(number: number, at: number): string {
  return `change:${number}:${at}`;
}

function originOf({ source, author }: Row, ledger: Ledger, isShared: boolean): Origin {
  if (source.kind === 'pending') return 'unrecorded';
  return source.kind === 'elsewhere' && isShared && isOwnAccount(ledger, author) ? 'bot' : source.kind;
}

function whatOf({ action, locked }: Row): string {
  if (locked !== undefined) return locked ? 'locked' : 'unlocked';
  return action.toLowerCase().replace(/e$/, 'ed');
}

function once(people: Actor[]): Actor[] {
  return [...new Map(people.map((person) => [person.id, person])).values()];
}

function peopleOf(row: Row, write: OwnWrite | undefined): Partial<JournalEntry> {
  const { source } = row;
  if (source.kind === 'freeze') return { by: source.by };
  if (write?.kind === 'undo') return { by: write.by, where: write.where };
  if (write) return { by: write.by, where: write.where, asker: write.asker, approvers: write.approvers };
  const makers = makersOf(row);
  const approvers = once(
    makers.flatMap((each) => (each.isApproved || each.mayBeApproved ? (each.approver ?? []) : [])),
  );
  return source.kind === 'turn'
    ? { asker: source.makers[0].asker, where: source.makers[0].where, approvers }
    : { approvers };
}

/** `isShared`: all calls use the bot's own Google account. */
export function entryOfRow(row: Row, ledger: Ledger, isShared: boolean): JournalEntry {
  const { source, at, path, name, move } = row;
  const number = googleNumber(ledger, row.sequence);
  const write = 'id' in source ? ledger.writes.find(({ id }) => id === source.id) : undefined;
  const edit = write?.kind === 'write' ? write : undefined;
  const { from, to } = typeof move === 'object' ? move : (edit ?? {});
  const { where, ...people } = peopleOf(row, write);
  const makers = makersOf(row);
  const isUnsure = source.kind === 'uncertain' || makers.some((each) => each.mayBeApproved);
  return {
    id: changeId(number, at),
    at,
    kind: 'change',
    what: whatOf(row),
    ...people,
    where: where && { channel: where.channel, root: where.root, pressedIn: edit?.asker ? undefined : write?.pressedIn },
    resource: { path, name },
    version: to === undefined ? undefined : { id: to },
    previous: from === undefined ? undefined : { id: from },
    reason: edit?.reason,
    change: {
      number,
      account: row.author,
      type: row.type,
      origin: originOf(row, ledger, isShared),
      write: source.kind === 'write' ? { id: source.id, title: edit?.title } : undefined,
      candidates: source.kind === 'uncertain' ? once(makers.map(({ asker }) => asker)) : undefined,
      isApprovalInDoubt: isUnsure || undefined,
      isSplit: move === 'split' || undefined,
      dependents: row.dependents.length > 0 ? row.dependents.map((each) => each.path) : undefined,
    },
  };
}

/** A restore may leave nothing in the changelog, so each Undo has an entry of its own. */
export function entriesOfUndos(undos: Undo[]): JournalEntry[] {
  return undos
    .filter(({ endedAt }) => endedAt !== undefined)
    .map((undo) => ({
      id: undo.id,
      at: Math.round(spanOf(undo).from),
      kind: 'undo',
      what: !undo.tookEffect ? 'unconfirmed' : undo.differing.length > 0 ? 'partly_restored' : 'restored',
      by: undo.by,
      version: { id: undo.point.version },
      where: { channel: undo.where.channel, root: undo.where.root, pressedIn: undo.pressedIn },
    }));
}
