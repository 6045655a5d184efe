import type { KnownBlock } from '@slack/types';
import { actions, button, context, literal, markup, plain, section, utcTime, type Message } from './blocks.js';
import { rivalWarning } from './card.js';
import { Pager } from './markdown/pager.js';
import { pack } from './pack.js';
import type { Change, ReceiptPanel, UndoPanel } from './panel.js';
import { appLink } from './reply.js';

export function changeTitle({ action, type, name }: Change): string {
  return `${action.replace(/e$/, 'ed')} ${type.toLowerCase()} “${name}”`;
}

export function changeLine(change: Change): string {
  return `${changeTitle(change)} · ${change.author || 'unknown author'} · ${utcTime(change.at)}`;
}

function changeMarkdown(change: Change): string {
  const flag = change.unapproved ? '\n\n⚠️ This change came with no approval.' : '';
  const line = `**${literal(changeTitle(change))}** by ${literal(change.author || 'an unknown author')}${flag}`;
  if (!change.diff) return line;
  const fence = '`'.repeat(Math.max(2, ...(change.diff.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${line}\n\n${fence}diff\n${change.diff.trimEnd()}\n${fence}`;
}

function group(heading: string, changes: Change[]): string[] {
  return changes.length > 0 ? [heading, ...changes.map(changeMarkdown)] : [];
}

export function renderReceipt(receipt: ReceiptPanel): Message[] {
  const { id, changes, asker, approver } = receipt;
  const among = (apart: Change['apart']): Change[] => changes.filter((change) => change.apart === apart);
  const title = `Changed during this ${receipt.background ? 'background work' : 'turn'}${receipt.late ? ' (recorded late)' : ''}`;
  const markdown = [
    `### ${title}`,
    ...among(undefined).map(changeMarkdown),
    ...group('_Under another name, so probably not by this turn:_', among('author')),
    ...group('_Possibly by another thread that was changing the app at the same time:_', among('thread')),
  ].join('\n\n');
  const notes = [
    changes.some((change) => change.diff === undefined) && 'The longer diffs are in the file below.',
    receipt.cut && 'There were more changes than the bot reads; the console has them all.',
    receipt.noUndo,
  ].filter((note) => typeof note === 'string');
  return pack(title, new Pager().pages(markdown), [
    context(
      plain(`Asked by ${asker.name}${approver ? ` · approved by ${approver.name}` : ''}`),
      markup(appLink(receipt.app)),
    ),
    ...notes.map((note) => context(plain(note))),
    ...(receipt.point ? actions(button(id, 'undo', 'Undo')) : []),
  ]);
}

export function confirmButtons(id: string, label: string): KnownBlock[] {
  return actions(button(id, 'confirm', label, { style: 'danger' }), button(id, 'cancel', 'Cancel'));
}

export function renderUndo({ id, app, changes, state, note, rival }: UndoPanel): Message[] {
  const lines = (restorable: boolean): string =>
    changes
      .filter((change) => change.restorable === restorable)
      .map((change) => `- ${literal(changeLine(change))}`)
      .join('\n');
  const kept = lines(false);
  const markdown = [
    `### Undo: restore ${literal(app.label)}`,
    "A restore replaces the whole draft. It discards all of these changes, colleagues' work included:",
    lines(true),
    `It cannot take back deployments or evaluations${kept ? `, so these stay:\n\n${kept}` : '.'}`,
  ].join('\n\n');
  return pack('Undo', new Pager().pages(markdown), [
    ...(note ? [section(plain(note))] : []),
    ...(state === 'open' ? [...rivalWarning(rival), ...confirmButtons(id, 'Restore')] : []),
  ]);
}
