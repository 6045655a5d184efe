import { controlsOf } from './block-kit.js';
import { visibleMrkdwn } from './mrkdwn.js';
import type { Block, Button, Json, SeenMessage, SeenView } from './types.js';
import { textOf } from './visible-text.js';
import { BOT_USER, type Message, type View, type Workspace } from './workspace.js';

function buttonsOf(blocks: Block[]): Button[] {
  return blocks.flatMap((block) =>
    controlsOf(block)
      .filter((control) => control.type === 'button')
      .map((button) => ({
        label: textOf(button.text),
        blockId: block.block_id ?? '',
        actionId: button.action_id ?? '',
        value: button.value,
        url: button.url,
        style: button.style as string | undefined,
      })),
  );
}

function markdownOf(blocks: Block[]): string {
  return blocks.flatMap((block) => (block.type === 'markdown' ? [block.text as string] : [])).join('\n\n');
}

export function seeMessage(workspace: Workspace, message: Message, viewer?: string): SeenMessage {
  const { stream, text } = message;
  const bystander = stream?.state === 'open' && viewer && stream.recipient && viewer !== stream.recipient;
  const blocks = bystander ? stream.opening.blocks : message.blocks;
  return {
    channel: message.channel,
    ts: message.ts,
    threadTs: message.threadTs,
    user: message.user,
    fromBot: message.user === BOT_USER,
    // Lazy, so that a benchmark that reads only the source pays for no parse.
    get text() {
      return blocks.length > 0 ? textOf(blocks) : visibleMrkdwn(text);
    },
    markdown: bystander ? stream.opening.text : (stream?.text ?? markdownOf(blocks)),
    fallback: text,
    blocks,
    buttons: buttonsOf(blocks),
    onlyFor: message.onlyFor,
    files: message.files ?? [],
    reactions: [...(message.reactions ?? [])],
    replyCount: workspace.replies(message.channel, message.ts).length,
    edited: message.editedTs !== undefined,
    attachments: Array.isArray(message.attachments) ? (message.attachments as Json[]) : [],
    metadata: message.metadata,
    stream: stream?.state,
  };
}

export function seeView({ id, user, body, errors }: View): SeenView {
  return {
    id,
    user,
    type: body.type === 'home' ? 'home' : 'modal',
    title: textOf(body.title),
    submit: textOf(body.submit) || undefined,
    close: textOf(body.close) || undefined,
    callbackId: textOf(body.callback_id),
    text: textOf(body.blocks),
    markdown: markdownOf(body.blocks),
    blocks: body.blocks,
    buttons: buttonsOf(body.blocks),
    errors,
  };
}
