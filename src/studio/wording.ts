import { escape, link, literal, oneLine } from '../ui/blocks.js';
import { grantFor } from '../google/roles.js';
import { DRAFT, type Share } from '../google/studio.js';
import { VERSION_LIMITS } from '../google/own-versions.js';
import type { Change } from './ledger/change.js';
import type { Credit, Person } from './ledger/credit.js';
import type { NoUndo } from './versions/point.js';

/** How text and links are written in one of Slack's two markups. */
export interface Ink {
  text(words: string): string;
  link(url: string, label: string): string;
}
export const MARKDOWN: Ink = { text: literal, link: (url, label) => `[${label}](${url})` };
export const MRKDWN: Ink = { text: (words) => escape(oneLine(words, 2_000)), link };

const MOST_NAMED = 4;

export function listOf(
  parts: string[],
  type: 'conjunction' | 'disjunction' = 'conjunction',
  most = MOST_NAMED,
): string {
  const shown = parts.length > most + 1 ? [...parts.slice(0, most), `${parts.length - most} others`] : parts;
  return new Intl.ListFormat('en-GB', { type }).format(shown);
}

/** "Updated agent “Front Desk”" */
export function titleOf({ action, type, name, locked }: Pick<Change, 'action' | 'type' | 'name' | 'locked'>): string {
  if (locked !== undefined) return `${locked ? 'Locked' : 'Unlocked'} app “${name}”`;
  return `${action.replace(/e$/, 'ed')} ${type.toLowerCase()} “${name}”`;
}

export function versionTitle(id: string, labels: Map<string, string>): string {
  return id === DRAFT ? 'the draft' : `“${oneLine(labels.get(id) || id, 78)}”`;
}

function namedShares(shares: Share[], labels: Map<string, string>): Share[] {
  return shares.map(({ version, percent }) => ({ version: versionTitle(version, labels), percent }));
}

/** `sharesTitle`, for shares whose versions have their titles already. */
export function listShares(named: Share[]): string {
  return listOf(named.map(({ version, percent }) => (percent === undefined ? version : `${version} (${percent}%)`)));
}

/** "“Release 1” (90%) and “Release 2” (10%)" */
export function sharesTitle(shares: Share[], labels: Map<string, string>): string {
  return listShares(namedShares(shares, labels));
}

type Moved = Pick<Change, 'move' | 'shares'>;

/** A move with its versions as people know them, in place of their ids. */
export function namedMove({ move, shares }: Moved, labels: Map<string, string>): Moved {
  if (typeof move !== 'object') return { move, shares: shares && namedShares(shares, labels) };
  return { move: { from: versionTitle(move.from, labels), to: versionTitle(move.to, labels) } };
}

/** "Updated deployment “Phone line”: its callers hear “Release 2” in place of “Release 1”", from a `namedMove`. */
export function titleWithMove(change: Pick<Change, 'action' | 'type' | 'name' | 'locked'> & Moved): string {
  const { move, shares } = change;
  const title = titleOf(change);
  if (!move) return title;
  if (move !== 'split')
    return `${title}: its callers hear ${oneLine(move.to, 80)} in place of ${oneLine(move.from, 80)}`;
  if (!shares) return `${title}, with a traffic split`;
  return `${title}: ${shares.length === 1 ? 'all ' : ''}its callers hear ${listShares(shares)}`;
}

/** "Ann in this thread". A private thread is never linked. */
export function personIn(ink: Ink, { name, url, isHere, isInApprovals }: Person): string {
  const unlinked = isInApprovals ? 'the approvals channel' : 'a private conversation';
  const place = isHere ? 'this thread' : url ? ink.link(url, 'a thread') : unlinked;
  return `${ink.text(name)} in ${place}`;
}

export function creditIn(ink: Ink, credit: Credit): string {
  const account = (author: string): string => ink.text(author || 'an unknown author');
  switch (credit.kind) {
    case 'turn': {
      const { approver, mayBeApproved } = credit.asker;
      const without = mayBeApproved ? 'perhaps with no approval' : 'no approval';
      return `${personIn(ink, credit.asker)} (${approver ? `approved by ${ink.text(approver)}` : without})`;
    }
    case 'uncertain': {
      const askers = [...new Set(credit.askers.map((asker) => personIn(ink, asker)))];
      const others = credit.author === undefined ? [] : [account(credit.author)];
      return `${askers.length + others.length > 1 ? 'Either' : 'Perhaps'} ${listOf([...askers, ...others], 'disjunction')}`;
    }
    case 'undo':
      return `Undo by ${personIn(ink, credit.by)}`;
    case 'write': {
      const approvers = (credit.approvers ?? []).map((name) => ink.text(name));
      const approval = approvers.length > 0 ? ` (approved by ${listOf(approvers)})` : '';
      return `${ink.text(credit.title)} by ${personIn(ink, credit.by)}${approval}`;
    }
    case 'freeze':
      return `${ink.text(credit.name)}, from Slack`;
    case 'elsewhere':
      return credit.isBot
        ? `The bot’s account (${account(credit.author)}), but no known thread`
        : `${account(credit.name ?? credit.author)}, outside Slack`;
    case 'unrecorded':
      return account(credit.author);
  }
}

/** Ends a sentence such as "There is no Undo: …". */
export function whyNoPoint(reason: NoUndo): string {
  switch (reason.kind) {
    case 'off':
      return 'ARC_RESTORE_POINTS is off';
    case 'slow':
      return 'no version of the app could be saved in time';
    case 'failed':
      return 'Google did not save a version of the app';
    case 'uncounted':
      return 'Google did not list the app’s versions, so the bot cannot tell whether there is room for another';
    case 'locked':
      return 'the app was locked, and Google saves no version of a locked app';
    case 'joined':
      return 'this turn began outside this thread';
    case 'gone':
      return 'its version of the app has been deleted';
    case 'overtaken':
      return 'the app has since been restored to an earlier version, and this one would bring back what that discarded';
    case 'denied': {
      const grant = grantFor(reason.permission).replace(/, which holds .*/, '');
      return reason.personal
        ? `the asker’s Google account lacks ${reason.permission}. It needs ${grant}`
        : `Google denied the bot ${reason.permission}. Its account needs ${grant}`;
    }
    case 'full':
      return `the app holds ${reason.count} of the ${VERSION_LIMITS.most} versions that Google allows, and the bot leaves the last ${VERSION_LIMITS.most - VERSION_LIMITS.full} for releases. It deletes its own old ones; delete others in the console`;
  }
}

export function noUndoSentence(reason: NoUndo): string {
  return `There is no Undo: ${whyNoPoint(reason)}.`;
}

export function diffFence(diff: string): string {
  const longest = (diff.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}diff\n${diff.trimEnd()}\n${fence}`;
}

export function dependentsSentence({ dependents }: Pick<Change, 'dependents'>): string | undefined {
  if (dependents.length === 0) return undefined;
  return `This also changed ${listOf(
    dependents.map(({ name }) => `“${name}”`),
    'conjunction',
    10,
  )}.`;
}
