import type { ChangelogPage } from '../../google/studio.js';
import { reach, servicesOf, type App } from '../../studio/app.js';
import { newestOf } from '../../studio/ledger/changelog.js';
import { countVersions, POINTS, type Count } from '../../studio/restore-point.js';
import { firstApp } from '../channel-app.js';
import type { Thread } from '../thread.js';

// Before a restore point is saved the changelog is read and the versions are counted. A new thread makes these two
// reads while Slack is asked who its author is. They change nothing and show nothing, and only an admitted turn uses them.

/** A turn that comes later than this reads for itself. */
const FRESH_MS = 1_000;

export interface Reads {
  page: Promise<ChangelogPage>;
  /** Only where a point is certain to be needed. */
  count?: Promise<Count>;
}

const AHEAD = new WeakMap<Thread, Reads & { app: string; at: number }>();
/** By process: those whose look-up is still cached. It also keeps somebody who is refused from spending the quota. */
const LOOKED_UP = new WeakMap<App['google'], Set<string>>();

async function lacksPoint({ lane, store, name }: App): Promise<boolean> {
  return !(await lane.persist(() => POINTS.has(store.records, name)));
}

/** Call it as the access check of a thread's first message begins. Nobody's personal credential is used for it. */
export function readAhead(thread: Thread, user: string): void {
  const { google, settings, timing } = servicesOf(thread);
  const lookedUp = LOOKED_UP.get(google) ?? new Set<string>();
  if (!settings.restorePoints || google.principalOf(user) !== 'shared' || lookedUp.has(user)) return;
  LOOKED_UP.set(google, lookedUp.add(user));
  setTimeout(() => lookedUp.delete(user), timing.lookupCacheMs).unref();
  thread.spawn('read-ahead', async () => {
    const { app: name } = await firstApp(thread, thread.root);
    if (!settings.apps.includes(name)) return;
    const app = reach(thread, name, 'shared');
    if (!(await lacksPoint(app))) return;
    const reads = { page: newestOf(app), count: countVersions(app) };
    AHEAD.set(thread, { ...reads, app: name, at: performance.now() });
    // A failure is for the turn to report.
    await reads.page.catch(() => undefined);
  });
}

/** What a turn reads before it leaves: what was read ahead for it, if that is fresh. */
export async function beginReads(app: App, thread: Thread, wantsPoint: boolean): Promise<Reads> {
  const ahead = AHEAD.get(thread);
  AHEAD.delete(thread);
  if (ahead?.app === app.name && performance.now() - ahead.at < FRESH_MS) return ahead;
  const count = wantsPoint && (await lacksPoint(app)) ? countVersions(app) : undefined;
  return { page: newestOf(app), count };
}
