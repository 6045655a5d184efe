import { setTimeout as sleep } from 'node:timers/promises';
import { figure, type Result } from '../figure.js';
import type { Subject } from '../program.js';
import { withRig, type Where } from '../rig.js';
import { arrivals, summarise, Workload } from '../workload.js';

const PATIENCE_MS = 240_000;
const WHOLE_WITHIN_S = 25;

type Measured = ReturnType<typeof summarise> & { peakMb: number; rateLimited: number };

export interface Row {
  title: string;
  count: number;
  where: Where;
  most: Partial<Record<keyof Measured, number>>;
  /** The mean lag must be no worse than the better peer's. */
  lagOfPeers?: boolean;
}

export const ROWS: Record<string, Row> = {
  'dm-1': { title: '1 in a DM', count: 1, where: 'dm', most: { firstText: 0.15, meanLag: 0.3 } },
  'dm-10': { title: '10 in DMs', count: 10, where: 'dm', most: { firstText: 0.25 }, lagOfPeers: true },
  'channel-10': {
    title: '10 in channels',
    count: 10,
    where: 'channel',
    most: { firstSign: 0.5, firstText: 0.5, meanLag: 2, lastText: 1 },
  },
  'channel-50': { title: '50 in channels', count: 50, where: 'channel', most: { firstSign: 1, lastText: 2 } },
  'channel-200': { title: '200 in channels', count: 200, where: 'channel', most: { lastText: 5, peakMb: 200 } },
};

export function measureRow({ count, where }: Row, subject: Subject): Promise<Measured> {
  return withRig({ subject }, async (rig) => {
    const workload = new Workload(rig);
    const deadline = performance.now() + PATIENCE_MS;
    await workload.ask(arrivals(count), () => where);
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
      figure('First text, p95', 's', of('firstText'), { most: most.firstText }),
      figure('Mean lag', 's', of('meanLag'), { most: most.meanLag }),
      figure('Last text, p95', 's', of('lastText'), { most: most.lastText }),
      figure('Slowest answer', 's', of('slowest'), { most: WHOLE_WITHIN_S }),
      figure('Whole answers', '', of('whole'), { least: row.count }),
      figure('429s', '', of('rateLimited'), { most: 0 }),
      figure('Peak memory', 'MB', of('peakMb'), { most: most.peakMb }),
    ],
  };
}
