import type { SeenMessage, SlackSandbox } from '../slack/index.js';
import type { PageMessage, PageState, Prompt } from './protocol.js';

export interface Viewpoint {
  user: string;
  channel: string;
  /** The root of the open thread. */
  ts: string;
}

export function pageState(slack: SlackSandbox, { user, channel, ts }: Viewpoint, prompts: Prompt[]): PageState {
  // Field by field, because reading `text` would parse every message's Markdown.
  const forPage = (message: SeenMessage): PageMessage => ({
    channel: message.channel,
    ts: message.ts,
    threadTs: message.threadTs,
    user: message.user,
    fromBot: message.fromBot,
    fallback: message.fallback,
    blocks: message.blocks,
    onlyFor: message.onlyFor,
    reactions: message.reactions,
    replyCount: message.replyCount,
    stream: message.stream,
    session: message.threadTs ? undefined : slack.session(message),
    files: message.files.map(({ id, name, mimetype, bytes }) => ({ id, name, mimetype, size: bytes.length })),
  });
  const ephemerals = slack.ephemerals(user);
  const withEphemerals = (messages: SeenMessage[], inChannel: string, threadTs?: string): PageMessage[] =>
    [...messages, ...ephemerals.filter((it) => it.channel === inChannel && it.threadTs === threadTs)]
      .toSorted((a, b) => a.ts.localeCompare(b.ts))
      .map(forPage);

  const dm = slack.dm(user);
  const channels = Object.fromEntries(['CGENERAL', dm].map((id) => [id, withEphemerals(slack.history(id), id)]));
  return {
    user,
    dm,
    people: [...slack.people.values()].map(({ id, name }) => ({ id, name })),
    prompts,
    suggested: slack.suggestedPrompts(dm).map(({ title, message }) => ({ label: title, text: message })),
    channels,
    thread: Object.hasOwn(channels, channel) ? withEphemerals(slack.thread({ channel, ts }, user), channel, ts) : [],
    home: slack.home(user),
    modal: slack.modal(user),
  };
}
