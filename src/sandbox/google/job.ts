import { randomUUID } from 'node:crypto';
import type { Timers } from './timers.js';
import type { Json } from './wire.js';

export type JobState = 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'CANCELLED';

export interface JobWork {
  steps?: number;
  /** Without it, the job moves only when it is stepped. */
  stepMs?: number;
  /** How long it waits before it begins to step by itself. */
  delayMs?: number;
  /** A function gives metadata that changes as the job goes on. */
  metadata?: Json | (() => Json);
  response?: Json;
  onStep?: (index: number) => void;
  onEnd?: (state: JobState, message: string) => void;
}

export function operationName(parent: string): string {
  return `${parent}/operations/operation-${Date.now()}-${randomUUID().slice(0, 13)}`;
}

/** Long work: an operation, an evaluation run or a detached job. */
export class Job {
  state: JobState = 'RUNNING';
  /** Resolves however the job ends. */
  readonly ended: Promise<void>;
  #resolve: () => void = () => {};
  #stepsTaken = 0;
  #message = '';

  constructor(
    /** The operation's name, or a detached job's id. */
    readonly name: string,
    /** The evaluation run's name, or a detached job's memo path. */
    readonly target: string | undefined,
    private readonly work: JobWork,
    timers: Timers,
  ) {
    this.ended = new Promise((resolve) => (this.#resolve = resolve));
    const { stepMs, delayMs } = work;
    const schedule = (): void => {
      if (stepMs === undefined || this.done) return;
      timers.after(stepMs, () => {
        this.step();
        schedule();
      });
    };
    if (delayMs && stepMs !== undefined) timers.after(delayMs, schedule);
    else schedule();
  }

  get done(): boolean {
    return this.state !== 'RUNNING';
  }

  /** One step is one evaluation of a run, or the whole of any other job. */
  step(count = 1): void {
    for (let taken = 0; taken < count && !this.done; taken++) {
      this.work.onStep?.(this.#stepsTaken);
      if (++this.#stepsTaken >= (this.work.steps ?? 1)) this.#end('SUCCEEDED', '');
    }
  }

  finish(): void {
    this.step(Infinity);
  }

  fail(message = 'The operation failed.'): void {
    this.#end('FAILED', message);
  }

  cancel(): void {
    this.#end('CANCELLED', 'The operation was cancelled.');
  }

  toOperation(): Json {
    const { metadata } = this.work;
    const operation = {
      name: this.name,
      metadata: typeof metadata === 'function' ? metadata() : metadata,
      done: this.done,
    };
    if (this.state === 'RUNNING') return operation;
    if (this.state === 'SUCCEEDED') return { ...operation, response: this.work.response ?? {} };
    return { ...operation, error: { code: this.state === 'CANCELLED' ? 1 : 13, message: this.#message } };
  }

  #end(state: JobState, message: string): void {
    if (this.done) return;
    this.state = state;
    this.#message = message;
    this.work.onEnd?.(state, message);
    this.#resolve();
  }
}
