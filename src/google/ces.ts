import type { Call, GoogleClient } from './client.js';
import { partsOf } from './names.js';

/** Addresses the CES API by resource name. */
export class Ces {
  constructor(
    readonly client: GoogleClient,
    private readonly baseUrl: string,
  ) {}

  to(method: Call['method'], path: string, rest: Partial<Call> = {}): Call {
    return { method, url: `${this.baseUrl}/v1beta/${path}`, project: partsOf(path).project, ...rest };
  }

  call(method: Call['method'], path: string, rest?: Partial<Call>): Promise<unknown> {
    return this.client.json(this.to(method, path, rest));
  }
}
