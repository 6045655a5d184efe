import { THREAD_GONE } from '../../slack/writers/posting.js';
import type { Barred, Write } from '../../studio/gate/check.js';
import { cannotPost } from '../../ui/answers.js';
import { OwnFailure } from '../../ui/failure.js';
import { messageOf } from '../request.js';
import { revisionOf } from '../revisions.js';
import type { RunningTurn } from './running-turn.js';

// What must hold for a request to leave.

/** Where nobody can see the reply or stop it, Arc must not change the app. */
export function ensureVisible({ thread, request, reply }: RunningTurn): void {
  const refusal = thread.panels.display.refusal(reply);
  if (!refusal) return;
  const why = cannotPost('Your request was not sent to Arc.', thread.place.channel, refusal);
  // Outside the thread, which may be the very thing that is locked. Whoever deleted their question needs no telling.
  if (refusal !== THREAD_GONE) thread.whisperSoon({ ...thread.audienceOf(request), isInThread: false }, why);
  throw new OwnFailure('CANNOT_POST');
}

/** The turn's request, as the gate sees it. */
export function writeOf({ thread, request, kind, signal, approval }: RunningTurn): Write {
  const { body } = request;
  return {
    app: thread.link.app,
    // To join a turn sends nothing, so it cannot be too late.
    cause: body.kind === 'join' ? { ...request, at: Date.now(), late: false } : request,
    may: kind.may(thread, body),
    effect: body.kind === 'join' ? 'wordless' : (kind.effect?.(body) ?? (approval ? 'change' : 'request')),
    signal,
    barred: () => kind.barred?.(thread, body) ?? [],
    awaits: revisionOf(messageOf(request)?.ts),
  };
}

/** What follows from the gate's no, besides the reason in the reply. */
export function heedGate(turn: RunningTurn, { reason, whisper, stoppedBy }: Barred): void {
  const { thread, request } = turn;
  if (reason === 'STOPPED') turn.stop({ cause: { kind: 'person', by: stoppedBy ?? request.by }, dropped: [] });
  if (whisper) thread.whisperSoon(thread.audienceOf(request), whisper);
}
