import { figure, type Result } from '../figure.js';
import { largeApp } from '../large-app.js';
import type { Subject } from '../program.js';
import { withRig } from '../rig.js';
import { summarise, Workload } from '../workload.js';

const CALL_MS = 250;

/** From the question to text. It is the process's first, so nothing is cached and no restore point is saved yet. */
function untilText(subject: Subject, where: 'channel' | 'dm'): Promise<number> {
  return withRig({ subject }, async (rig) => {
    largeApp(rig.google.app);
    rig.slack.onCall(() => ({ delayMs: CALL_MS }));
    rig.google.fault = () => ({ delayMs: CALL_MS });
    const workload = new Workload(rig, { thinkingMs: 0, writingMs: 0 });
    await workload.ask([0], () => where);
    await rig.until(() => workload.isWhole, 10_000);
    return summarise(workload.traces).untilText;
  });
}

/** On a real network it is the calls in a row that count, which loopback hides. */
export async function distance(subjects: Subject[]): Promise<Result> {
  const figures = [];
  for (const where of ['channel', 'dm'] as const) {
    const times: number[] = [];
    for (const subject of subjects) times.push(await untilText(subject, where));
    figures.push(figure(`Question to text, in a ${where === 'dm' ? 'DM' : where}`, 's', times, { most: 1.15 }));
  }
  return { title: 'A first turn, at 250 ms a call', columns: subjects, figures };
}
