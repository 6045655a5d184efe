import { isDm } from '../slack/place.js';
import { say } from '../ui/answers.js';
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
  const hint = thread.listener?.crowdHint ?? HINTS[how];
  thread.spawn('hint', async () => {
    await thread.save();
    await thread.whisper({ ...thread.place, user: starter }, say(hint));
  });
}
