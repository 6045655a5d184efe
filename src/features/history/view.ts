import type { KnownBlock } from '@slack/types';
import { appLink, appTitle } from '../../ui/app-label.js';
import {
  actions,
  clip,
  context,
  localTime,
  markup,
  notification,
  plain,
  section,
  type Message,
} from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import type { Pager } from '../../ui/markdown/pager.js';
import { pack } from '../../ui/pack.js';
import {
  creditIn,
  dependentsSentence,
  diffFence,
  MRKDWN,
  personIn,
  titleOf,
  titleWithMove,
} from '../../studio/wording.js';
import type { DiffPanel, Page } from './panel.js';

/** A private answer is a single message. */
const MOST_DIFF_CHARS = 8_000;

function changeText(change: DiffPanel['change']): string {
  const discarded = change.discardedBy === undefined ? '' : ` · discarded by ${MRKDWN.text(change.discardedBy)}’s Undo`;
  return `*${creditIn(MRKDWN, change.credit)}*\n${MRKDWN.text(titleWithMove(change))} · ${localTime(change.at)}${discarded}`;
}

export function renderPage(
  { app, entries, trail, next }: Page,
  button: Buttons<'diff' | 'older' | 'newer' | 'export'>,
): Message[] {
  const rows = entries.map((entry, index): KnownBlock => {
    if (entry.kind === 'change')
      return { type: 'section', text: markup(changeText(entry)), accessory: button('diff', 'Diff', { index }) };
    const what = entry.isSure
      ? 'Restored the draft to an earlier version'
      : 'Asked for a restore that was not confirmed';
    return section(markup(`*↩️ Undo by ${personIn(MRKDWN, entry.by)}*\n${what} · ${localTime(entry.at)}`));
  });
  const blocks = [
    section(
      markup(
        `*Recent changes* to ${appLink(app)}, newest first${trail.length > 0 ? ` (page ${trail.length + 1})` : ''}`,
      ),
    ),
    ...(rows.length > 0
      ? rows
      : [context(plain(next ? 'Nothing changed in this stretch.' : 'The changelog shows no recent changes.'))]),
    ...actions(
      ...(trail.length > 0 ? [button('newer', 'Newer')] : []),
      ...(next ? [button('older', 'Older')] : []),
      button('export', 'Export'),
    ),
  ];
  return [{ text: notification(`Recent changes to ${appTitle(app)}`), blocks }];
}

export function renderDiff({ change, diff, page }: DiffPanel, button: Buttons<'back'>, pager: Pager): Message[] {
  const [shown, ...rest] = diff ? pager.pages(diffFence(clip(diff, MOST_DIFF_CHARS))) : [];
  const notes = [
    dependentsSentence(change),
    diff === undefined && 'This diff has expired. Run /arc changes again.',
    diff === '' && 'The changelog holds no details of this change.',
    (rest.length > 0 || (diff?.length ?? 0) > MOST_DIFF_CHARS) &&
      'This is the beginning of a long diff. The console has all of it.',
  ].filter((note) => typeof note === 'string');
  const tail = [
    context(...notes.map((note) => plain(note, 500)), markup(appLink(page.app))),
    ...actions(button('back', 'Back to the list')),
  ];
  return pack(titleOf(change), shown ? [shown] : [], tail, [section(markup(changeText(change)))]);
}
