import { alone, figure, type Result } from '../figure.js';
import type { Subject } from '../program.js';
import { withRig } from '../rig.js';
import { arrivals, summarise, Workload } from '../workload.js';

const MINUTES = 10;
const PER_MINUTE = 20;

/** The subjects run at the same time: at this pace each uses a few percent of a core. */
export async function steadyInChannels(subjects: Subject[]): Promise<Result> {
  const count = MINUTES * PER_MINUTE;
  const measure = (subject: Subject) =>
    withRig({ subject }, async (rig) => {
      const workload = new Workload(rig);
      await workload.ask(arrivals(count, MINUTES * 60_000), () => 'channel');
      await rig.until(() => workload.isWhole, 60_000);
      return { ...summarise(workload.traces), rateLimited: rig.rateLimited };
    });
  const runs = await Promise.all(subjects.map(measure));
  const of = (key: keyof (typeof runs)[number]): number[] => runs.map((run) => run[key]);
  return {
    title: '20 a minute in channels, for ten minutes',
    columns: subjects,
    figures: [
      figure('First sign, p95', 's', of('firstSign')),
      figure('First message or spinner, p95', 's', of('sureSign')),
      figure('First text, p95', 's', of('firstText'), { most: 1 }),
      figure('Mean lag', 's', of('meanLag')),
      figure('Last text, p95', 's', of('lastText'), { most: 2 }),
      figure('Whole answers', '', of('whole'), { least: count }),
      figure('429s', '', of('rateLimited'), { most: 0 }),
    ],
  };
}

export function steady(): Promise<Result> {
  return withRig({}, async (rig) => {
    const count = MINUTES * PER_MINUTE;
    const workload = new Workload(rig);
    await workload.ask(arrivals(count, MINUTES * 60_000), (index) => (index % 4 === 0 ? 'dm' : 'channel'));
    await rig.until(() => workload.isWhole, 60_000);
    const { traces } = workload;
    const all = summarise(traces);
    // Placeholders that wait to be deleted are a backlog too.
    const leftovers = (): number => traces.filter(({ thread }) => rig.slack.replies(thread).length > 1).length;
    await rig.until(() => leftovers() === 0, 5_000);
    return alone('20 a minute for ten minutes, a quarter in DMs', [
      figure('Whole answers', '', all.whole, { least: count }),
      figure('429s', '', rig.rateLimited, { most: 0 }),
      figure('Slowest answer', 's', all.slowest, { most: 25 }),
      figure('Last text, p95, first 40', 's', summarise(traces.slice(0, 40)).lastText),
      figure('Last text, p95, last 40', 's', summarise(traces.slice(-40)).lastText, { most: 2 }),
      figure('Placeholders left', '', leftovers(), { most: 0 }),
      figure('First text, p95', 's', all.firstText),
      figure('Mean lag', 's', all.meanLag),
    ]);
  });
}
