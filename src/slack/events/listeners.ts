import type { App, BlockAction, EnvelopedEvent, MessageShortcut, ViewOutput } from '@slack/bolt';
import type { SlackEvent } from '@slack/types';
import { z } from 'zod';
import { appNameOf } from './app-name.js';
import { contentOf } from './content.js';
import { withEmoji } from './inline.js';
import type { FormAnswer, Incoming, IncomingMessage, Intake } from './intake.js';

const sessionEvent = z.object({
  channel: z.string(),
  thread_ts: z.string(),
  user: z.string(),
});

/** A form's inputs are named `choice_<n>`, `boxes_<n>`, `words_<n>` and `person_<n>`, after the question that they belong to. */
function formAnswers({ state: { values } }: ViewOutput): FormAnswer[] {
  const answers = Object.keys(values).map((_, index) => {
    const chosen = values[`choice_${index}`]?.value?.selected_option?.value;
    const words = values[`words_${index}`]?.value?.value;
    return {
      option: chosen === undefined ? undefined : Number(chosen),
      ticked: values[`boxes_${index}`]?.value?.selected_options?.map(({ value }) => Number(value)),
      words: typeof words === 'string' ? withEmoji(words) : undefined,
      person: values[`person_${index}`]?.value?.selected_user ?? undefined,
    };
  });
  return answers.slice(
    0,
    answers.findLastIndex((answer) => answer.option !== undefined || answer.ticked || answer.words || answer.person) +
      1,
  );
}

/** Undefined for an event that does not concern the bot. */
type Reading<Event> = (args: { event: Event; body: EnvelopedEvent }, botUserId?: string) => Incoming | undefined;

const said: Reading<object> = ({ event, body }) => ({
  kind: 'message',
  message: event as IncomingMessage,
  shared: body.is_ext_shared_channel,
});

const left: Reading<{ channel: string }> = ({ event: { channel }, body }) => ({
  kind: 'membership',
  id: body.event_id,
  channel,
  isIn: false,
});

/** The events that the bot listens to, by type. */
export const EVENTS: { [Type in SlackEvent['type']]?: Reading<Extract<SlackEvent, { type: Type }>> } = {
  message: said,
  app_mention: said,
  app_home_opened: ({ event: { user, channel, tab = 'home' }, body }) => ({
    kind: 'tab',
    id: body.event_id,
    user,
    channel,
    tab,
  }),
  user_change: ({ event: { user }, body }) =>
    user.deleted ? { kind: 'deactivated', id: body.event_id, user: user.id, channel: '' } : undefined,
  channel_left: left,
  group_left: left,
  member_joined_channel: ({ event: { user, channel }, body }, botUserId) =>
    user === botUserId ? { kind: 'membership', id: body.event_id, channel, isIn: true } : undefined,
  channel_id_changed: ({ event }) => ({ kind: 'newChannelId', from: event.old_channel_id, to: event.new_channel_id }),
  agent_session_stopped({ event, body }) {
    const { channel, thread_ts: root, user } = sessionEvent.parse(event);
    return { kind: 'stopped', id: body.event_id, user, channel, root };
  },
  agent_session_title_changed({ event, body }, botUserId) {
    const { channel, thread_ts: root, user } = sessionEvent.partial({ user: true }).parse(event);
    return user && user !== botUserId ? { kind: 'renamed', id: body.event_id, user, channel, root } : undefined;
  },
};

/** Each listener only hands its event to the intake. The receiver acknowledges Slack once that has stored it. */
export function listen(app: App, intake: Intake): void {
  // One listener for all: Bolt runs the filters of each for every event, and each of the bot's edits comes back as one.
  app.event(/./, async ({ event, body, context }) => {
    const read = EVENTS[event.type as SlackEvent['type']] as Reading<object> | undefined;
    const incoming = read?.({ event, body }, context.botUserId);
    if (incoming) await intake(incoming);
  });

  app.command('/arc', ({ command: { user_id: user, channel_id: channel, text, trigger_id, response_url } }) =>
    intake({ kind: 'command', id: trigger_id, user, channel, text: withEmoji(text), responseUrl: response_url }),
  );

  app.action<BlockAction>(/^arc_/, ({ action, body }) => {
    const [, verb = '', index] = action.action_id.split('_');
    return intake({
      kind: 'click',
      id: body.trigger_id,
      user: body.user.id,
      channel: body.channel?.id ?? '',
      verb,
      index: /^\d{1,4}$/.test(index ?? '') ? Number(index) : undefined,
      value: action.type === 'button' ? (action.value ?? '') : '',
      triggerId: body.trigger_id,
      responseUrl: body.container?.is_ephemeral ? body.response_url : undefined,
    });
  });

  app.shortcut<MessageShortcut>(
    'ask_about',
    ({ shortcut: { message, message_ts: ts, channel, user, trigger_id, response_url } }) =>
      intake({
        kind: 'shortcut',
        id: trigger_id,
        user: user.id,
        channel: channel.id,
        responseUrl: response_url,
        triggerId: trigger_id,
        root: typeof message.thread_ts === 'string' ? message.thread_ts : ts,
        ts,
        author: message.bot_id ? undefined : message.user,
        appName: message.bot_id ? appNameOf(message) : undefined,
        content: contentOf(message),
      }),
  );

  app.view(/^arc_/, ({ view, body }) => {
    const [channel = '', reference = ''] = view.private_metadata.split(' ');
    const answers = formAnswers(view);
    return intake({
      kind: 'form',
      id: view.id,
      user: body.user.id,
      channel,
      name: view.callback_id,
      reference,
      answers,
    });
  });
}
