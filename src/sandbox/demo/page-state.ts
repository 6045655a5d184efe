import type { SeenMessage, SlackSandbox } from '../slack/index.js';
import { CHANNELS } from './channels.js';
import { forwardedIn } from './forwarding.js';
import type { PageMessage, PageState } from './protocol.js';
import { tourSteps } from './tour.js';
import { wayBackHint } from './way-back.js';

export interface Viewpoint {
  user: string;
  channel: string;
  /** The root of the open thread. */
  ts: string;
}

export function pageState(
  slack: SlackSandbox,
  { user, channel, ts }: Viewpoint,
  { prompts, polling }: Pick<PageState, 'prompts' | 'polling'>,
): PageState {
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
    edited: message.edited,
    forwarded: forwardedIn(message.attachments),
    session: message.threadTs ? undefined : slack.session(message),
    files: message.files.map(({ id, name, mimetype, bytes }) => ({ id, name, mimetype, size: bytes.length })),
  });
  const ephemerals = slack.ephemerals(user);
  const withEphemerals = (messages: SeenMessage[], inChannel: string, threadTs?: string): PageMessage[] =>
    [...messages, ...ephemerals.filter((it) => it.channel === inChannel && it.threadTs === threadTs)]
      .toSorted((a, b) => a.ts.localeCompare(b.ts))
      .map(forPage);

  const dm = slack.dm(user);
  const ids = [...CHANNELS.map(({ id }) => id).filter((id) => slack.channels.has(id)), dm];
  const channels = Object.fromEntries(ids.map((id) => [id, withEphemerals(slack.history(id), id)]));
  const thread = Object.hasOwn(channels, channel) ? slack.thread({ channel, ts }, user) : [];
  const shown = thread[0] ? withEphemerals(thread, channel, thread[0].ts) : [];
  const members = slack.channels.get('CGENERAL')?.members;
  return {
    user,
    dm,
    people: [...slack.people.values()].map(({ id, name }) => ({ id, name, inChannel: members?.has(id) ?? false })),
    groups: [...slack.userGroups].map(([id, { handle }]) => ({ id, name: handle })),
    polling,
    prompts,
    suggested: slack.suggestedPrompts(dm).map(({ title, message }) => ({ label: title, text: message })),
    channels,
    thread: shown,
    tours: tourSteps(slack, user),
    hint: wayBackHint(slack),
    home: slack.home(user),
    modal: slack.modal(user),
  };
}
