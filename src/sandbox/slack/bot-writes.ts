import { acceptBlocks, MARKDOWN_CHARS } from './block-kit.js';
import { noteDisturbances } from './disturbances.js';
import { flag, json, optional } from './arguments.js';
import { refuse } from './refusal.js';
import type { Block, Json } from './types.js';
import { messageEvent, revisionEvent } from './wire.js';
import { BOT_USER, type Message, type Workspace } from './workspace.js';

const TEXT_CHARS = 40_000;

export function contentOf(workspace: Workspace, args: Json): Pick<Message, 'text' | 'blocks' | 'attachments'> {
  const markdown = optional(args, 'markdown_text');
  const text = optional(args, 'text') ?? '';
  const given = json(args, 'blocks', 'invalid_blocks_format');
  const attachments = json(args, 'attachments', 'invalid_attachments');
  if (markdown && (text || given)) refuse('markdown_text_conflict');
  if (markdown && markdown.length > MARKDOWN_CHARS) refuse('msg_too_long');
  const blocks: Block[] = acceptBlocks(markdown ? [{ type: 'markdown', text: markdown }] : (given ?? []), 'message');
  if (!workspace.settings.charts && blocks.some(({ type }) => type === 'data_visualization')) refuse('invalid_blocks');
  if (!text && blocks.length === 0 && !attachments) refuse('no_text');
  return { text: text.slice(0, TEXT_CHARS), blocks, attachments };
}

export function metadataOf(workspace: Workspace, args: Json): Json | undefined {
  const metadata = json(args, 'metadata', 'invalid_metadata_format') as Json | undefined;
  if (!metadata) return undefined;
  const payload = metadata.event_payload;
  if (typeof metadata.event_type !== 'string' || typeof payload !== 'object' || !payload) {
    refuse('invalid_metadata_schema');
  }
  return workspace.settings.dropMetadata ? undefined : metadata;
}

export function wouldUnfurl(args: Json): boolean {
  return flag(args, 'unfurl_links') !== false || flag(args, 'unfurl_media') !== false;
}

function wouldSee(
  workspace: Workspace,
  user: string,
  { channel, threadTs }: Pick<Message, 'channel' | 'threadTs'>,
): boolean {
  return !workspace.people.get(user)?.away && (!threadTs || workspace.replies(channel, threadTs).length > 0);
}

export function postAsBot(workspace: Workspace, draft: Omit<Message, 'ts' | 'user'>, linkNames?: boolean): Message {
  // Slack accepts a private message that it will show to nobody.
  if (draft.onlyFor && !wouldSee(workspace, draft.onlyFor, draft))
    return { ...draft, user: BOT_USER, ts: workspace.nextTs() };
  const message = workspace.add({ ...draft, user: BOT_USER });
  workspace.changed(message);
  if (message.onlyFor) return message;
  noteDisturbances(workspace, message, linkNames);
  if (message.threadTs && workspace.session(message.channel, message.threadTs)?.statusText) {
    workspace.setSession(message.channel, message.threadTs, { status: 'active' });
  }
  if (workspace.settings.echo !== 'none') workspace.announce(messageEvent(workspace, message));
  return message;
}

export function reviseAsBot(workspace: Workspace, message: Message, fields: Partial<Message>): void {
  if (message.onlyFor && !wouldSee(workspace, message.onlyFor, message)) return;
  const before = { ...message };
  Object.assign(message, fields);
  workspace.changed(message);
  if (message.onlyFor) return;
  noteDisturbances(workspace, message);
  if (workspace.settings.echo === 'all') workspace.announce(revisionEvent(workspace, before, message));
}

export function removeAsBot(workspace: Workspace, message: Message): void {
  const before = { ...message };
  workspace.remove(message);
  if (message.onlyFor || workspace.settings.echo !== 'all') return;
  workspace.announce(revisionEvent(workspace, before, workspace.find(message.channel, message.ts)));
}
