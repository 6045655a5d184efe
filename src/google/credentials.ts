import type { AuthClient } from 'google-auth-library';
import { fetch, type Dispatcher, type RequestInit } from 'undici';
import { GoogleError } from './error.js';
import { lastingCodeIn } from './refusals.js';

/** The headers that authorise a call about `project`. */
export interface Credentials {
  (project: string): Promise<Record<string, string>>;
  /** Google has answered a call with 401. */
  refused?(): void;
  /** Set for somebody who has signed in. They are told what became of each token. */
  person?: {
    accepted(): void;
    /** Asks Google for a new token now, which shows whether the grant still holds. */
    renew(): Promise<void>;
    /** Resolves to whether there is a new token to try. Rejects if the grant has ended. */
    rejected(headers: Record<string, string>): Promise<boolean>;
  };
}

/** A ready token is taken to be a person's, and a person has no quota project of their own. */
export function tokenCredentials(token: string): Credentials {
  return (project) => Promise.resolve({ authorization: `Bearer ${token}`, 'x-goog-user-project': project });
}

/** Application Default Credentials. */
export function defaultCredentials(dispatcher: Dispatcher): Credentials {
  let found: Promise<{ client: AuthClient; isPerson: boolean }> | undefined;

  async function find(projectId: string): Promise<{ client: AuthClient; isPerson: boolean }> {
    const { GoogleAuth, UserRefreshClient, gaxios } = await import('google-auth-library');
    // Only this machine can reach its metadata server. The library asks it through this shared client, not our fetch.
    gaxios.instance.defaults.noProxy = [/^https?:\/\/[^/]+\/computeMetadata\//];
    const fetchImplementation = ((url: string, init: RequestInit) =>
      fetch(url, { ...init, dispatcher })) as unknown as typeof globalThis.fetch;
    const client = await new GoogleAuth({
      // Without a project the library asks the metadata server for one.
      projectId,
      scopes: 'https://www.googleapis.com/auth/cloud-platform',
      clientOptions: { transporterOptions: { fetchImplementation, timeout: 30_000 } },
    }).getClient();
    return { client, isPerson: client instanceof UserRefreshClient };
  }

  const credentials: Credentials = async (project) => {
    try {
      const { client, isPerson } = await (found ??= find(project));
      const headers = Object.fromEntries(await client.getRequestHeaders());
      // Naming a quota project demands a permission that no CES role holds, and service accounts do not need one.
      return isPerson ? { 'x-goog-user-project': project, ...headers } : headers;
    } catch (error) {
      found = undefined;
      const reason = lastingCodeIn(error);
      if (reason) throw new GoogleError('refused', { status: 'CREDENTIALS', reason });
      throw new GoogleError('unsent', { status: 'CREDENTIALS', detail: error instanceof Error ? error.message : '' });
    }
  };
  // The library would keep a dead token for the rest of its hour, and never read a key file that has been replaced.
  credentials.refused = () => (found = undefined);
  return credentials;
}
