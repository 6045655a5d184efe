import { DAY_MS } from '../../../process/timing.js';
import type { Cause } from '../../../runtime/action.js';
import { dropUnfinished, type Missed } from '../../../runtime/catch-up.js';
import type { Chore } from '../../../runtime/context.js';
import { plainName } from '../../../runtime/damage.js';
import type { Loss } from '../../../runtime/lane.js';
import { reach } from '../../../studio/app.js';
import { markOf, newestOf } from '../../../studio/ledger/changelog.js';
import type { Watch } from './watch.js';

function mayHaveGap(watch: Watch): string {
  const app = plainName(watch.services, watch.id);
  return `⚠️ Something that the bot had stored for this feed of ${app} was damaged, so an item may be missing. /arc changes lists every change.`;
}

/** A watch rests on its setter's rights, so one whose setter is no longer known ends. */
export async function recoverWatch(watch: Watch, loss: Loss): Promise<void> {
  if (loss === 'published') return watch.record.setter && watch.list();
  if (loss === 'entry') return watch.notice(mayHaveGap(watch));
  await watch.end('', 'damaged');
  return watch.notice(
    `⚠️ The bot’s record of this channel’s feed of ${plainName(watch.services, watch.id)} was damaged, so the feed has ended. An editor can start it again with /arc watch.`,
  );
}

/** The feed goes on from the changelog's newest entry, so that nothing comes twice. */
export function rejoinChores(watch: Watch, { principal }: Cause): Chore[] {
  async function run(): Promise<void> {
    const mark = markOf(await newestOf(reach(watch, watch.id, principal, 'background')));
    watch.record.owesJoin = undefined;
    if (!watch.record.setter) return;
    watch.tellReader({ kind: 'join', channel: watch.place.channel, principal, mark, at: Date.now() });
    watch.notice(mayHaveGap(watch));
  }
  return watch.record.owesJoin ? [{ key: 'rejoin', run }] : [];
}

/** The items that waited at the backup have been posted since, and so has a digest that fell due. */
export async function watchRestored(watch: Watch, missed: Missed): Promise<void> {
  const { record } = watch;
  await dropUnfinished(watch, missed);
  record.waiting = [];
  record.unthreaded = [];
  while (record.digest && record.digest.dueAt <= missed.until)
    record.digest = { dueAt: record.digest.dueAt + 7 * DAY_MS };
}
