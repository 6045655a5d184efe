import type { Arc } from '../../google/arc.js';
import { hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { isBusy, type Session } from '../../google/session.js';
import { sleep } from '../../process/wait.js';
import { OPERATOR } from '../../studio/gate/gate.js';

// A session with Arc that doctor begins for itself.

export const TURN_MS = 5 * 60_000;
const LOOK_MS = 1_000;

/** A first request creates its session. Where Google wants that done beforehand, this does it and sends again. */
export function inSession<T>(arc: Arc, session: string, signal: AbortSignal, send: () => Promise<T>): Promise<T> {
  return send().catch(async (error: unknown) => {
    if (!hasStatus(error, 'NOT_FOUND')) throw error;
    const app = session.slice(0, session.indexOf('/assistantSessions/'));
    await arc.create(app, lastSegment(session), OPERATOR.housekeeping, signal);
    return send();
  });
}

export async function whenIdle(arc: Arc, name: string, signal: AbortSignal): Promise<Session> {
  for (;;) {
    const session = await arc.get(name, signal);
    if (!isBusy(session)) return session;
    await sleep(LOOK_MS, signal);
  }
}
