import type { Visitor } from '../../access/policy.js';
import { HOUR_MS } from '../../timing.js';
import { INVITE, say } from '../../view/answers.js';
import { escape, type Message } from '../../view/blocks.js';
import { questionForm } from '../../view/forms.js';
import type { EntryOf } from '../entry.js';
import { permit } from '../gate.js';
import { typedText } from '../turns/typed-text.js';
import type { Desk } from './desk.js';

const draftKey = (id: string): string => `draft:${id}`;

/** "Ask Arc about this": keeps the message, and asks what the person wants to know. */
export async function onShortcut(
  desk: Desk,
  entry: EntryOf<'shortcut'>,
  visitor: Visitor,
): Promise<Message | undefined> {
  const { directory, store, chat, policy } = desk.services;
  permit(desk, entry, visitor, 'ask');
  if (!(await directory.channel(entry.channel)).botIsIn) {
    directory.forgetChannel(entry.channel);
    return INVITE;
  }
  if (entry.author && !(await policy.quotable(entry.author))) {
    return say(
      'That message is from a guest or somebody outside the organisation, whose words are not passed on to Arc. Describe it in your own words.',
    );
  }
  const draft = crypto.randomUUID();
  await store.records.set(draftKey(draft), entry, HOUR_MS);
  const excerpt = typedText(desk, entry.content.text) || entry.content.files[0]?.name || 'This message';
  const opened = await chat.openForm(entry.triggerId, questionForm(entry.channel, draft, excerpt), desk.signal);
  return opened ? undefined : say('The form could not be opened in time. Choose the shortcut again.');
}

export async function onQuestion(
  desk: Desk,
  entry: EntryOf<'question'>,
  visitor: Visitor,
): Promise<Message | undefined> {
  permit(desk, entry, visitor, 'ask');
  const draft = await desk.persist(() => desk.services.store.records.get<EntryOf<'shortcut'>>(draftKey(entry.draft)));
  if (draft?.user !== entry.user || draft.channel !== entry.channel) {
    return say(
      `That form was open for over an hour, so nothing was sent. Choose the shortcut again. You wrote: ${entry.text}`,
    );
  }
  const { content, author } = draft;
  const quotes = [
    ...(content.text ? [{ author: author && `<@${author}>`, text: content.text }] : []),
    ...content.quotes,
  ];
  // A form holds the text as typed, while requests hold it in Slack's encoding.
  const asked = { ...content, quotes, text: escape(entry.text) };
  await desk.handOver(draft.root, {
    kind: 'ask',
    user: entry.user,
    channel: entry.channel,
    content: asked,
    upTo: draft.ts,
  });
  return undefined;
}
