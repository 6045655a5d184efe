import { authorOf } from '../runtime/action.js';
import type { Request } from './request.js';
import type { ThreadLane } from './thread-lane.js';

/** A Retry that was stopped before it sent anything uses nothing up, so its reply offers those requests again. */
export function giveBack(thread: ThreadLane, stopped: Request[]): void {
  if (!stopped.some(({ takenFrom }) => takenFrom)) return;
  thread.spawn('give back', async () => {
    for (const { takenFrom, ...request } of stopped) {
      const reply = takenFrom && (await thread.own.find('reply', takenFrom.replyId));
      if (!reply || reply.startedAt < thread.record.forgottenAt) continue;
      const choice = reply.choice?.kind === takenFrom.as ? undefined : reply.choice;
      const offer =
        takenFrom.as === 'retry'
          ? { retry: { body: request.body, author: authorOf(request) } }
          : { setAside: [...reply.setAside, { ...request, label: thread.describe(request) }] };
      thread.own.update(reply, { ...offer, choice });
    }
  });
}
