import type { Ack, MessageRef, SeenMessage, SlackSandbox } from '../slack/index.js';
import { asAttachment } from './forwarding.js';
import type { Act, Outcome } from './protocol.js';

type ActOf<Type extends Act['type']> = Extract<Act, { type: Type }>;

async function answered(ack: Promise<Ack>): Promise<Outcome> {
  if (!(await ack).ok) throw new Error('Arc did not respond in time.');
  return {};
}

function visibleMessage(slack: SlackSandbox, ref: MessageRef, user: string): SeenMessage {
  const message = slack.channels.get(ref.channel)?.members.has(user) ? slack.message(ref) : undefined;
  if (!message) throw new Error('That message is gone.');
  return message;
}

function ownMessage(slack: SlackSandbox, ref: MessageRef, user: string): SeenMessage {
  const message = visibleMessage(slack, ref, user);
  if (message.user !== user) throw new Error('You can change only your own messages.');
  return message;
}

const threadOf = ({ channel, ts, threadTs = ts }: SeenMessage): MessageRef => ({ channel, ts: threadTs });

function outcomeOf(slack: SlackSandbox, said: MessageRef, user: string): Outcome {
  const message = visibleMessage(slack, said, user);
  const isForArc = message.channel === slack.dm(user) || message.fallback.includes('<@UARC>');
  return isForArc ? { asked: threadOf(message) } : {};
}

async function say(slack: SlackSandbox, { user, channel, threadTs, text, files }: ActOf<'say'>): Promise<Outcome> {
  const command = /^\/\w+(?=\s|$)/.exec(text)?.[0];
  if (command) {
    if (command.toLowerCase() !== '/arc') throw new Error(`${command} is not a command here. Try /arc help.`);
    if (threadTs) throw new Error('Slack does not run /arc in threads. Mention @Arc instead.');
    if (files.length > 0) throw new Error('A command cannot carry files. Mention @Arc instead.');
    return answered(slack.command(`/arc${text.slice(command.length)}`, { user, channel }));
  }
  if (!text.trim() && files.length === 0) throw new Error('There is nothing to send.');
  const said = slack.say({
    user,
    channel,
    text,
    thread: threadTs ? { channel, ts: threadTs } : undefined,
    files: files.map(({ base64, ...file }) => ({ ...file, content: Buffer.from(base64, 'base64') })),
  });
  return outcomeOf(slack, said, user);
}

function forward(slack: SlackSandbox, { user, on, channel, text }: ActOf<'forward'>): Outcome {
  const attachments = [asAttachment(slack, visibleMessage(slack, on, user))];
  return outcomeOf(slack, slack.say({ user, channel, text, attachments }), user);
}

async function prompt(slack: SlackSandbox, { user, channel, text, forwards }: ActOf<'prompt'>): Promise<Outcome> {
  const addressed = channel === slack.dm(user) || /^\/|@Arc\b/.test(text) ? text : `@Arc ${text}`;
  if (!forwards) return say(slack, { type: 'say', user, channel, text: addressed, files: [] });
  const on = slack.say({ user: 'UOTHER', text: forwards });
  return forward(slack, { type: 'forward', user, on, channel, text: addressed });
}

function edit(slack: SlackSandbox, { user, on, text }: ActOf<'edit'>): Outcome {
  const { files, attachments } = ownMessage(slack, on, user);
  if (!text.trim() && files.length + attachments.length === 0)
    throw new Error('A message cannot be empty. Delete it instead.');
  void slack.edit(on, text);
  return outcomeOf(slack, on, user);
}

/**
 * Does in the sandbox what the visitor did on the page. An error's message is for the visitor.
 * Slack waits for the bot's answer to a command, a click or a form, but not to an event.
 */
export async function perform(slack: SlackSandbox, act: Act): Promise<Outcome> {
  const { user } = act;
  if (!slack.people.has(user)) throw new Error('There is no such person.');
  switch (act.type) {
    case 'say':
      return say(slack, act);
    case 'prompt':
      return prompt(slack, act);
    case 'forward':
      return forward(slack, act);
    case 'edit':
      return edit(slack, act);
    case 'delete':
      void slack.delete(ownMessage(slack, act.on, user));
      return {};
    case 'click':
      return answered(slack.click(typeof act.on === 'string' ? slack[act.on](user) : act.on, act.control, user));
    case 'submit':
      return answered(slack.submit(act.values, user)).catch((error: unknown) => {
        // The form shows its own errors.
        if (Object.keys(slack.modal(user)?.errors ?? {}).length === 0) throw error;
        return {};
      });
    case 'close':
      await slack.closeModal(user);
      return {};
    case 'shortcut': {
      const asked = threadOf(visibleMessage(slack, act.on, user));
      await answered(slack.shortcut(act.on, 'ask_about', user));
      return { asked };
    }
    case 'stop':
      void slack.nativeStop(act.on, user);
      return {};
    case 'open':
      void slack.openTab(act.tab, user);
      return {};
  }
}
