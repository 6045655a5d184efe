import { hasEdited } from '../../conversation/ledger/tracking.js';
import type { Thread } from '../../conversation/thread.js';
import type { Principal } from '../../google/accounts.js';
import { reach, type App } from '../../studio/app.js';
import { listWork } from '../../studio/ledger/boards.js';
import { changesDraft } from '../../studio/ledger/change.js';
import { readLedger } from '../../studio/ledger/ledger.js';
import { undosAmong } from '../../studio/ledger/own-writes.js';
import type { Recency } from './spec.js';

// An edit reaches the draft's sessions late, and perhaps never one that has begun. No answer says which agent gave
// it, so the bot goes by the time of the last edit. Times are by this machine's clock, unless they say otherwise.

const MOST_PAGES = 5;
const NEVER = -Infinity;

/** The changelog's last edit since then. Throws if that cannot be told. */
async function loggedEdit({ changes, name, lane, google }: App, since: number): Promise<number> {
  let pages = 0;
  for await (const { changelogs, nextPageToken } of changes.pages(name, lane.signal)) {
    for (const entry of changelogs) {
      const at = Date.parse(entry.createTime) - google.clock.offsetMs;
      if (at <= since) return NEVER;
      if (!changesDraft(entry)) continue;
      if (Number.isNaN(at)) throw new Error('an edit has no time');
      return at;
    }
    if (nextPageToken && ++pages === MOST_PAGES) throw new Error('too many entries that are no edits');
  }
  return NEVER;
}

/** The last edit from Slack. The changelog may list a turn's late, and a restore not at all. */
async function ownEdit(app: App): Promise<number> {
  const [{ writes }, works] = await Promise.all([readLedger(app), listWork(app, 'writing')]);
  const edits = [...undosAmong(writes), ...works.filter(hasEdited)];
  return Math.max(NEVER, ...edits.map(({ endedAt = Date.now() }) => endedAt));
}

/** For a message that leaves now, in a session that began at `startedAt`. It never rejects. */
export async function recencyOf(thread: Thread, principal: Principal, startedAt: number): Promise<Recency> {
  const askedAt = Date.now();
  const app = reach(thread, thread.link.app, principal);
  const { draftLagMs } = app.timing;
  const since = startedAt - draftLagMs;
  const found = await Promise.all(
    [loggedEdit(app, since), ownEdit(app)].map((reading) =>
      reading.catch((error: unknown) => {
        if (!thread.signal.aborted) thread.log.warn({ err: error }, 'the time of the last edit could not be read');
        return undefined;
      }),
    ),
  );
  const editedAt = Math.max(...found.map((at) => at ?? NEVER));
  const arrivesAt = editedAt + draftLagMs;
  if (arrivesAt > askedAt) return { kind: 'arriving', by: arrivesAt + app.google.clock.offsetMs };
  if (editedAt > since) return { kind: 'olderSession' };
  return { kind: found.includes(undefined) ? 'unknown' : 'current' };
}
