import { lookUp } from '../runtime/look-up.js';
import { addresseeOf, type Addressee } from '../slack/events/addressee.js';
import { isDm } from '../slack/place.js';
import { giveHint, noticeCrowd } from './crowd.js';
import type { Said } from './entries.js';
import { inheritSession } from './moved-thread.js';
import { isOlderThanStore, recall } from './recall.js';
import { hasWork } from './stop.js';
import type { ThreadLane } from './thread-lane.js';
import { starterOf } from './which-app.js';
import { STOP_WORD, wordIn } from './words.js';

// The one place that decides whether a message is meant for the bot.

/** A tool that posts with a person's token looks just like an app, until its user is looked up. */
async function isPerson(thread: ThreadLane, user: string): Promise<boolean> {
  const person = await lookUp(thread, () => thread.services.directory.person(user));
  return person?.standing === 'member' || person?.standing === 'guest';
}

/** The starter, before anybody else has spoken or been spoken to. Slack may deliver a message after a later one. */
export function isAlone(thread: ThreadLane, { user, ts, editedTs = ts }: Said): boolean {
  const { talk } = thread.record;
  return user === starterOf(thread) && (!talk.crowded || editedTs < (talk.crowdedTs ?? ''));
}

/** One rule for a new message and for an edit. */
export function whoIsMeant(thread: ThreadLane, said: Said): Addressee {
  const { user, ts, content } = said;
  // Nobody else is in a DM, so a name there is only spoken of.
  if (isDm(said.channel)) return 'bot';
  const addressee = addresseeOf(content.text, user, thread.services.chat.identity);
  if (addressee !== 'nobody' || ts === thread.root) return addressee;
  const stopsOwnWork = wordIn(thread, content) === STOP_WORD && hasWork(thread, user);
  return isAlone(thread, said) || stopsOwnWork ? 'bot' : 'nobody';
}

function whyNot(thread: ThreadLane, said: Said): string | undefined {
  const { user, ts } = said;
  if (user !== starterOf(thread)) noticeCrowd(thread, ts);
  const meant = whoIsMeant(thread, said);
  if (meant === 'others') noticeCrowd(thread, ts, 'spokenTo');
  return { bot: undefined, others: 'addressed to somebody else', nobody: 'not addressed to the bot' }[meant];
}

/** Something was said that Arc has not heard. */
export function noteChatter({ record: { talk } }: ThreadLane, ts: string): void {
  if (ts > talk.chatterTs) talk.chatterTs = ts;
}

/** A reply with no mention is for the bot in a thread of its own, even one that it has lost. */
async function recallForReply(thread: ThreadLane, { content, user, channel, ts }: Said): Promise<void> {
  const { record, services } = thread;
  if (record.link || isDm(channel) || addresseeOf(content.text, user, services.chat.identity) === 'bot') return;
  // People's own threads are read once, not for every reply.
  if (!record.lost && (record.isRecalled || !(await thread.persist(() => isOlderThanStore(services, thread.root)))))
    return;
  record.isRecalled = !!(await recall(thread, ts, { mayGoOn: wordIn(thread, content) !== STOP_WORD }));
}

export async function isForBot(thread: ThreadLane, said: Said): Promise<boolean> {
  const { ts } = said;
  if (!thread.record.link && ts !== thread.root) {
    await inheritSession(thread);
    await recallForReply(thread, said);
  }
  const isApp = said.viaApp && !(await isPerson(thread, said.user));
  const why = isApp ? 'sent by an app' : whyNot(thread, said);
  if (!why) return true;
  noteChatter(thread, ts);
  if (!isApp && said.user === starterOf(thread)) giveHint(thread, said.user);
  thread.log.info({ ts, why }, 'event ignored');
  return false;
}
