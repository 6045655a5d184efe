import { bindThread } from '../../conversation/channel-app.js';
import type { Command } from '../../conversation/command.js';
import type { Heard } from '../../conversation/entries.js';
import type { Listener } from '../../conversation/hooks.js';
import type { Thread } from '../../conversation/thread.js';
import { typedText } from '../../conversation/typed-text.js';
import { Refused, type Action, type Answer, type Visitor } from '../../runtime/action.js';
import type { Content } from '../../slack/events/content.js';
import { say } from '../../ui/answers.js';
import { oneLine } from '../../ui/blocks.js';
import { inQuotes, normalise, unwrapped } from '../../ui/normalise.js';
import { accessToRead } from '../apps/index.js';
import { enqueueMessage, ensureFits, newSession } from './chat.js';
import { MOST_MESSAGE_CHARS, ruleFor, TEST_CHAT, type Saying } from './spec.js';

export const tryCommand: Command = {
  word: 'try',
  usage: '<words>',
  about: 'talk to the app’s draft as a caller',
  task: { label: 'Try the agent', stage: 'build', takes: { words: 'What a caller would say' }, may: ruleFor },
  may: 'use',
  takesAnyWords: true,
  fits: () => true,
  // In a session, `try "Good morning"` is a suggestion for Arc.
  isMeant: (_, { typed }, isInSession) => !isInSession && inQuotes(typed) !== undefined,
  access: (desk, { visitor }) => accessToRead(desk, visitor.app.name),
  async run(desk, { visitor, typed }) {
    const text = unwrapped(typed);
    const { id: user, name, app } = visitor;
    if (!normalise(text)) return say('Add what a caller would say, as in /arc try I lost my card.');
    // The thread would refuse them too, but its first message would be posted by then.
    if (app.production && !visitor.isEditor) {
      desk.audit({ kind: 'refusal', user, app: app.name, outcome: 'not-editor' });
      return say(
        `Only editors may test a production app, because a test chat can run its real tools. If you meant to ask Arc, write: /arc ask try ${oneLine(typed, 200)}`,
      );
    }
    ensureFits(text);
    const root = await desk.postRoot(`🎧 ${name} started a test chat: ${text}`);
    await bindThread(desk, root, app.name);
    return desk.handOver(root, TEST_CHAT.entry, {
      kind: 'test-chat',
      user,
      channel: desk.place.channel,
      receivedAt: visitor.cause.at,
      text,
    });
  },
};

export function starting(thread: Thread, text: string, visitor: Visitor): Action {
  function run(): void {
    thread.open(visitor.id, visitor.app.name, `Test chat: ${text}`);
    const { state } = thread.part(TEST_CHAT);
    state.chat = { listener: 'agent', session: newSession(), variables: {}, hasNewVariables: false };
    enqueueMessage(thread, { text, hadFiles: false, isOpening: true }, visitor.cause);
  }
  return { may: ruleFor(visitor.app), run };
}

/** In a test chat, a message is a caller's. */
function asCaller(thread: Thread, { content, ts }: { content: Content; ts: string }, visitor: Visitor): Heard {
  function run(): Answer {
    const text = typedText(thread, content.text).trim();
    if (!text) throw new Refused(say('This was not sent: only typed words reach the agent in a test chat.'));
    ensureFits(text);
    thread.ensureRoom(visitor.id);
    const hadFiles = content.files.length + content.quotes.length > 0;
    return enqueueMessage(thread, { ts, text, hadFiles, isOpening: false }, visitor.cause);
  }
  return { may: ruleFor(visitor.app), run, passesOn: true };
}

/** What is typed just after a press of Hand to Arc is meant for Arc, though the chat is not handed over yet. */
export function callerListener(thread: Thread): Listener | undefined {
  const { state, panels } = thread.part(TEST_CHAT);
  if (state.chat?.listener !== 'agent' || panels('test-answer').some(({ id }) => thread.isAsking(id))) return undefined;
  return {
    hear: (message, visitor) => asCaller(thread, message, visitor),
    crowdHint:
      'Others are part of this test chat now, so the agent hears only the messages that mention Arc. To ask Arc itself, press Hand to Arc.',
  };
}

export function asEdited(thread: Thread, message: Saying, content: Content): Saying | undefined {
  const text = typedText(thread, content.text).trim();
  return text && text.length <= MOST_MESSAGE_CHARS ? { ...message, text } : undefined;
}
