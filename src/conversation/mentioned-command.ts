import type { Visitor } from '../runtime/action.js';
import { addresseeOf } from '../slack/events/addressee.js';
import type { Content } from '../slack/events/content.js';
import { escape } from '../slack/message.js';
import { isDm } from '../slack/place.js';
import { normalise } from '../ui/normalise.js';
import { appsMeant } from './command-app.js';
import { begins, callOf, ensureNamesKnown, fits, isMeant, lineOf, type Typing } from './command-line.js';
import { deskEntry, deskLane, mentionDeskId, type Heard, type Said } from './entries.js';
import { nearMiss } from './near-miss.js';
import type { ThreadLane } from './thread-lane.js';
import { typedText } from './typed-text.js';
import { isBareVerdict } from './verdicts.js';
import { openQuestions } from './which-app.js';
import { hasOnlyText, STOP_WORD, withoutPlease } from './words.js';

// A message may be one of the commands of `/arc`, or nearly one. It is far more often a request, so it must leave no doubt.

const MOST_CHARS = 2_000;

/** Arc or the bot may have asked something here, so a reply may be the answer. */
function isInSession(thread: ThreadLane): boolean {
  const { link, lost } = thread.record;
  return !!(link ?? lost) || openQuestions(thread).length > 0;
}

/** A caller may well say "freeze". And in a session, a word in quotes or code is a name for Arc. */
function isOnlySaid(thread: ThreadLane, text: string): boolean {
  return !!thread.listener || (isInSession(thread) && /^\S*["'`(]/.test(normalise(text)));
}

/** Undefined if it cannot be a command. In a session, a reply with no mention is an answer to Arc, whatever it says. */
function lineIn(
  thread: ThreadLane,
  { content, user }: Pick<Said, 'content' | 'user'>,
): Pick<Typing, 'text' | 'line'> | undefined {
  if (!hasOnlyText(content) || content.text.length > MOST_CHARS) return undefined;
  if (isInSession(thread) && addresseeOf(content.text, user, thread.services.chat.identity) !== 'bot') return undefined;
  const text = escape(withoutPlease(thread, content).replace(/^\/arc\s+/i, ''));
  return { text, line: lineOf(text) };
}

/** A guess that needs no look-up, for a caller to which a wrong one does no harm. */
export function mayBeCommand(thread: ThreadLane, content: Content): boolean {
  const line = lineOf(withoutPlease(thread, content).slice(0, MOST_CHARS));
  return line.rest.split(' ').length <= 2 && thread.registry.commands.some((each) => begins(line, each));
}

/** Hands a command to a desk of its own, which checks and runs it as if it had come with `/arc`. */
export async function commanding(thread: ThreadLane, said: Said, visitor: Visitor): Promise<Heard | undefined> {
  const { words, commands } = thread.registry;
  const typed = lineIn(thread, said);
  const command = typed && commands.find((each) => begins(typed.line, each));
  // Some are a thread's own words too, and know more there.
  if (!typed || !command || words.some(({ word }) => word === command.word)) return undefined;
  if (command.actsAtOnce && isOnlySaid(thread, typed.text)) return undefined;
  const [apps, { app, of }] = await Promise.all([appsMeant(thread), thread.appInUse()]);
  const call = await callOf(thread, command, { ...typed, visitor, apps });
  const inSession = isInSession(thread);
  const test = call.argument || inSession ? isMeant : fits;
  if (!(await test(thread, command, call, inSession))) {
    await ensureNamesKnown(thread, command, call);
    return undefined;
  }
  const { user, channel, shared, ts, isAway } = said;
  const { mail } = thread.services;
  const receivedAt = visitor.cause.at;
  const id = mentionDeskId(ts, receivedAt);
  const entry = {
    kind: 'command',
    user,
    channel,
    shared,
    receivedAt,
    isAway,
    text: typed.text,
    app: of === 'thread' ? app : undefined,
    inThread: ts === thread.root ? undefined : thread.root,
  } as const;
  const run = (): Promise<void> => thread.persist(() => mail.send(deskEntry, deskLane(mail, channel, id), id, entry));
  // It waits for a sign-in here, where Stop, an edit and a deletion reach it.
  const account = command.needsAccount ? 'needed' : undefined;
  // This rule also admits in an approvals channel where the bot answers nothing else.
  return { may: { owner: user }, app: apps[0], anyApp: true, account, run };
}

/** A yes or no where copies of requests are shown. It would start a session that knows nothing of them. */
function isForButton(thread: ThreadLane, { content, channel, ts }: Said): boolean {
  if (isInSession(thread) || !hasOnlyText(content) || !isBareVerdict(typedText(thread, content.text))) return false;
  if (isDm(channel)) return ts !== thread.root;
  return thread.services.policy.rules.apps.some(({ approvals }) => approvals === channel);
}

/** For a message that is a slip for a command, or stands in for a button. */
export async function hinting(thread: ThreadLane, said: Said, visitor: Visitor): Promise<Heard | undefined> {
  const { words, commands } = thread.registry;
  const typed = lineIn(thread, said);
  const known = { commands, words: [STOP_WORD, ...words].map(({ word }) => word) };
  const where = isInSession(thread) ? 'session' : 'message';
  const miss = isForButton(thread, said)
    ? ({ word: '', works: 'asButton' } as const)
    : typed && (await nearMiss(thread, known, { ...typed, visitor }, where));
  if (!miss) return undefined;
  const { content, ts, user, channel } = said;
  const hint = { type: 'hint', id: thread.newPanelId(), ...miss, content, ts } as const;
  return { may: 'use', anyApp: true, run: () => thread.own.privately(hint, { user, channel }), staysOpen: true };
}
