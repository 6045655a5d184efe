import type { ArcRequest } from '../../google/arc.js';
import { GoogleError, hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import type { Permit } from '../../google/permit.js';
import { housekeeping, sendOnce } from '../../studio/gate/gate.js';
import { buttonOf, comesFrom, textBodyOf, type Body } from '../request.js';
import { withdrawUnsent } from '../revisions.js';
import { writeOf } from './checks.js';
import type { RunningTurn } from './running-turn.js';
import { confirmDelivery } from './session.js';

const UNSENT_ATTEMPTS = 3;

/** A request as it was composed, and the body that it was composed from. */
export interface Composed {
  request: ArcRequest;
  body: Body;
}

/** Uses up the button whose words the turn has sent, so that nothing sends them again. */
export async function useButton({ thread, request, reply }: RunningTurn): Promise<void> {
  const button = buttonOf(request);
  if (!button) return;
  await thread.use(button, { by: request.by, resultId: reply.id, text: textBodyOf(request)?.text });
  withdrawUnsent(thread, (other) => other !== reply.retry && comesFrom(other, button));
}

/** Sends a request, again only where it certainly had no effect. Undefined if it arrived but its answer was lost. */
export async function deliver<T>(
  turn: RunningTurn,
  { body }: Composed,
  call: (permit: Permit) => Promise<T>,
): Promise<T | undefined> {
  const { thread } = turn;
  let mayCreate = !thread.record.memory.seen;
  for (let attempt = 1; ; attempt++) {
    const sent = await sendOnce(thread, {
      ...writeOf(turn),
      id: turn.reference,
      isOverridden: () => turn.request.body !== body,
      onSent: () => turn.noteSending(),
      call,
    });
    if (sent.state === 'answered') {
      turn.move({ kind: 'accepted' });
      await useButton(turn);
      return sent.answer;
    }
    const { error } = sent;
    if (sent.state === 'unsent') turn.move({ kind: 'notSent' });
    if (!(error instanceof GoogleError)) throw error;
    if (sent.state === 'doubtful') {
      thread.log.warn({ err: error }, 'a delivery is in doubt');
      await confirmDelivery(turn, hasStatus(error, 'UNREACHABLE') ? undefined : error.fault.detail);
      return undefined;
    }
    if (mayCreate && hasStatus(error, 'NOT_FOUND')) {
      mayCreate = false;
      await turn.arc
        .create(thread.link.app, lastSegment(turn.session), housekeeping(thread), turn.signal)
        .catch((refusal: unknown) => {
          if (!hasStatus(refusal, 'ALREADY_EXISTS')) throw refusal;
        });
    } else if (error.outcome !== 'refused' && attempt < UNSENT_ATTEMPTS) {
      await thread.save();
      await thread.pause(attempt, turn.signal);
    } else {
      throw error;
    }
  }
}
