import type { KnownBlock } from '@slack/types';
import { addressing } from '../../ui/answers.js';
import { appLink, productionMark } from '../../ui/app-label.js';
import { actions, context, escape, literal, markup, plain, plural, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { explain } from '../../ui/failure.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';
import { isDeployment } from '../../studio/ledger/change.js';
import type { Credit, Person } from '../../studio/ledger/credit.js';
import { liveSentence } from '../../studio/deployments/live.js';
import {
  dependentsSentence,
  diffFence,
  listOf,
  MARKDOWN,
  MRKDWN,
  noUndoSentence,
  personIn,
  titleOf,
} from '../../studio/wording.js';
import {
  isDiscarded,
  isWhollyDiscarded,
  mayUndo,
  unnamedMoves,
  type Delay,
  type Discarded,
  type Item,
  type Receipt,
} from '../../studio/receipt.js';

function doubtSentence(doubt: Credit): string {
  if (doubt.kind !== 'uncertain') return '';
  if (doubt.author !== undefined)
    return `❓ This is under another name, ${literal(doubt.author)}, so the bot cannot tell whether Arc made it.`;
  if (doubt.askers.length < 2) return '❓ The bot cannot tell whether this thread made this change.';
  const each = doubt.askers.map(
    (asker) =>
      `${personIn(MARKDOWN, asker)} (${asker.approver ? `approved by ${literal(asker.approver)}` : 'no approval'})`,
  );
  const different = [...new Set(each)];
  return different.length === 1
    ? `❓ The bot cannot tell which request made this change. It was one made for ${different[0]}.`
    : `❓ The bot cannot tell whose change this is. It was made for ${listOf(different, 'disjunction')}, at the same time.`;
}

function approvalSentence({ lacksApproval, mayBeApproved, doubt }: Item): string | undefined {
  if (!doubt && mayBeApproved)
    return '⚠️ The approval covered one action, and the bot cannot tell whether it was this one.';
  if (!doubt) return lacksApproval ? '⚠️ This change came with no approval.' : undefined;
  const mayLack = lacksApproval || (doubt.kind === 'uncertain' && doubt.askers.some((asker) => !asker.approver));
  return mayLack ? '⚠️ It may have come with no approval.' : undefined;
}

function itemMarkdown(receipt: Receipt, item: Item): string {
  const title = literal(titleOf(item));
  const move = receipt.moves.find(({ sequence }) => sequence === item.sequence);
  const dependents = dependentsSentence(item);
  return [
    isDiscarded(receipt, item.sequence) ? `~~${title}~~ (discarded)` : `**${title}**`,
    move && literal(`Its callers hear ${move.toLabel} in place of ${move.fromLabel}.`),
    dependents && literal(dependents),
    item.doubt && doubtSentence(item.doubt),
    approvalSentence(item),
    item.diff && diffFence(item.diff),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function undoOf({ name, url }: Person): string {
  return `${MRKDWN.text(name)}’s Undo in ${url ? MRKDWN.link(url, 'another thread') : 'a private conversation'}`;
}

function discardNotes({ discards }: Receipt): KnownBlock[] {
  return discards.map(({ by }) =>
    section(markup(by.isHere ? `↩️ Undone by ${MRKDWN.text(by.name)}.` : `↩️ Discarded by ${undoOf(by)}.`)),
  );
}

/** Why the receipt has no way back, where a reader would look for one. */
function noWayBack(receipt: Receipt): string | undefined {
  const { inDraft, items, moves, noUndo } = receipt;
  if (inDraft.length > 0)
    return !mayUndo(receipt) && !isWhollyDiscarded(receipt) && noUndo ? noUndoSentence(noUndo) : undefined;
  if (moves.length + unnamedMoves(receipt).length > 0) return undefined;
  return items.some(isDeployment)
    ? 'There is no Roll back: this moved no deployment from one version to another.'
    : 'There is no Undo: a restore does not take back evaluations.';
}

/** `cxas push` checks for edits of the draft only. */
function gitSentence({ inDraft, total }: Receipt): string {
  const [these, them] = total > 1 ? ['these changes', 'them'] : ['this change', 'it'];
  const effect = inDraft.length > 0 ? `block on ${these} or overwrite ${them}` : `overwrite ${these}`;
  return `🔀 This app is pushed from Git, so the next push will ${effect}. To keep ${them}, run \`cxas pull\` and commit.`;
}

function headingOf({ items, asker, isBackground, isLate }: Receipt): string {
  const verb = items.every((item) => item.doubt) ? 'Possibly changed' : 'Changed';
  return `${verb} during ${asker.name}’s ${isBackground ? 'background work' : 'turn'}${isLate ? ' (recorded late)' : ''}`;
}

export function receiptMarkdown(receipt: Receipt): string {
  const { items, total, moreUnapproved } = receipt;
  return [
    `### ${literal(headingOf(receipt))}`,
    ...items.map((item) => itemMarkdown(receipt, item)),
    total > items.length && `And ${plural(total - items.length, 'more change')}.`,
    moreUnapproved > 0 && `⚠️ ${moreUnapproved} of those came with no approval.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function renderReceipt(
  receipt: Receipt,
  button: Buttons<'try' | 'undo' | 'rollback' | 'goback' | 'release'>,
  pager: Pager,
): Message[] {
  const { items, asker, approver, moves, total } = receipt;
  const isApproved = approver && items.some((item) => !item.lacksApproval && !item.doubt);
  const live = !isWhollyDiscarded(receipt) && liveSentence(receipt.audience, 'callers already hear these changes');
  const isPushed = !isWhollyDiscarded(receipt) && receipt.isPushed;
  const notes = [
    receipt.hasFile &&
      (total > items.length ? 'The file below lists them all.' : 'The longer diffs are in the file below.'),
    receipt.isCut && 'There were more changes than the bot reads; the console has them all.',
    noWayBack(receipt),
    isPushed === 'unknown' && 'The bot could not check whether this app is pushed from Git.',
    ...moves.map(
      ({ name, rolledBackBy }) => rolledBackBy !== undefined && `“${name}” was rolled back by ${rolledBackBy}.`,
    ),
  ].filter((note) => typeof note === 'string');
  const unnamed = unnamedMoves(receipt);
  const backLabel = (name: string): string => (moves.length + unnamed.length > 1 ? `Roll back ${name}` : 'Roll back');
  const buttons = [
    ...(mayUndo(receipt) ? [button('undo', 'Undo')] : []),
    ...moves.flatMap(({ name, rolledBackBy }, index) =>
      rolledBackBy === undefined ? [button('rollback', backLabel(name), { index })] : [],
    ),
    ...unnamed.map(({ name }, index) => button('goback', backLabel(name), { index })),
  ];
  const mayTry = receipt.inDraft.length > 0 && !isWhollyDiscarded(receipt);
  return pack(headingOf(receipt), pager.pages(receiptMarkdown(receipt)), [
    ...(live ? [section(plain(live))] : []),
    ...(isPushed === true ? [section(markup(gitSentence(receipt)))] : []),
    ...discardNotes(receipt),
    context(
      plain(`Asked by ${asker.name}${isApproved ? ` · approved by ${approver.name}` : ''}`),
      ...productionMark(receipt.app),
    ),
    ...notes.map((note) => context(plain(note))),
    ...actions(
      ...(mayTry ? [button('try', 'Try it')] : []),
      ...(mayTry && receipt.mayRelease ? [button('release', 'Release…')] : []),
      ...buttons,
    ),
  ]);
}

/** A new message, because an edit of the receipt would notify nobody. */
export function renderDiscarded({ askers, by, app, titles }: Discarded): Message[] {
  const mentions = addressing(askers.map(({ id }) => id));
  const what = listOf(titles.map((title) => MRKDWN.text(title.charAt(0).toLowerCase() + title.slice(1))));
  const text = `${mentions} ↩️ ${undoOf(by)} restored ${appLink(app)} to an earlier version. That discarded this thread’s work: ${what}. Ask again if you still want it.`;
  return [
    { text: `${mentions} ${escape(by.name)}’s Undo discarded changes of this thread`, blocks: [section(markup(text))] },
  ];
}

function delaySentence({ state, app, reference }: Delay): string {
  if (state.kind === 'read')
    return `The app's changelog could not be read for a while. ${state.hasReceipt ? "This turn's receipt is below." : 'Now it can, and it shows no change by this turn.'}`;
  if (state.kind === 'skipped')
    return `⚠️ This turn may have changed the app, but it has no receipt or Undo: its part of the changelog was too much for the bot to read. The console lists every change. Reference: ${reference}`;
  const { failure } = state;
  const needsSomebody =
    failure.source === 'google' && /PERMISSION_DENIED|UNAUTHENTICATED|CREDENTIALS/.test(failure.fault.status);
  const advice = needsSomebody ? ` ${explain(failure, app)}` : '';
  return `⏳ The app's changelog could not be read yet. The bot keeps trying, and if this turn changed anything, its receipt follows.${advice} Reference: ${reference}`;
}

export function renderDelay(delay: Delay): Message[] {
  const text = delaySentence(delay);
  return pack(text, [], [section(plain(text))]);
}
