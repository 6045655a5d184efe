import { figure, type Result } from '../figure.js';
import type { Subject } from '../program.js';
import { channelOf, personOf, withRig, type Where } from '../rig.js';
import { arrivals, summarise, Workload } from '../workload.js';

const FLOOD = 400;
const FLOOD_MS = 2_000;
/** When the others ask, from the end of the flood: each a different person, by turns in a DM and in a channel. */
const OTHERS_AT_MS = [0, 1_000, 4_000, 8_000];
const PATIENCE_MS = 25_000;

function where(index: number): Where {
  if (index < FLOOD) return { user: personOf(0) };
  return { user: personOf(index - FLOOD + 1), channel: index % 2 ? channelOf(index) : undefined };
}

function measure(subject: Subject) {
  return withRig({ subject }, async (rig) => {
    const workload = new Workload(rig, { thinkingMs: 0, writingMs: 1_000 });
    await workload.ask(arrivals(FLOOD, FLOOD_MS), where);
    await workload.ask(OTHERS_AT_MS, where);
    const others = workload.traces.slice(FLOOD);
    await rig.until(() => others.every((trace) => trace.wholeAt), PATIENCE_MS);
    return { ...summarise(others), rateLimited: rig.rateLimited };
  });
}

/** One person's flood must not cost the others their answers. */
export async function flood([bot = 'arc-slack', ...peers]: Subject[]): Promise<Result> {
  const runs = [await measure(bot), ...(await Promise.all(peers.map(measure)))];
  const of = (key: keyof (typeof runs)[number]): number[] => runs.map((run) => run[key]);
  return {
    title: 'One person sends 400 DMs; four others ask',
    columns: [bot, ...peers],
    figures: [
      figure('Their slowest 1 s answer', 's', of('slowest'), { most: 3 }),
      figure('Their whole answers', '', of('whole'), { least: OTHERS_AT_MS.length }),
      figure('429s', '', of('rateLimited'), { most: 0 }),
    ],
  };
}
