import { context, link, markup, plain, section, type Message } from './blocks.js';
import { renderCard } from './card.js';
import { confirmButtons, renderReceipt, renderUndo } from './changes.js';
import type { Pager } from './markdown/pager.js';
import { pack } from './pack.js';
import type { ForgetPanel, NoticePanel, Panel } from './panel.js';
import { renderReply } from './reply.js';
import { renderProgress, renderResult } from './work.js';

function renderForget({ id, state, note, borrowed }: ForgetPanel): Message[] {
  const caution = borrowed ? ' It began outside Slack, and whoever uses it in the console loses it too.' : '';
  const text =
    note ??
    `Forget this session? That deletes Arc's history of this thread for good.${caution} The app and these messages stay as they are.`;
  return pack(text, [], [section(plain(text)), ...(state === 'open' ? confirmButtons(id, 'Forget') : [])]);
}

function renderNotice(notice: NoticePanel): Message[] {
  const links = notice.link ? [context(markup(link(notice.link.url, notice.link.label)))] : [];
  return pack(notice.text, [], [section(plain(notice.text)), ...links]);
}

/** The messages that should stand in Slack for a panel. */
export function render(panel: Panel, pager: Pager): Message[] {
  switch (panel.type) {
    case 'reply':
      return renderReply(panel, pager);
    case 'card':
      return renderCard(panel);
    case 'progress':
      return renderProgress(panel);
    case 'result':
      return renderResult(panel);
    case 'receipt':
      return renderReceipt(panel);
    case 'undo':
      return renderUndo(panel);
    case 'forget':
      return renderForget(panel);
    default:
      return renderNotice(panel);
  }
}
