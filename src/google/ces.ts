import type { Call, CallDetails, GoogleClient, Method } from './client.js';
import { partsOf } from './names.js';
import type { Housekeeping, Permit } from './permit.js';

type Details = Partial<CallDetails>;

/** Addresses the CES API by resource name. */
export class Ces {
  constructor(
    readonly client: GoogleClient,
    private readonly baseUrl: string,
  ) {}

  to(method: Method, path: string, rest: Details = {}): Call {
    return { ...method, url: `${this.baseUrl}/v1beta/${path}`, project: partsOf(path).project, ...rest };
  }

  get(path: string, rest?: Details): Promise<unknown> {
    return this.client.json(this.to({ method: 'GET' }, path, rest));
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
}
