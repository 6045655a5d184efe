import { deskLane } from '../../conversation/entries.js';
import type { Thread } from '../../conversation/thread.js';
import type { Action, Visitor } from '../../runtime/action.js';
import { BAD_CALLS, type Served } from './spec.js';

/** Shows the presser the bad calls of one version on one deployment. A desk reads them, so the thread is not held up. */
export function listingCalls(
  thread: Thread,
  { id: user, cause: { channel, shared, at } }: Visitor,
  { app, ...served }: { app: string } & Omit<Served, 'kind'>,
): Action {
  function run(): void {
    const desk = deskLane(thread.part(BAD_CALLS).services.mail, channel, crypto.randomUUID());
    const root = channel === thread.place.channel ? thread.root : undefined;
    const query = { kind: 'served', ...served } as const;
    thread.post(BAD_CALLS.deskEntry, desk, {
      kind: 'list-calls',
      user,
      channel,
      shared,
      receivedAt: at,
      app,
      query,
      root,
    });
  }
  return { may: 'survey', app, run };
}
