import type { z } from 'zod';
import type { Timing } from '../process/timing.js';
import { backoffMs, sleep } from '../process/wait.js';
import type { Call, CallDetails, GoogleClient, Method, Sized } from './client.js';
import { GoogleError, hasStatus } from './error.js';
import { partsOf } from './names.js';
import { fieldsOf, Pager } from './pages.js';
import type { Housekeeping, Permit } from './permit.js';
import type { ReadBudget, Urgency } from './read-budget.js';
import type { Reader } from './reader.js';

type Details = Partial<CallDetails>;

/** For how many of the quota's windows a background read outlasts 429s. */
const PATIENT_WINDOWS = 3;

/** What reads count against. `doctor` has no store, and so no budget. */
export interface Reading {
  budget: ReadBudget;
  urgency: Urgency;
}

/** Addresses the CES API by resource name. */
export class Ces {
  readonly lists: Pager;
  readonly reader: Reader;

  constructor(
    readonly client: GoogleClient,
    private readonly baseUrl: string,
    private readonly timing: Timing,
    private readonly reading?: Reading,
  ) {
    this.reader = client.reader;
    this.lists = new Pager((path, rest) => this.#read(path, rest), this.reader);
  }

  to(method: Method, path: string, rest: Details = {}): Call {
    return { ...method, url: `${this.baseUrl}/v1beta/${path}`, project: partsOf(path).project, ...rest };
  }

  /** `fields` are those to ask for. Google may send all. */
  async get(path: string, { fields, ...rest }: Details & { fields?: readonly string[] } = {}): Promise<unknown> {
    return (await this.#read(path, { ...rest, query: { ...rest.query, fields: fields?.join(',') } })).body;
  }

  /** Asks for just the fields that `schema` has, and reads them. `root` is as for `Reader`. */
  async part<T>(
    root: string,
    schema: z.ZodType<T> & { shape: object },
    path: string,
    signal?: AbortSignal,
  ): Promise<T> {
    return this.reader.read(root, schema, await this.get(path, { fields: fieldsOf(schema), signal }));
  }

  write(
    method: 'POST' | 'PATCH' | 'DELETE',
    path: string,
    permit: Permit | Housekeeping,
    rest?: Details,
  ): Promise<unknown> {
    return this.client.json(this.to({ method, permit }, path, rest));
  }

  /** For the few reads that Google takes as a POST. */
  ask(path: string, rest?: Details): Promise<unknown> {
    return this.client.json(this.to({ method: 'POST', onlyReads: true }, path, rest));
  }

  /** Others spend the project's quota too. Background work then steps back and waits, and so keeps its place in a list. */
  async #read(path: string, rest: Details): Promise<Sized> {
    const { reading, timing } = this;
    const admit = reading && (() => reading.budget.acquire(path, reading.urgency, rest.signal));
    const until = performance.now() + PATIENT_WINDOWS * timing.quotaWindowMs;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.client.sized(this.to({ method: 'GET' }, path, { ...rest, admit }));
      } catch (error) {
        if (reading?.urgency !== 'background' || !hasStatus(error, 'RESOURCE_EXHAUSTED')) throw error;
        const askedMs = (error instanceof GoogleError && error.retryAfterMs) || 0;
        const waitMs = Math.max(askedMs, backoffMs(attempt, 10 * timing.retryMs, timing.quotaWindowMs / 2));
        if (performance.now() + waitMs > until) throw error;
        await sleep(waitMs, rest.signal);
      }
    }
  }
}
