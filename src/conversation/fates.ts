import { DAY_MS } from '../process/timing.js';
import { addresseeOf } from '../slack/events/addressee.js';
import { isDm } from '../slack/place.js';
import type { EntryOf } from './entries.js';
import type { ThreadLane } from './thread-lane.js';

// What has become of each of a thread's latest messages. It makes a message count once, in its latest form, in
// whatever order Slack delivers it, its edits and its deletion.

const KEPT = 100;
const DELETED = 'deleted';

function withLatest(list: string[], ts: string): string[] {
  return [...list.filter((each) => each !== ts), ts].slice(-KEPT);
}

function withEntry<T>(map: Record<string, T>, ts: string, value: T): Record<string, T> {
  const others = Object.entries(map).filter(([each]) => each !== ts);
  return Object.fromEntries([...others, [ts, value] as const].slice(-KEPT));
}

export function markAddressed({ record: { talk } }: ThreadLane, ts: string): void {
  talk.addressed = withLatest(talk.addressed, ts);
}

/** Slack may yet deliver the message as it was first written. */
export function supersede({ record: { talk } }: ThreadLane, ts: string): void {
  talk.superseded = withLatest(talk.superseded, ts);
}

/** Without `editedTs`, it was deleted. */
export function noteRevised({ record: { talk } }: ThreadLane, ts: string, editedTs = DELETED): void {
  talk.revised = withEntry(talk.revised, ts, editedTs);
}

/** A later edit, or the deletion, has overtaken it. */
export function isOutdated({ record: { talk } }: ThreadLane, { ts, editedTs }: EntryOf<'edited'>): boolean {
  const latest = talk.revised[ts] ?? '';
  return latest === DELETED || (!!editedTs && editedTs < latest);
}

/** When the message came to read as it does. */
export function writtenTs({ record: { talk } }: ThreadLane, ts: string): string {
  return talk.revised[ts] ?? ts;
}

export function noteFate({ record: { talk } }: ThreadLane, ts: string, fate: 'open' | 'spent'): void {
  talk.fates = withEntry(talk.fates, ts, fate);
}

/** Whoever corrects a message a day later is tidying up, unless they add the mention. */
export function lapseIfOld(thread: ThreadLane, { ts, editedTs = ts, gainedMention }: EntryOf<'edited'>): void {
  const { fates } = thread.record.talk;
  const isOld = (Number(editedTs) - Number(writtenTs(thread, ts))) * 1000 > DAY_MS;
  if (isOld && !gainedMention && fates[ts] === 'open') delete fates[ts];
}

/** Whether an edit is to be heard as a new message. `isAlone`: its author needs no mention here. */
export function isNewMessage(thread: ThreadLane, edit: EntryOf<'edited'>, isAlone: boolean): boolean {
  const { talk } = thread.record;
  const { ts, channel, content, user } = edit;
  if (talk.addressed.includes(ts) || talk.fates[ts]) return talk.fates[ts] === 'open';
  // Slack may deliver an edit before its message. An older message that is merely corrected is no request.
  const isRecent = Date.now() - Number(ts) * 1000 < thread.services.timing.staleMs;
  const isDirect = isDm(channel) || addresseeOf(content.text, user, thread.services.chat.identity) === 'bot';
  return edit.gainedMention || (isRecent && ts > (talk.heardTs ?? '') && (isDirect || isAlone));
}
