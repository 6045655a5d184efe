import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageRef } from '../src/sandbox/slack/index.js';
import type { Rig, Where } from './rig.js';

const ARRIVAL_MS = 10_000;
const USUAL_PACE = { thinkingMs: 4_000, writingMs: 10_000 };
const CHUNK_CHARS = 60;

/** Each is a line, since the Chat SDK holds back a line until it has ended. */
const CHUNKS = Array.from({ length: 40 }, (_, index) => {
  const sentence = `Step ${index + 1} hands the caller to the agent that knows the card well`;
  const ending = index % 4 === 3 ? '.\n\n' : '.\n';
  return sentence.slice(0, CHUNK_CHARS - ending.length) + ending;
});

const bare = (text: string): string => text.replace(/\s/g, '');
const ANSWER = bare(CHUNKS.join(''));
const CHUNK_ENDS = CHUNKS.map((_, index) => bare(CHUNKS.slice(0, index + 1).join('')).length);

/** The same `count` moments within `spanMs` in every run, earliest first. */
export function arrivals(count: number, spanMs = ARRIVAL_MS): number[] {
  let state = 1;
  // Mulberry32.
  const random = (): number => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const moments = Array.from({ length: count }, () => random() * spanMs).toSorted((a, b) => a - b);
  return moments.map((moment) => moment - (moments[0] ?? 0));
}

export const indexIn = (message: string): number => Number(/Question (\d+)/.exec(message)?.[1]);

/** What happened to one question, in `performance.now()` time. */
export interface Trace {
  thread: MessageRef;
  askedAt: number;
  session?: string;
  /** A message, an agent session's spinner or a status line appeared. */
  signAt?: number;
  /** The same without the status line, which Slack may not draw in a channel. */
  sureSignAt?: number;
  /** When Arc sent each chunk, and when Slack first showed it. */
  sentAt: number[];
  shownAt: number[];
  /** One message held exactly the answer. */
  wholeAt?: number;
}

/** Asks questions, plays Arc's side of each, and notes what Slack shows when. */
export class Workload {
  readonly traces: Trace[] = [];
  /** Arc thinks at least until this settles. */
  hold: (index: number) => Promise<unknown> = () => Promise.resolve();
  readonly #byThread = new Map<string, Trace>();

  constructor(
    private readonly rig: Rig,
    { thinkingMs, writingMs } = USUAL_PACE,
  ) {
    rig.google.script = async (turn) => {
      const index = indexIn(turn.message);
      const trace = this.traces[index];
      if (!trace) throw new Error(`Nobody asked: ${turn.message}`);
      trace.session = turn.session.name;
      turn.think('Reading the app');
      await Promise.all([turn.sleep(thinkingMs), turn.wait(this.hold(index))]);
      const startedAt = performance.now();
      for (const [at, chunk] of CHUNKS.entries()) {
        if (writingMs > 0) await turn.sleep(startedAt + (at * writingMs) / (CHUNKS.length - 1) - performance.now());
        trace.sentAt.push(performance.now());
        turn.text(chunk);
      }
    };
    rig.slack.events.on('change', ({ kind, channel = '', ts, threadTs = '' }) => {
      const trace = this.#byThread.get(threadTs);
      if (!trace) return;
      const message = kind === 'message' && ts ? rig.slack.message({ channel, ts }) : undefined;
      const session = kind === 'session' ? rig.slack.session(trace.thread) : undefined;
      if (message?.fromBot || session?.status === 'processing') {
        trace.signAt ??= performance.now();
        if (!session?.statusText) trace.sureSignAt ??= performance.now();
      }
      if (message?.fromBot) this.#note(trace, bare(message.markdown || message.fallback));
    });
  }

  get isWhole(): boolean {
    return this.traces.every((trace) => trace.wholeAt);
  }

  async ask(moments: number[], where: (index: number) => Where): Promise<void> {
    const startedAt = performance.now();
    for (const moment of moments) {
      const index = this.traces.length;
      const waitMs = startedAt + moment - performance.now();
      if (waitMs > 0) await sleep(waitMs);
      const askedAt = performance.now();
      const trace = { thread: this.rig.ask(index, where(index)), askedAt, sentAt: [], shownAt: [] };
      this.traces.push(trace);
      this.#byThread.set(trace.thread.ts, trace);
    }
  }

  #note(trace: Trace, text: string): void {
    const now = performance.now();
    if (!ANSWER.startsWith(text)) return;
    while (text.length >= (CHUNK_ENDS[trace.shownAt.length] ?? Infinity)) trace.shownAt.push(now);
    if (text === ANSWER) trace.wholeAt ??= now;
  }
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Infinity;
}

/** In seconds. What never showed counts as infinitely late. */
export function summarise(traces: Trace[]) {
  const late = (shownAt = Infinity, sentAt = 0): number => (shownAt - sentAt) / 1000;
  const p95 = (of: (trace: Trace) => number): number => percentile(traces.map(of), 0.95);
  const lags = traces.flatMap((trace) => CHUNKS.map((_, index) => late(trace.shownAt[index], trace.sentAt[index])));
  return {
    firstSign: p95((trace) => late(trace.signAt, trace.askedAt)),
    sureSign: p95((trace) => late(trace.sureSignAt, trace.askedAt)),
    untilText: p95((trace) => late(trace.shownAt[0], trace.askedAt)),
    firstText: p95((trace) => late(trace.shownAt[0], trace.sentAt[0])),
    meanLag: lags.reduce((sum, lag) => sum + lag, 0) / lags.length,
    lastText: p95((trace) => late(trace.wholeAt, trace.sentAt.at(-1))),
    slowest: Math.max(...traces.map((trace) => late(trace.wholeAt, trace.askedAt))),
    whole: traces.filter((trace) => trace.wholeAt).length,
  };
}
