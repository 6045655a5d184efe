import { Refused } from '../../runtime/action.js';
import { ensureNotFrozen } from '../../runtime/freezes.js';
import { AppRemoved, checkAgain, TooLate } from '../../runtime/router.js';
import { refusalOf } from '../../slack/error.js';
import { THREAD_GONE } from '../../slack/writers/posting.js';
import { say } from '../../ui/answers.js';
import { OwnFailure } from '../../ui/failure.js';
import { messageOf } from '../request.js';
import { wasStopped } from '../stop-everywhere.js';
import type { RunningTurn } from './running-turn.js';

// What must hold for a request to leave.

/** Where nobody can see the reply or stop it, Arc must not change the app. */
export function ensureVisible({ thread, request, reply }: RunningTurn): void {
  const refusal = thread.panels.display.refusal(reply);
  if (!refusal) return;
  const user = request.by.id;
  const why = say(
    `Your request was not sent to Arc, because Slack does not let the bot post in that thread (${refusal}). Ask somewhere else.`,
  );
  // Outside the thread, which may be the very thing that is locked. Whoever deleted their question needs no telling.
  const tell = (): Promise<void> =>
    thread.whisper({ channel: thread.place.channel, user }, why).catch((error: unknown) => {
      if (!refusalOf(error)) throw error;
      return thread.services.chat.dm(user, why, thread.signal);
    });
  if (refusal !== THREAD_GONE) thread.spawn('refusal', tell);
  throw new OwnFailure('CANNOT_POST');
}

/** Its sender may still ask for it and has not taken it back, and no freeze is in its way. */
export async function ensureAllowed(turn: RunningTurn): Promise<void> {
  const { thread, request, kind, signal } = turn;
  try {
    await checkAgain(thread, request, kind.may(thread, request.body), signal);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (error instanceof AppRemoved) throw new OwnFailure('APP_REMOVED');
    if (error instanceof TooLate) throw new OwnFailure('TOO_LATE');
    thread.spawn('refusal', () => thread.whisper({ ...thread.place, user: request.by.id }, error.answer));
    throw new OwnFailure('NOT_ALLOWED');
  }
  const [isStopped] = await Promise.all([
    wasStopped(thread, request),
    ensureNotFrozen(thread, thread.link.app, request.by.id, turn.approval ? 'change' : 'request'),
  ]);
  if (isStopped) turn.stop({ cause: { kind: 'person', by: request.by }, dropped: [] });
  // An edit or a deletion of its message may wait behind somebody else's look-up.
  const ts = messageOf(request)?.ts;
  const isRevised = (): boolean =>
    thread.arrivals.has((entry) => entry.ts === ts && ['edited', 'deleted'].includes(entry.kind));
  await thread.tasks.stirred.until(() => !isRevised(), signal);
  await thread.arrivals.calm();
  signal.throwIfAborted();
}
