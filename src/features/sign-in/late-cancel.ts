import type { JobKind } from '../../conversation/request-kind.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn, TurnEnd } from '../../conversation/turn.js';
import { personOf } from '../../google/accounts.js';
import { GoogleError, needsSignIn } from '../../google/error.js';
import { hasMovedOn, isBusy } from '../../google/session.js';
import { housekeeping } from '../../studio/gate/gate.js';
import { SIGN_IN } from './spec.js';

// A turn cannot be cancelled once its grant has ended, so the cancel waits for the sign-in as a request would. It takes
// its place in the queue, where it cannot hit a later turn.

const ATTEMPTS = 10;

export function cancelLater(thread: Thread, { request, principal, baseline }: Turn, { ending }: TurnEnd): void {
  if (personOf(principal) && ending.kind === 'stopped' && ending.stop.cancel === 'failed')
    thread.part(SIGN_IN).enqueue({ kind: 'lateCancel', baseline }, { ...request, principal, at: Date.now() });
}

export const lateCancel: JobKind<{ kind: 'lateCancel'; baseline: number }> = {
  runs: 'job',
  may: () => 'use',
  // Whoever stopped the turn has been checked.
  hasBegun: () => true,
  describe: () => 'cancelling a stopped turn',
  async run(thread, body, request) {
    const { arc } = thread.google(request.principal);
    const { session: name } = thread.link;
    for (let attempt = 1; ; attempt++) {
      try {
        const session = await arc.outline(name, thread.signal);
        if (isBusy(session) && !hasMovedOn(session, body.baseline))
          await arc.cancel(name, housekeeping(thread), thread.signal);
        return;
      } catch (error) {
        thread.signal.throwIfAborted();
        if (needsSignIn(error)) return thread.part(SIGN_IN).enqueue(body, request);
        thread.log.warn({ err: error }, 'the turn could not be cancelled');
        if (!(error instanceof GoogleError && error.passing) || attempt === ATTEMPTS) return;
        await thread.pause(attempt);
      }
    }
  },
};
