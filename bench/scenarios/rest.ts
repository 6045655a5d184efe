import { setTimeout as sleep } from 'node:timers/promises';
import { alone, figure, type Result } from '../figure.js';
import { withRig } from '../rig.js';
import { percentile } from '../workload.js';

const STARTS = 5;
/** Compilation and the first collections go on for a while after the start. */
const SETTLE_MS = 120_000;
const IDLE_MS = 120_000;

export async function start(): Promise<Result> {
  const times: number[] = [];
  for (let run = 0; run < STARTS; run++) times.push(await withRig({}, (rig) => Promise.resolve(rig.readyMs)));
  return alone('Start', [figure('To ready, median of 5', 's', percentile(times, 0.5) / 1000, { most: 1.5 })]);
}

export function idle(): Promise<Result> {
  return withRig({}, async (rig) => {
    await sleep(SETTLE_MS);
    const before = await rig.usage();
    await sleep(IDLE_MS);
    const after = await rig.usage();
    return alone('Idle', [
      figure('Memory', 'MB', after.residentMb, { most: 120 }),
      figure('CPU, of one core', '%', ((after.cpuMs - before.cpuMs) / IDLE_MS) * 100, { most: 0.5 }),
    ]);
  });
}
