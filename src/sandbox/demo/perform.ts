import type { Ack, SlackSandbox } from '../slack/index.js';
import type { Act } from './protocol.js';

async function answered(ack: Promise<Ack>): Promise<void> {
  if (!(await ack).ok) throw new Error('Arc did not respond in time.');
}

async function say(
  slack: SlackSandbox,
  { user, channel, threadTs, text, files }: Act & { type: 'say' },
): Promise<void> {
  const command = /^\/\w+(?=\s|$)/.exec(text)?.[0];
  if (command) {
    if (command.toLowerCase() !== '/arc') throw new Error(`${command} is not a command here. Try /arc help.`);
    if (threadTs) throw new Error('Slack does not run /arc in threads. Mention @Arc instead.');
    if (files.length > 0) throw new Error('A command cannot carry files. Mention @Arc instead.');
    return answered(slack.command(`/arc${text.slice(command.length)}`, { user, channel }));
  }
  if (!text.trim() && files.length === 0) throw new Error('There is nothing to send.');
  slack.say({
    user,
    channel,
    text,
    thread: threadTs ? { channel, ts: threadTs } : undefined,
    files: files.map(({ base64, ...file }) => ({ ...file, content: Buffer.from(base64, 'base64') })),
  });
}

/** Does in the sandbox what the visitor did on the page. An error's message is for the visitor. */
export async function perform(slack: SlackSandbox, act: Act): Promise<void> {
  const { user } = act;
  if (!slack.people.has(user)) throw new Error('There is no such person.');
  switch (act.type) {
    case 'say':
      return say(slack, act);
    case 'click':
      return answered(slack.click(typeof act.on === 'string' ? slack[act.on](user) : act.on, act.control, user));
    case 'submit':
      return answered(slack.submit(act.values, user)).catch((error: unknown) => {
        // The form shows its own errors.
        if (Object.keys(slack.modal(user)?.errors ?? {}).length === 0) throw error;
      });
    case 'close':
      return slack.closeModal(user);
    case 'shortcut':
      return answered(slack.shortcut(act.on, 'ask_about', user));
    // These two are events, and nobody waits for an event's ack.
    case 'stop':
      return void slack.nativeStop(act.on, user);
    case 'open':
      return void slack.openTab(act.tab, user);
  }
}
