import { Refused } from '../runtime/action.js';
import type { Lane } from '../runtime/lane.js';
import { say } from '../ui/answers.js';
import type { Backlog } from './backlog.js';
import type { Request } from './request.js';
import type { ThreadRecord } from './thread-record.js';
import type { Turn } from './turn.js';
import { WaitingMarks } from './waiting-marks.js';

const MOST_WAITING = 20;
/** Running or waiting, in all the threads of one process. */
const MOST_BY_ONE_PERSON = 100;

interface Host extends Lane<ThreadRecord> {
  readonly registry: { backlog: Backlog };
  readonly turn: Turn | undefined;
  typedAt(request: Request): string | undefined;
}

/** The order of a thread's waiting requests, and how many there are. `queue.ts` runs them. */
export class WaitingRequests {
  readonly #marks: WaitingMarks;
  #counted = 0;

  constructor(private readonly thread: Host) {
    this.#marks = new WaitingMarks(thread);
  }

  /** Those in the queue, and the one that still runs. */
  get onTheirWay(): Request[] {
    const { current, queue } = this.thread.record;
    return current && !this.#hasTurnEnded ? [current.request, ...queue] : queue;
  }

  ensureRoom(user: string): void {
    const { record, registry } = this.thread;
    const isFull = record.queue.length + record.aside.length >= MOST_WAITING;
    if (!isFull && registry.backlog.of(user) < MOST_BY_ONE_PERSON) return;
    const why = isFull
      ? `${MOST_WAITING} requests are already waiting in this thread`
      : `you already have ${MOST_BY_ONE_PERSON} requests running or waiting`;
    throw new Refused(say(`This was not sent: ${why}. Send it again when Arc has caught up.`));
  }

  insert(request: Request): void {
    const { thread } = this;
    const { current, queue } = thread.record;
    const mustWait = (!!current || queue.length > 0) && !this.#hasTurnEnded;
    // Slack may deliver messages out of order; their timestamps tell the true one.
    const ts = thread.typedAt(request);
    const later = ts ? queue.findIndex((other) => (thread.typedAt(other) ?? '') > ts) : -1;
    // Only a session's latest answer can be fetched, so that goes before whatever would bring a newer one.
    if (request.body.kind === 'join') queue.unshift(request);
    else queue.splice(later < 0 ? queue.length : later, 0, request);
    this.count();
    this.#mark(request, mustWait);
  }

  stepAside(request: Request): string {
    request.id ??= crypto.randomUUID().slice(0, 8);
    this.thread.record.aside.push(request);
    this.#mark(request, true);
    return request.id;
  }

  /** False if it did not stand aside. */
  leaveAside(request: Request): boolean {
    const { record } = this.thread;
    if (!record.aside.includes(request)) return false;
    record.aside = record.aside.filter((each) => each !== request);
    return true;
  }

  withdraw(isWithdrawn: (request: Request) => boolean): Request[] {
    const { record } = this.thread;
    const gone = [...record.queue, ...record.aside].filter(isWithdrawn);
    record.aside = record.aside.filter((request) => !gone.includes(request));
    record.queue = record.queue.filter((request) => !gone.includes(request));
    for (const request of gone) this.#mark(request, false);
    return gone;
  }

  /** Keeps the process-wide counts of requests. A thread that this process has let go of counts for none. */
  count(isHeld = true): void {
    const { record, registry, name, services } = this.thread;
    const waiting = isHeld ? record.queue : [];
    const requests = isHeld && record.current ? [record.current.request, ...waiting] : waiting;
    registry.backlog.set(
      name,
      requests.map(({ by }) => by.id),
    );
    services.metrics.waiting.inc(waiting.length - this.#counted);
    this.#counted = waiting.length;
  }

  get #hasTurnEnded(): boolean {
    return this.thread.turn?.status.state === 'ended';
  }

  #mark(request: Request, on: boolean): void {
    this.#marks.set(request, this.thread.typedAt(request), on);
  }
}
