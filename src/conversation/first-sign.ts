import { Bell } from '../process/wait.js';
import type { ThreadLane } from './thread-lane.js';

const SIGN = 'has your message…';
/** Slack clears a status line after two minutes. */
const RENEW_MS = 90_000;

/** A status line would otherwise take the place of the thread's own status. */
function isIdle(thread: ThreadLane): boolean {
  return !thread.isBusy && thread.queue.length === 0 && thread.record.published.status === 'active';
}

/**
 * Shows a sign of life while a message waits for its access check, which in a crowd can take a minute: Slack allows
 * 100 look-ups of people in one. The reply clears the sign. If the message leads to none, it is cleared here.
 */
export async function withFirstSign<T>(thread: ThreadLane, user: string, handle: () => Promise<T>): Promise<T> {
  const { chat, timing } = thread.services;
  const handled = new Bell();
  let outcome: 'queued' | 'answered' | undefined;
  thread.spawn('sign', async () => {
    let isShown = false;
    for (let waitMs = timing.firstSignMs; ; waitMs = isShown ? RENEW_MS : timing.pollMs) {
      if (!outcome) await handled.wait(thread.signal, waitMs);
      if (outcome) break;
      if (isIdle(thread) && (await chat.showSign(thread.place, user, SIGN))) isShown = true;
    }
    if (isShown && outcome === 'answered' && isIdle(thread)) await chat.clearSign(thread.place, thread.signal);
  });
  try {
    return await handle();
  } finally {
    outcome = isIdle(thread) ? 'answered' : 'queued';
    handled.ring();
  }
}
