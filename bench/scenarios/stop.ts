import { setTimeout as sleep } from 'node:timers/promises';
import { alone, figure, type Figure, type Result } from '../figure.js';
import { personOf, withRig } from '../rig.js';
import { arrivals, percentile, Workload } from '../workload.js';

const MOST_STOPS = 40;
/** Between the last question and the end of the first answer, so that every turn is running. */
const STOPPING_MS = 3_000;

function stopsAmong(count: number): Promise<Figure> {
  return withRig({}, async (rig) => {
    const { slack, google } = rig;
    const cancelledAt = new Map<string | undefined, number>();
    google.on('call', ({ method, name }) => {
      if (method === 'cancelAssistantTurn' && !cancelledAt.has(name)) cancelledAt.set(name, performance.now());
    });
    const workload = new Workload(rig);
    await workload.ask(arrivals(count), () => 'channel');
    await rig.until(() => workload.traces.every((trace) => trace.session), 5_000);

    const step = Math.ceil(count / MOST_STOPS);
    const stops: { session?: string; at: number }[] = [];
    for (const [index, { thread, session }] of workload.traces.entries()) {
      if (index % step !== 0) continue;
      const reply = slack.replies(thread).find(({ buttons }) => buttons.some(({ label }) => label === 'Stop'));
      stops.push({ session, at: performance.now() });
      // A turn that shows only a status is stopped the way that the status says.
      if (reply) void slack.click(reply, 'Stop', personOf(index));
      else slack.say({ text: '@Arc stop', thread, user: personOf(index) });
      await sleep((STOPPING_MS * step) / count);
    }
    await rig.until(() => cancelledAt.size === stops.length, 10_000);
    const delays = stops.map(({ session, at }) => (cancelledAt.get(session) ?? Infinity) - at);
    return figure(`Among ${count} turns, p95`, 'ms', percentile(delays, 0.95), { most: 100 });
  });
}

export async function stop(): Promise<Result> {
  return alone('Stop to cancel request', [await stopsAmong(10), await stopsAmong(200)]);
}
