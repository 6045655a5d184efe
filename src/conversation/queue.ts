import type { Chore } from '../runtime/context.js';
import { Barred } from '../studio/gate/check.js';
import { ensureAllowed } from '../studio/gate/gate.js';
import { explainError, failureOf } from '../ui/failure.js';
import type { JobKind } from './request-kind.js';
import type { Body, Request } from './request.js';
import type { ThreadLane } from './thread-lane.js';
import { runTurn } from './turn/run.js';

async function runJob(thread: ThreadLane, kind: JobKind<Body, ThreadLane>, request: Request): Promise<void> {
  const { body, by } = request;
  try {
    if (!kind.hasBegun?.(thread, body))
      await ensureAllowed(thread, {
        app: thread.link.app,
        cause: request,
        may: kind.may(thread, body),
        effect: 'other',
      });
  } catch (error) {
    if (!(error instanceof Barred)) throw error;
    const { whisper } = error;
    kind.dropped?.(thread, body, failureOf(error));
    return whisper
      ? thread.spawn('refusal', () => thread.whisper({ ...thread.place, user: by.id }, whisper))
      : thread.notice(`⚠️ ${thread.describe(request)}: ${explainError(error, thread.link.app)}`);
  }
  return kind.run(thread, body, request);
}

async function runNext(thread: ThreadLane): Promise<void> {
  const { record, registry } = thread;
  if (!record.current) {
    const [request] = record.queue;
    if (!request) return;
    const screens = await Promise.all(registry.steps.map(async (steps) => steps.screen?.(thread, request)));
    // Stop, or a message that Slack delivered late, may have come meanwhile.
    if (record.queue[0] !== request) return;
    thread.withdraw((each) => each === request);
    if (screens.toReversed().some((holdsBack) => holdsBack?.())) return;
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
