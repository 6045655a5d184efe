import type { KnownBlock } from '@slack/types';
import { context, notification, plain, type Message } from './blocks.js';
import { LIMITS } from './limits.js';
import type { Page } from './markdown/pager.js';

function charsOf(block: KnownBlock): number {
  return block.type === 'markdown' ? block.text.length : JSON.stringify(block).length;
}

function hasRoom(message: Message, block: KnownBlock): boolean {
  const blocks = [...message.blocks, block];
  if (blocks.filter((each) => each.type === 'data_visualization').length > LIMITS.charts) return false;
  const count = blocks.reduce((sum, each) => sum + (each.type === 'markdown' ? LIMITS.pageBlocks : 1), 0);
  return count <= LIMITS.blocks && blocks.reduce((sum, each) => sum + charsOf(each), 0) <= LIMITS.messageChars;
}

/** One message for each page, then `tail`, which spills into further messages where it does not fit. */
export function pack(summary: string, pages: Page[], tail: KnownBlock[], head: KnownBlock[] = []): Message[] {
  const messages = pages.map((page): Message => ({
    text: notification(page.source),
    blocks: [{ type: 'markdown', text: page.markdown }],
    source: page.source,
  }));
  messages[0]?.blocks.unshift(...head);
  for (const block of pages.length > 0 ? tail : [...head, ...tail]) {
    const last = messages.at(-1);
    if (last && hasRoom(last, block)) last.blocks.push(block);
    else messages.push({ text: notification(summary), blocks: [block] });
  }
  // Markdown blocks lose their id, so every message needs another block that can carry the writer's stamp.
  for (const message of messages) {
    if (!message.blocks.some((block) => block.type !== 'markdown'))
      message.blocks.push(message === messages.at(-1) ? { type: 'divider' } : context(plain('Continued below')));
  }
  return messages;
}
