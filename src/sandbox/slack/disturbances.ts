import { walk } from './block-kit.js';
import { proseOf } from './markdown.js';
import type { Message, Workspace } from './workspace.js';

const TOKEN = /<(?:@([UW][A-Z0-9]+)|!subteam\^(\w+)|!(here|channel|everyone))(?:\|[^>]*)?>/g;
const BARE = /(?<!\w)@(here|channel|everyone)\b/g;
const LINK = /https?:\/\/[^\s<>|)]+/g;

/** Records whom the message's present content would ping and what it would unfurl. Runs on each write of the bot. */
export function noteDisturbances(workspace: Workspace, message: Message, linkNames = false): void {
  const note = (list: Workspace['pings'], target: unknown): void => {
    if (typeof target !== 'string' || message.disturbed?.has(target)) return;
    (message.disturbed ??= new Set()).add(target);
    list.push({ channel: message.channel, ts: message.ts, target });
  };
  const scan = (text: string, bare: boolean): void => {
    for (const match of text.matchAll(TOKEN)) note(workspace.pings, match[1] ?? match[2] ?? match[3]);
    if (bare) for (const match of text.matchAll(BARE)) note(workspace.pings, match[1]);
    if (message.unfurls) for (const match of text.matchAll(LINK)) note(workspace.unfurls, match[0]);
  };
  const scanMarkdown = (source: string): void => {
    if (/<[@!]/.test(source) || (message.unfurls && source.includes('://'))) scan(proseOf(source), false);
  };

  scan(message.text, linkNames);
  // The chunks of a stream are one document, whatever cards stand between them.
  if (message.stream) scanMarkdown(message.stream.text);
  for (const node of walk([message.blocks, message.attachments])) {
    if (node.type === 'markdown' && !message.stream) scanMarkdown(node.text as string);
    else if (node.type === 'mrkdwn') scan(node.text as string, node.verbatim !== true);
    else if (node.type === 'link' && message.unfurls) note(workspace.unfurls, node.url);
    else note(workspace.pings, node.user_id ?? node.usergroup_id ?? node.range);
  }
}
