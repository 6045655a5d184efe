import type { Credentials } from '../credentials.js';
import { GoogleError, SignInNeeded } from '../error.js';
import type { Grants } from './grants.js';
import { OAuthError, type AccessToken } from './oauth.js';

/** A token is replaced this long before it expires. */
const EARLY_MS = 5 * 60_000;

/** How Google says that a grant is over for good. */
const ENDINGS = ['invalid_grant', 'admin_policy_enforced', 'unauthorized_client'];

interface Held {
  grant: string;
  access: Promise<AccessToken>;
  /** It was fetched because Google rejected the one before, and has not been seen to work yet. */
  isOnTrial?: boolean;
}

/** A fault of the store, or no answer from Google's sign-in, may pass. A refusal lasts, but leaves the grant as it is. */
function asFailure(error: unknown): GoogleError {
  if (error instanceof GoogleError) return error;
  const reason = error instanceof OAuthError ? error.code : 'store';
  return reason === 'store' || reason === 'unreachable'
    ? new GoogleError('unsent', { status: 'UNREACHABLE', reason })
    : refusal(reason);
}

function refusal(reason: string): GoogleError {
  return new GoogleError('refused', { status: 'CREDENTIALS', reason, personal: true });
}

/** One person's access token, which lives only in this process. The store is asked each time, so a logout counts at once. */
class PersonToken {
  #held: Held | undefined;

  constructor(
    private readonly user: string,
    private readonly grants: Grants,
    private readonly beforeRefresh: () => Promise<void>,
  ) {}

  async get(): Promise<string> {
    const account = await this.grants.store.account(this.user);
    if (!account) throw new SignInNeeded(this.user);
    const known = this.#held?.grant === account.grant ? this.#held : undefined;
    const access = await known?.access;
    if (access && access.expiresAt - Date.now() > EARLY_MS) return access.token;
    // Another call may have begun the refresh during the wait above.
    const begun = this.#held !== known && this.#held?.grant === account.grant ? this.#held : undefined;
    return (await (begun ?? this.#renew(account.grant)).access).token;
  }

  /** Resolves to whether a call could now succeed. Only a refresh tells an expired token from a revoked grant. */
  async rejected(token: string): Promise<boolean> {
    const held = this.#held;
    if (held && (await held.access).token === token && this.#held === held) {
      if (held.isOnTrial) return (held.isOnTrial = false);
      this.#renew(held.grant).isOnTrial = true;
    }
    await this.get();
    return true;
  }

  async renew(): Promise<void> {
    this.#held = undefined;
    await this.get();
  }

  accepted(): void {
    if (this.#held) this.#held.isOnTrial = false;
  }

  #renew(grant: string): Held {
    const held: Held = { grant, access: this.#refresh(grant) };
    held.access.catch(() => {
      if (this.#held === held) this.#held = undefined;
    });
    return (this.#held = held);
  }

  async #refresh(grant: string): Promise<AccessToken> {
    const { user, grants } = this;
    await this.beforeRefresh();
    const locked = await grants.store.token(grant);
    if (!locked) throw new SignInNeeded(user);
    const opened = grants.vault.open(locked, user);
    if (!opened) throw refusal('wrong_key');
    try {
      const access = await grants.oauth.refresh(opened.secret);
      if (access.replacement) await grants.replace(user, grant, access.replacement);
      return access;
    } catch (error) {
      if (!(error instanceof OAuthError && ENDINGS.includes(error.code))) throw error;
      const now = await grants.store.token(grant);
      // Another replica may have been given a replacement meanwhile.
      if (now && now !== locked) throw new GoogleError('unsent', { status: 'UNREACHABLE', reason: 'replaced' });
      await grants.store.endToken(grant, error.code);
      throw new SignInNeeded(user);
    }
  }
}

/** A person has no quota project of their own, so each call names the app's. */
export function personCredentials(user: string, grants: Grants, beforeRefresh: () => Promise<void>): Credentials {
  const token = new PersonToken(user, grants, beforeRefresh);
  const headers = async (project: string): Promise<Record<string, string>> => ({
    authorization: `Bearer ${await token.get().catch((error: unknown) => Promise.reject(asFailure(error)))}`,
    'x-goog-user-project': project,
  });
  headers.person = {
    accepted: () => token.accepted(),
    renew: () => token.renew(),
    rejected: ({ authorization = '' }: Record<string, string>) =>
      token.rejected(authorization.replace('Bearer ', '')).catch((error: unknown) => Promise.reject(asFailure(error))),
  };
  return headers;
}
