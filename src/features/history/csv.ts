import { setImmediate } from 'node:timers/promises';
import type { Actor } from '../../access/policy.js';
import { DRAFT } from '../../google/studio.js';
import type { App } from '../../studio/app.js';
import type { Account, Line } from '../../studio/journal/account.js';
import type { Hole } from '../../studio/journal/coverage.js';
import { JOURNAL_DAYS } from '../../studio/journal/pages.js';
import { isDeployment } from '../../studio/ledger/change.js';
import { isApprovalsChannel, publicUrl } from '../../studio/ledger/credit.js';
import { utcTime } from '../../ui/blocks.js';
import { csvFile, csvLine, type Cell } from '../../ui/csv.js';

const HEADER = [
  'Time (UTC)',
  'Kind',
  'Event',
  'Resource',
  'Resource path',
  'Version',
  'Version id',
  'Previous version',
  'Previous version id',
  'Done by',
  'Done by id',
  'Asked by',
  'Asked by id',
  'Approved by',
  'Approved by id',
  'Approval',
  'Origin',
  'Google account',
  'Reason',
  'Note',
  'Link',
  'Changelog entry',
] as const;
type Cells = Partial<Record<(typeof HEADER)[number], Cell>>;
const LINES_AT_ONCE = 500;

const ORIGINS: Record<NonNullable<Line['change']>['origin'], string> = {
  turn: 'Slack',
  uncertain: 'perhaps Slack',
  undo: 'Slack (Undo)',
  write: 'Slack',
  freeze: 'Slack (freeze)',
  elsewhere: 'outside Slack',
  bot: 'the bot’s account, but no known thread',
  unrecorded: 'unknown',
};

const HOLES: Record<Hole['why'], string> = {
  expired: `left out, because the bot keeps ${JOURNAL_DAYS} days.`,
  unkept: 'the bot kept no journal. Decisions are missing, and a change may name only its Google account.',
  paused: 'it was not a production app. Decisions are missing, and a change may name only its Google account.',
  damaged: 'part of the journal was damaged. Decisions may be missing, and a change may name only its Google account.',
  restored:
    'the bot was restored from a backup of the start of this time. Decisions are missing, and a change names only its Google account.',
  unread: 'Google’s changelog could not be read this far. Changes that the bot had not recorded are missing.',
  unlisted: 'Google’s changelog does not reach back this far. Changes that the bot had not recorded are missing.',
};

export function holeSentence({ from, until, why }: Hole): string {
  return `${utcTime(from)} to ${utcTime(until)}: ${HOLES[why]}`;
}

function timeOf(at: number): string {
  return `${new Date(at).toISOString().slice(0, 19)}Z`;
}

/** An empty cell would read as "nobody approved", so this column says which of the two it is. */
function approvalOf({ kind, approvers = [], change }: Line): string {
  if (change?.isApprovalInDoubt) return 'uncertain';
  if (approvers.length > 0) return 'approved';
  if (kind === 'decision') return '';
  if (!change) return 'none';
  const isForgotten = change.write && !change.write.title && kind === 'change';
  if (isForgotten || change.origin === 'unrecorded' || change.origin === 'bot') return 'unknown';
  return change.origin === 'elsewhere' ? 'not asked in Slack' : 'none';
}

function noteOf({ note, tool, change, version, what, isSettledLate, percent }: Line): string {
  const isBlind = change && isDeployment(change) && !version && !change.isSplit && what !== 'deleted';
  return [
    note,
    tool && `Card for ${tool}.`,
    isSettledLate && 'The bot did not see it succeed, but Google’s changelog shows it.',
    change?.candidates && 'Any of these people may have asked for it, or none.',
    percent ? `For ${percent}% of callers.` : change?.isSplit && 'With a traffic split.',
    isBlind && 'The changelog shows no move between two versions.',
    change?.dependents && `Also changed ${change.dependents.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function nameOf(version: Line['version']): string {
  if (!version) return '';
  return version.id === DRAFT ? 'the draft' : version.name || 'name unknown';
}

function cellsOf(line: Line): Cells {
  const { change, resource, version, previous, approvers = [] } = line;
  const askers = change?.candidates ?? (line.asker ? [line.asker] : []);
  const title = change?.write?.title;
  return {
    'Time (UTC)': timeOf(line.at),
    Kind: line.kind,
    Event: line.what.replaceAll('_', ' '),
    Resource: resource?.name,
    'Resource path': resource && (resource.path || 'app'),
    Version: nameOf(version),
    'Version id': version?.id,
    'Previous version': nameOf(previous),
    'Previous version id': previous?.id,
    'Done by': line.by?.name,
    'Done by id': line.by?.id,
    'Asked by': askers.map(({ name }) => name).join('; '),
    'Asked by id': askers.map(({ id }) => id).join('; '),
    'Approved by': approvers.map(({ name }) => name).join('; '),
    'Approved by id': approvers.map(({ id }) => id).join('; '),
    Approval: approvalOf(line),
    Origin: title ? `Slack (${title})` : ORIGINS[change?.origin ?? 'turn'],
    'Google account': change && (change.account || 'unknown'),
    Reason: line.reason,
    Note: noteOf(line),
    'Changelog entry': change?.number,
  };
}

/** The Slack person behind each Google account that made a change elsewhere, where they have signed in. */
async function peopleOf({ google, directory }: App, lines: Line[]): Promise<Map<string, Actor>> {
  const people = new Map<string, Actor>();
  const accounts = lines.flatMap(({ change }) => (change?.origin === 'elsewhere' ? change.account : []));
  for (const account of new Set(accounts)) {
    const id = await google.people.byEmail(account);
    if (id) people.set(account, await directory.person(id).catch(() => ({ id, name: 'name unknown' })));
  }
  return people;
}

async function publicChannels(app: App, lines: Line[]): Promise<Set<string>> {
  const threads = new Map(lines.flatMap(({ where }) => (where ? [[where.channel, where] as const] : [])));
  const open = [...threads.values()].map(async (where) => ((await publicUrl(app, where)) ? [where.channel] : []));
  return new Set((await Promise.all(open)).flat());
}

/** The account as `reader` may see it. Its holes are rows too, so the file cannot pass for whole once it is passed on. */
export async function accountCsv(app: App, { lines, holes }: Account, reader: string): Promise<string> {
  const [people, open] = await Promise.all([peopleOf(app, lines), publicChannels(app, lines)]);
  const linkOf = ({ where, asker, by }: Line): string => {
    if (!where) return '';
    const maySee = open.has(where.channel) || (asker ?? by)?.id === reader;
    if (maySee) return app.chat.permalink(where.channel, where.root);
    return isApprovalsChannel(app, where.pressedIn ?? where.channel)
      ? 'the approvals channel'
      : 'a private conversation';
  };
  const rowOf = (cells: Cells): string => csvLine(HEADER.map((column) => cells[column] ?? ''));
  const rows = holes.map((hole) =>
    rowOf({ 'Time (UTC)': timeOf(hole.from), Kind: 'gap', Event: hole.why, Note: holeSentence(hole) }),
  );
  for (const line of lines) {
    const by = line.change?.origin === 'elsewhere' ? people.get(line.change.account) : line.by;
    if (rows.push(rowOf({ ...cellsOf({ ...line, by }), Link: linkOf(line) })) % LINES_AT_ONCE === 0)
      await setImmediate();
  }
  return csvFile([...HEADER], rows);
}
