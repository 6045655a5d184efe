import { setTimeout as sleep } from 'node:timers/promises';
import { figure, type Result } from '../figure.js';
import type { Subject } from '../program.js';
import { channelOf, personOf, withRig, type Where } from '../rig.js';
import { arrivals, summarise, Workload } from '../workload.js';

const PATIENCE_MS = 240_000;
const slowest = 25;

type Measured = ReturnType<typeof summarise> & { peakMb: number; rateLimited: number };

export interface Row {
  title: string;
  count: number;
  where(this: void, index: number): Where;
  most: Partial<Record<keyof Measured, number>>;
  /** The mean lag must be no worse than the better peer's. */
  lagOfPeers?: boolean;
}

export const ROWS: Record<string, Row> = {
  'dm-1': { title: '1 in a DM', count: 1, where: () => 'dm', most: { firstText: 0.15, meanLag: 0.3, slowest } },
  'dm-10': { title: '10 in DMs', count: 10, where: () => 'dm', most: { firstText: 0.25, slowest }, lagOfPeers: true },
  'channel-10': {
    title: '10 in channels',
    count: 10,
    where: () => 'channel',
    most: { firstSign: 0.5, firstText: 0.5, meanLag: 2, lastText: 1, slowest },
  },
  'channel-50': {
    title: '50 in channels',
    count: 50,
    where: () => 'channel',
    most: { firstSign: 1, firstText: 1, lastText: 2, slowest },
  },
  'channel-200': {
    title: '200 in channels',
    count: 200,
    where: () => 'channel',
    most: { lastText: 5, peakMb: 200, slowest },
  },
};

/** Crowds that meet one of Slack's narrower limits: a channel's posts, and look-ups of people. */
export const CROWDS: Record<string, Row> = {
  'one-channel': {
    title: '50 in one channel',
    count: 50,
    where: (index) => ({ user: personOf(index), channel: channelOf(0) }),
    most: { firstSign: 1 },
  },
  'people-200': {
    title: '200 from 200 people',
    count: 200,
    where: (index) => ({ user: `UP${index}`, channel: channelOf(index) }),
    most: { firstSign: 1 },
  },
};

export function measureRow({ count, where }: Row, subject: Subject): Promise<Measured> {
  return withRig({ subject }, async (rig) => {
    const workload = new Workload(rig);
    const deadline = performance.now() + PATIENCE_MS;
    await workload.ask(arrivals(count), where);
    await rig.until(() => workload.isWhole, deadline - performance.now());
    // Closing a stream or a status can still earn a 429.
    await sleep(1_000);
    return { ...summarise(workload.traces), peakMb: (await rig.usage()).peakMb, rateLimited: rig.rateLimited };
  });
}

/** `measured` is in the order of `subjects`, the bot first. */
export function rowResult(row: Row, subjects: Subject[], measured: Measured[]): Result {
  const of = (key: keyof Measured): number[] => measured.map((each) => each[key]);
  const peersLag = Math.min(...of('meanLag').slice(1));
  const most = { ...row.most, ...(row.lagOfPeers && Number.isFinite(peersLag) && { meanLag: peersLag }) };
  return {
    title: row.title,
    columns: subjects,
    figures: [
      figure('First sign, p95', 's', of('firstSign'), { most: most.firstSign }),
      figure('First message or spinner, p95', 's', of('sureSign')),
      figure('First text, p95', 's', of('firstText'), { most: most.firstText }),
      figure('Mean lag', 's', of('meanLag'), { most: most.meanLag }),
      figure('Last text, p95', 's', of('lastText'), { most: most.lastText }),
      figure('Slowest answer', 's', of('slowest'), { most: most.slowest }),
      figure('Whole answers', '', of('whole'), { least: row.count }),
      figure('429s', '', of('rateLimited'), { most: 0 }),
      figure('Peak memory', 'MB', of('peakMb'), { most: most.peakMb }),
    ],
  };
}
