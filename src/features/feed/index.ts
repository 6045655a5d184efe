import { defineFeature } from '../../conversation/feature.js';
import type { LaneContext } from '../../runtime/context.js';
import type { AppLabel } from '../../ui/app-label.js';
import type { FreezeNews } from '../../ui/freeze-news.js';
import { feedCommands } from './commands.js';
import { diffsLane } from './diffs.js';
import { readerEntry, readerOf } from './mail.js';
import { readerLane } from './reader/lane.js';
import { FEED } from './spec.js';
import { watchLane } from './watch/lane.js';

export { feedsRead } from './reader/lag.js';

/** Tells the channels that watch an app, apart from those in `toldIn`. */
export function tellFeedOfFreeze(
  lane: LaneContext,
  { id, app, news, toldIn }: { id: string; app: AppLabel; news: FreezeNews; toldIn: string[] },
): void {
  const { mail } = lane.part(FEED).services;
  const item = { id, app, news: { kind: 'freeze', freeze: news } } as const;
  lane.post(readerEntry, readerOf(mail, app.name), { kind: 'pass-on', item, toldIn });
}

/** A channel's feed of an app, and its digest. Both are views of the app's ledger: see mail.ts for the parts. */
export const feed = defineFeature(FEED, { lanes: [readerLane, watchLane, diffsLane], commands: feedCommands });
