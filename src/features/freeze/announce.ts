import { z } from 'zod';
import { Unposted, type Desk } from '../../conversation/desk.js';
import { deskLane } from '../../conversation/entries.js';
import { refreshOpenHome } from '../../conversation/home-entry.js';
import { cannotPost, say } from '../../ui/answers.js';
import { freezeNewsText, type FreezeNews } from '../../ui/freeze-news.js';
import { tellFeedOfFreeze } from '../feed/index.js';
import { FREEZE, type LockJob, type Switch } from './spec.js';

/** One desk for each channel and app, so that a channel hears of a freeze before it hears of its end. */
function deskOf({ services, record }: Switch, channel: string): string {
  return deskLane(services.mail, channel, `freeze-${record.deskId}`);
}

/** Tells the job's channels and the app's feeds what has become of it. */
export function tell(
  lane: Switch,
  job: LockJob,
  lock: Pick<FreezeNews, 'lock' | 'isTrying' | 'isOthers' | 'isOwed' | 'pushes' | 'failure'>,
): void {
  const { order, channels, told } = job;
  const { by, principal, channel: own } = order.cause;
  const id = told === 'nothing' ? order.id : `${order.id}-tried`;
  const tried = { event: 'tried', by, at: Date.now(), wasToLock: order.kind === 'freeze' } as const;
  const event = told === 'nothing' ? job.news : tried;
  const news = { ...event, ...lock, isOld: Date.now() - event.at > lane.services.timing.staleMs };
  const app = lane.labelOf(lane.id, principal);
  lane.record.deskId ??= order.id;
  job.told = lock.isTrying ? 'trying' : 'all';
  lane.attest({ kind: order.kind, user: by.id, channel: own, app: lane.id, outcome: `lock ${news.lock ?? 'unknown'}` });
  for (const channel of channels)
    lane.post(
      FREEZE.deskEntry,
      deskOf(lane, channel),
      {
        kind: 'freeze-news',
        id,
        app,
        news,
        isAskers: channel === own,
      },
      { id },
    );
  tellFeedOfFreeze(lane, { id, app, news, toldIn: channels });
}

/** Where the bot cannot post, the editor must still learn whether the app is locked. */
export async function announce(
  desk: Desk,
  { id, app, news, isAskers }: z.output<typeof FREEZE.deskEntry>,
): Promise<void> {
  const text = freezeNewsText(news, app);
  // They may have pressed its button there.
  if (isAskers) await desk.persist(() => refreshOpenHome(desk.part(FREEZE).services, news.by.id));
  try {
    await desk.announce(id, text, [news.at]);
  } catch (error) {
    if (!(error instanceof Unposted)) throw error;
    const said = say(text, [news.at]);
    const why = cannotPost('The channel was not told.', desk.place.channel, error.code);
    const answer = { ...said, blocks: [...said.blocks, ...why.blocks] };
    if (isAskers) await desk.part(FREEZE).services.chat.dm(news.by.id, answer, desk.signal);
  }
}
