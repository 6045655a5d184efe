import { setTimeout as sleep } from 'node:timers/promises';
import { startRedis } from '../../test/redis/server.js';
import { figure, type Result } from '../figure.js';
import { withRig } from '../rig.js';
import { arrivals, summarise, Workload } from '../workload.js';

const COUNT = 2_000;
const PATIENCE_MS = 120_000;

function crowd(replicas: number, env: Record<string, string>) {
  return withRig({ lifted: true, replicas, env }, async (rig) => {
    const workload = new Workload(rig);
    const moments = arrivals(COUNT);
    const running = (): number => rig.google.turns.filter((turn) => !turn.outcome).length;
    const startedAt = performance.now();
    // No answer begins until every turn runs, or a slow start would thin out the crowd.
    const gathered = rig
      .until(() => rig.google.turns.length >= COUNT, PATIENCE_MS)
      .then(() => ({ atOnce: running(), gatheredS: (performance.now() - startedAt) / 1000 }));
    workload.hold = (index) => gathered.then(() => sleep(moments[index]));
    await workload.ask(moments, () => 'channel');
    const peak = await gathered;
    await rig.until(() => workload.isWhole, PATIENCE_MS);
    return { ...peak, ...summarise(workload.traces), ...(await rig.usage()) };
  });
}

async function crowdOnRedis(replicas: number): ReturnType<typeof crowd> {
  const redis = await startRedis();
  return crowd(replicas, { REDIS_URL: redis.url }).finally(() => redis.stop());
}

export async function scale(): Promise<Result> {
  const runs = [await crowd(1, {}), await crowdOnRedis(1), await crowdOnRedis(2)];
  const of = (key: keyof (typeof runs)[number], per = 1): number[] => runs.map((run) => run[key] / per);
  return {
    title: '2,000 in channels',
    columns: ['One process', 'One on Redis', 'Two on Redis'],
    figures: [
      figure('Turns at once', '', of('atOnce'), { least: COUNT }),
      figure('Whole answers', '', of('whole'), { least: COUNT }),
      figure('Until all have reached Arc', 's', of('gatheredS')),
      figure('First text, p95', 's', of('firstText')),
      figure('Mean lag', 's', of('meanLag')),
      figure('Last text, p95', 's', of('lastText')),
      figure('CPU for each turn', 'ms', of('cpuMs', COUNT)),
      figure('Peak memory, summed', 'MB', of('peakMb')),
    ],
  };
}
