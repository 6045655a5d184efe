import { type Action, type Answer, type Visitor } from '../runtime/action.js';
import type { Content } from '../slack/events/content.js';
import { mentionedIds } from '../slack/events/message-text.js';
import { say } from '../ui/answers.js';
import { bareWords } from '../ui/normalise.js';
import { lineOf } from './command-line.js';
import type { Word } from './command.js';
import { stoppingEverywhere } from './stop-everywhere.js';
import { isSureStop, stopIn, type StopSaid } from './stop-words.js';
import { isAnythingAfoot, stopping } from './stop.js';
import type { ThreadLane } from './thread-lane.js';
import { typedText } from './typed-text.js';

export const STOP_WORD: Word<ThreadLane> = {
  word: 'stop',
  action: (thread, visitor) => stopping(thread, visitor),
  withoutSession: (thread, visitor, isAtTop) =>
    isAtTop ? stoppingEverywhere(thread, visitor.id) : stopping(thread, visitor),
};

const REST_UNSENT = say(
  'Your message was taken as Stop, so the rest of it was not sent to Arc. If that is a request, send it by itself.',
);

/** A stop that came with more words says what became of them. */
export function withRestUnsent(stop: Action, said: StopSaid | undefined): Action {
  if (!said?.hasMore) return stop;
  async function run(): Promise<Answer> {
    const answer = await stop.run();
    return answer ? { ...answer, blocks: [...answer.blocks, ...REST_UNSENT.blocks] } : REST_UNSENT;
  }
  return { ...stop, run };
}

export const HELP_WORD: Word<ThreadLane> = {
  word: 'help',
  action: (thread, visitor) => thread.registry.help(thread, visitor),
  withoutSession: (thread, visitor) => thread.registry.help(thread, visitor),
};

export function hasOnlyText({ files, quotes, skipped }: Content): boolean {
  return files.length + quotes.length + skipped.length === 0;
}

/** The message as `bareWords`, if it is short and only text. */
export function bareMessage(thread: ThreadLane, content: Content): string {
  return hasOnlyText(content) && content.text.length < 100 ? bareWords(typedText(thread, content.text)) : '';
}

function isStop(thread: ThreadLane, content: Content): boolean {
  const said = stopIn(typedText(thread, content.text));
  if (!said || !(said.hasMore || hasOnlyText(content))) return false;
  if (isSureStop(said)) return true;
  // With nothing to stop, "cancel" or "Stop, and transfer the caller" may be the answer to a question of Arc's.
  const isAfoot = said.strength === 'everyday' ? thread.isBusy || thread.queue.length > 0 : isAnythingAfoot(thread);
  return isAfoot || (said.hasMore && thread.arrivals.has((entry) => 'content' in entry && entry.content !== content));
}

/** The command that a message is, if it is one. */
export function wordIn(thread: ThreadLane, content: Content): Word<ThreadLane> | undefined {
  if (isStop(thread, content)) return STOP_WORD;
  const words = bareMessage(thread, content);
  const name = words.replace(/^please | please$/, '').replace(' ', '');
  return thread.registry.words.find(({ word }) => word === name);
}

/** What was typed, without a "please" at either end. A note after a colon keeps its own. */
export function withoutPlease(thread: ThreadLane, { text }: Content): string {
  return typedText(thread, text)
    .trim()
    .replace(/^please,? |(?<=^[^:：]{1,100}?),? please[.!]?$/gi, '');
}

/** The action for a command that has more words after it, as in "release phone line". */
export async function phraseIn(thread: ThreadLane, content: Content, visitor: Visitor): Promise<Action | undefined> {
  const { word: first, rest, mark } = lineOf(withoutPlease(thread, content));
  if (!rest || mark === ',' || !hasOnlyText(content)) return undefined;
  return thread.registry.words.find(({ word }) => word === first)?.withRest?.(thread, visitor, rest);
}

/** Where a feature takes the thread's messages, a command needs a mention: a caller may well say "help" or "stop". */
export function mentionedWordIn(thread: ThreadLane, content: Content): Word<ThreadLane> | undefined {
  const isMentioned = mentionedIds(content.text).includes(thread.services.chat.identity.botUserId);
  return isMentioned ? wordIn(thread, content) : undefined;
}
