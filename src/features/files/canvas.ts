import type { Thread } from '../../conversation/thread.js';
import { namedText } from '../../conversation/typed-text.js';
import { SlackError } from '../../slack/error.js';
import { escape } from '../../slack/message.js';

const MENTION = /<a>([@#][UWCG][A-Z\d]{2,})<\/a>/g;
const MOST_NAMES = 50;

/** Slack gives a canvas as a fragment of HTML, in which people and channels are ids. */
export async function canvasAsSeen(thread: Thread, bytes: Buffer): Promise<Buffer> {
  const html = bytes.toString();
  if (!html.includes('quip-canvas-content') && /^\s*<(?:!doctype|html)/i.test(html))
    throw new SlackError('download', 'refused', 'login_page');
  const ids = [...new Set([...html.matchAll(MENTION)].map(([, id = '']) => id))].slice(0, MOST_NAMES);
  const names = new Map(await Promise.all(ids.map(async (id) => [id, await namedText(thread, `<${id}>`)] as const)));
  return Buffer.from(html.replace(MENTION, (_, id: string) => `<a>${escape(names.get(id) || id)}</a>`));
}
