import type { App, BlockAction, MessageShortcut, ViewOutput } from '@slack/bolt';
import { z } from 'zod';
import type { FormAnswer } from '../../threads/entry.js';
import { VERBS } from '../../view/blocks.js';
import { ANSWER_FORM, QUESTION_FORM } from '../../view/forms.js';
import { LIMITS } from '../../view/limits.js';
import { contentOf } from './content.js';
import type { IncomingMessage, Intake } from './intake.js';

const PANEL_ID = /^(\d+\.\d+)\/[\w-]+$/;

const sessionEvent = z.object({
  channel: z.string(),
  thread_ts: z.string(),
  user: z.string(),
});

function formAnswers({ state: { values } }: ViewOutput): FormAnswer[] {
  const answers = Array.from({ length: LIMITS.formQuestions }, (_, index) => {
    const chosen = values[`choice_${index}`]?.value?.selected_option?.value;
    return {
      option: chosen === undefined ? undefined : Number(chosen),
      words: values[`words_${index}`]?.value?.value ?? undefined,
    };
  });
  return answers.slice(0, answers.findLastIndex((answer) => answer.option !== undefined || answer.words) + 1);
}

function listenToEvents(app: App, intake: Intake): void {
  for (const name of ['message', 'app_mention'] as const) {
    app.event(name, ({ event, body }) => intake.message(event as IncomingMessage, body.is_ext_shared_channel));
  }
  app.event('app_home_opened', ({ event: { user, channel, tab = 'home' }, body }) =>
    intake.forDesk(channel, body.event_id, { kind: 'home', user, channel, tab }),
  );
  app.event('agent_session_stopped', ({ event, body }) => {
    const { channel, thread_ts, user } = sessionEvent.parse(event);
    return intake.forThread(channel, thread_ts, body.event_id, { kind: 'stop', native: true, user, channel });
  });
  app.event('agent_session_title_changed', ({ event, body, context }) => {
    const { channel, thread_ts, user } = sessionEvent.partial({ user: true }).parse(event);
    if (!user || user === context.botUserId) return Promise.resolve();
    return intake.forThread(channel, thread_ts, body.event_id, { kind: 'renamed' });
  });
}

/** Each listener only stores an entry. Slack is acknowledged once it has, by the receiver. */
export function listen(app: App, intake: Intake): void {
  listenToEvents(app, intake);

  app.command('/arc', ({ command: { user_id: user, channel_id: channel, text, trigger_id, response_url } }) =>
    intake.forDesk(channel, trigger_id, { kind: 'command', user, channel, text, responseUrl: response_url }),
  );

  app.action<BlockAction>(/^arc_/, async ({ action, body }) => {
    const [, name, index] = action.action_id.split('_');
    const verb = VERBS.find((each) => each === name);
    const [panelId, root] = PANEL_ID.exec(action.type === 'button' ? (action.value ?? '') : '') ?? [];
    const channel = body.channel?.id;
    if (!verb || !panelId || !root || !channel) return intake.ignore('not one of our buttons', { channel });
    const click = { verb, index: index ? Number(index) : undefined, panelId, triggerId: body.trigger_id };
    return intake.forThread(channel, root, body.trigger_id, { kind: 'click', user: body.user.id, channel, ...click });
  });

  app.shortcut<MessageShortcut>(
    'ask_about',
    ({ shortcut: { message, message_ts: ts, channel, user, trigger_id, response_url } }) =>
      intake.forDesk(channel.id, trigger_id, {
        kind: 'shortcut',
        user: user.id,
        channel: channel.id,
        responseUrl: response_url,
        triggerId: trigger_id,
        root: typeof message.thread_ts === 'string' ? message.thread_ts : ts,
        ts,
        author: message.bot_id ? undefined : message.user,
        content: contentOf(message),
      }),
  );

  app.view(ANSWER_FORM, async ({ view, body }) => {
    const [channel, reference = ''] = view.private_metadata.split(' ');
    const [panelId, root] = PANEL_ID.exec(reference) ?? [];
    if (!channel || !panelId || !root) return intake.ignore('not one of our forms', { channel });
    return intake.forThread(channel, root, view.id, {
      kind: 'form',
      user: body.user.id,
      channel,
      panelId,
      answers: formAnswers(view),
    });
  });

  app.view(QUESTION_FORM, ({ view, body }) => {
    const [channel = '', draft = ''] = view.private_metadata.split(' ');
    const text = formAnswers(view)[0]?.words ?? '';
    return intake.forDesk(channel, view.id, { kind: 'question', user: body.user.id, channel, draft, text });
  });
}
