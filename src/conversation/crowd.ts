import { isDm } from '../slack/place.js';
import { fleeting, say } from '../ui/answers.js';
import type { ThreadLane } from './thread-lane.js';
import { starterOf } from './which-app.js';

const HINTS = {
  spoke:
    'Others are talking in this thread too, so from now on Arc answers only when you mention it or press a button.',
  spokenTo:
    'That message names somebody else, so it was not sent to Arc. From now on Arc answers here only when you mention it or press a button.',
};

/** Once a second person has spoken or been spoken to, plain replies may be meant for each other. */
export function noticeCrowd(thread: ThreadLane, ts?: string, how: keyof typeof HINTS = 'spoke'): void {
  const { talk } = thread.record;
  const starter = starterOf(thread);
  if (talk.crowded || !starter || isDm(thread.place.channel)) return;
  talk.crowded = true;
  talk.crowdedTs = ts;
  talk.owesHint = how;
  // Until now only the starter has asked here. One who has gone would miss the hint, and a DM is too much for it.
  const at = thread.record.lastAskedAt ?? 0;
  if (Date.now() - at < thread.services.timing.presentMs) giveHint(thread, starter);
}

/** For when the starter is here, as when a reply of theirs has just gone unheard. */
export function giveHint(thread: ThreadLane, starter: string): void {
  const { talk } = thread.record;
  if (!talk.owesHint) return;
  const hint = thread.listener?.crowdHint ?? HINTS[talk.owesHint];
  talk.owesHint = undefined;
  const audience = thread.audienceOf({ by: { id: starter }, channel: thread.place.channel, at: Date.now() });
  thread.whisperSoon({ ...audience, isInThread: audience.isInThread || !!talk.crowdedTs }, fleeting(say(hint)));
}
