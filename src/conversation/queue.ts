import { Refused } from '../runtime/action.js';
import type { Chore } from '../runtime/context.js';
import { checkAgain } from '../runtime/router.js';
import type { JobKind } from './request-kind.js';
import type { Body, Request } from './request.js';
import type { ThreadLane } from './thread-lane.js';
import { runTurn } from './turn/run.js';

async function runJob(thread: ThreadLane, kind: JobKind<Body, ThreadLane>, request: Request): Promise<void> {
  const { body, by } = request;
  try {
    if (!kind.hasBegun?.(thread, body)) await checkAgain(thread, request, kind.may(thread, body));
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    kind.dropped?.(thread, body);
    return thread.spawn('refusal', () => thread.whisper({ ...thread.place, user: by.id }, error.answer));
  }
  return kind.run(thread, body, request);
}

async function runNext(thread: ThreadLane): Promise<void> {
  const { record, registry } = thread;
  if (!record.current) {
    const [request] = record.queue;
    if (!request) return;
    const screened = await Promise.all(registry.steps.flatMap((steps) => steps.screen?.(thread, request) ?? []));
    // Stop, or a message that Slack delivered late, may have come meanwhile.
    if (record.queue[0] !== request) return;
    thread.withdraw((each) => each === request);
    const take = screened.find((each) => each !== undefined);
    if (take) return take();
    if (registry.hooks.some((hooks) => hooks.holdsBack?.(thread, request))) return;
    record.current = { request };
  }
  const { current } = record;
  const kind = thread.kindOf(current.request.body);
  await (kind.runs === 'job' ? runJob(thread, kind, current.request) : runTurn(thread, kind, current));
  record.current = undefined;
}

/** One request at a time, in order. */
export function queueChores(thread: ThreadLane): Chore[] {
  return thread.isBusy || thread.queue.length > 0 ? [{ key: 'queue', run: () => runNext(thread) }] : [];
}
