import { answering, type Action, type Answer, type Visitor } from '../runtime/action.js';
import type { EntryKinds } from '../runtime/entries.js';
import { say, THREAD_UNKNOWN } from '../ui/answers.js';
import { asking, askingByLink } from './asking.js';
import type { Word } from './command.js';
import type { EntryOf, Heard, Said, ThreadEntry } from './entries.js';
import { markAddressed } from './fates.js';
import { withFirstSign } from './first-sign.js';
import { noteChatter } from './hearing.js';
import { readAhead } from './ledger/read-ahead.js';
import { commanding, hinting, mayBeCommand } from './mentioned-command.js';
import { recall } from './recall.js';
import type { MessageBody } from './request.js';
import { applyDeletion, hearsEdit, hearsMessage, once } from './revisions.js';
import { applyMembership } from './shut-out.js';
import { hasAnythingToStop, stoppingEverywhere } from './stop-everywhere.js';
import { stopIn } from './stop-words.js';
import { isAnythingAfoot, stopping } from './stop.js';
import type { ThreadLane } from './thread-lane.js';
import { typedText, withNames } from './typed-text.js';
import { choosingByName } from './which-app-buttons.js';
import { askedTs } from './which-app.js';
import { bareMessage, hasOnlyText, mentionedWordIn, phraseIn, STOP_WORD, withRestUnsent, wordIn } from './words.js';

async function diverting(thread: ThreadLane, said: Said, visitor: Visitor): Promise<Heard | undefined> {
  const { listener } = thread;
  const { content, ts } = said;
  if (!listener || mentionedWordIn(thread, content)) return undefined;
  return (await commanding(thread, said, visitor)) ?? listener.hear({ content, ts }, visitor);
}

function obeying(
  thread: ThreadLane,
  word: Word<ThreadLane>,
  visitor: Visitor,
  isAtTop: boolean,
): Action | Promise<Action> {
  if (thread.record.link) return word.action(thread, visitor);
  const nothing = say(`This thread has no session with Arc, so there is nothing to ${word.verb ?? word.word}.`);
  return word.withoutSession?.(thread, visitor, isAtTop) ?? answering(thread.record.lost ? THREAD_UNKNOWN : nothing);
}

async function routeMessage(thread: ThreadLane, said: Said, visitor: Visitor): Promise<Heard> {
  const diverted = thread.listener && (await diverting(thread, said, visitor));
  if (diverted) return diverted;
  const { content, ts } = said;
  const isAtTop = ts === thread.root;
  const word = wordIn(thread, content);
  if (word === STOP_WORD) thread.record.talk.stoppedTs[visitor.id] = said.editedTs ?? ts;
  // A stop that has something to stop does not wait for Slack.
  const isPressing = word === STOP_WORD && (isAnythingAfoot(thread) || thread.arrivals.beforeUrgent().length > 0);
  const first = isPressing ? undefined : await recall(thread, ts, { mayGoOn: word !== STOP_WORD });
  const text = typedText(thread, content.text);
  const action = word && (await obeying(thread, word, visitor, isAtTop));
  const stop = stopIn(text);
  if (action) return withRestUnsent(action, stop);
  if (isAtTop && stop && (stop.hasMore || hasOnlyText(content)) && (await hasAnythingToStop(thread, visitor.id)))
    return withRestUnsent(stoppingEverywhere(thread, visitor.id), stop);
  if (isAtTop && hasOnlyText(content) && !text.trim())
    return { ...(await thread.registry.help(thread, visitor)), staysOpen: true };
  return (
    choosingByName(thread, bareMessage(thread, content), visitor) ??
    (await phraseIn(thread, content, visitor)) ??
    (await commanding(thread, said, visitor)) ??
    (await hinting(thread, said, visitor)) ?? {
      ...(await askingByLink(thread, { kind: 'message', content, ts }, visitor, first)),
      passesOn: true,
    }
  );
}

/** Names are looked up before anything keeps the words. A stop does not wait for that. */
async function routeOnce(thread: ThreadLane, said: EntryOf<'message' | 'edited'>, visitor: Visitor): Promise<Action> {
  const { content } = said;
  if (wordIn(thread, content) !== STOP_WORD) content.text = await withNames(thread, content.text);
  return once(thread, said, await routeMessage(thread, said, visitor));
}

async function routeAsk(
  thread: ThreadLane,
  { content, upTo, about, app, button }: EntryOf<'ask'>,
  visitor: Visitor,
): Promise<Action> {
  content.text = await withNames(thread, content.text);
  const body: MessageBody = { kind: 'message', content, upTo, about, button };
  // A command's thread is new. The shortcut's may not be, whichever message it picked.
  const first = upTo || thread.record.lost ? await recall(thread, askedTs(body, visitor)) : undefined;
  return app ? asking(thread, body, visitor, app) : askingByLink(thread, body, visitor, first);
}

/** It is noted only at the end, so that a crash before then has the entry handled afresh. */
async function noteAddressed(
  thread: ThreadLane,
  { ts, user, shared, content }: Said,
  handle: () => Promise<Answer>,
): Promise<Answer> {
  // Somebody could write here, so the bot may be back too.
  thread.panels.display.mend();
  if (
    ts === thread.root &&
    !thread.record.link &&
    !shared &&
    !wordIn(thread, content) &&
    !mayBeCommand(thread, content)
  )
    readAhead(thread, user);
  const answer = await withFirstSign(thread, user, handle);
  markAddressed(thread, ts);
  return answer;
}

export const threadEntryKinds: EntryKinds<ThreadLane, ThreadEntry> = {
  message: {
    from: 'person',
    hears: hearsMessage,
    isUrgent: (thread, { content }) => wordIn(thread, content) === STOP_WORD,
    during: noteAddressed,
    route: routeOnce,
  },
  edited: {
    from: 'person',
    hears: hearsEdit,
    during: noteAddressed,
    route: routeOnce,
  },
  deleted: { from: 'bot', apply: applyDeletion },
  chatter: { from: 'bot', apply: (thread, { ts }) => noteChatter(thread, ts) },
  ask: { from: 'person', route: routeAsk },
  stop: {
    from: 'person',
    isUrgent: () => true,
    hears(thread, { native }) {
      // Slack shows its Stop only on a spinner, which is ours to end even if we knew of none.
      if (native) thread.record.published.status = 'processing';
      return true;
    },
    route: (thread, { native }, visitor) => stopping(thread, visitor, { ownOnly: !native }),
  },
  renamed: { from: 'bot', apply: (thread) => void (thread.record.memory.titledBy = 'person') },
  membership: { from: 'bot', apply: applyMembership },
};
