import type { Chore } from '../runtime/context.js';
import { Barred } from '../studio/gate/check.js';
import { ensureAllowed } from '../studio/gate/gate.js';
import { explainError, failureOf } from '../ui/failure.js';
import { noticeAbout } from './quotes.js';
import type { JobKind } from './request-kind.js';
import type { Body, Request } from './request.js';
import { revisionOf } from './revisions.js';
import type { ThreadLane } from './thread-lane.js';
import { runTurn } from './turn/run.js';

/** A job that has yet to have an effect. */
function freshJob(thread: ThreadLane, { body }: Request): JobKind<Body, ThreadLane> | undefined {
  const kind = thread.kindOf(body);
  return kind.runs === 'job' && !kind.hasBegun?.(thread, body) ? kind : undefined;
}

/** The gate's no to a job. It is asked while the job is in the queue, where Stop, an edit or a deletion can reach it. */
async function barOf(thread: ThreadLane, request: Request): Promise<Barred | undefined> {
  const may = freshJob(thread, request)?.may(thread, request.body);
  try {
    const awaits = revisionOf(thread.typedAt(request));
    if (may) await ensureAllowed(thread, { app: thread.link.app, cause: request, may, effect: 'other', awaits });
    return undefined;
  } catch (error) {
    if (error instanceof Barred) return error;
    throw error;
  }
}

function refuse(thread: ThreadLane, request: Request, error: Barred): void {
  const { body } = request;
  const { whisper } = error;
  thread.kindOf(body).dropped?.(thread, body, failureOf(error));
  if (whisper) thread.whisperSoon(thread.audienceOf(request), whisper);
  else noticeAbout(thread, request, (what) => `⚠️ ${what}: ${explainError(error, thread.link.app)}`);
}

async function runNext(thread: ThreadLane): Promise<void> {
  const { record, registry } = thread;
  // After a restart the gate is asked again.
  if (record.current && freshJob(thread, record.current.request)) {
    record.queue.unshift(record.current.request);
    record.current = undefined;
  }
  if (!record.current) {
    const [request] = record.queue;
    if (!request) return;
    const screens = await Promise.all(registry.steps.map(async (steps) => steps.screen?.(thread, request)));
    const bar = await barOf(thread, request);
    // Stop, or a message that Slack delivered late, may have come meanwhile.
    if (record.queue[0] !== request) return;
    thread.withdraw((each) => each === request);
    if (screens.toReversed().some((holdsBack) => holdsBack?.())) return;
    if (bar) return refuse(thread, request, bar);
    record.current = { request };
  }
  const { current } = record;
  const { request } = current;
  const kind = thread.kindOf(request.body);
  await (kind.runs === 'job' ? kind.run(thread, request.body, request) : runTurn(thread, kind, current));
  record.current = undefined;
}

/** One request at a time, in order. */
export function queueChores(thread: ThreadLane): Chore[] {
  return thread.isBusy || thread.queue.length > 0 ? [{ key: 'queue', run: () => runNext(thread) }] : [];
}
