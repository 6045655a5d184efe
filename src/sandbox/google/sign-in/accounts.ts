import { randomUUID } from 'node:crypto';

/** A person's Google account. Change it at any time. */
export interface Account {
  email: string;
  sub: string;
  emailVerified: boolean;
  /** The domain of its organisation. A private account has none. */
  hd: string | undefined;
  /** Permissions that this person lacks. `*` stands for all. */
  denied: Set<string>;
}

/** One consent. It lives as long as its refresh token. */
export interface Grant {
  account: Account;
  scopes: string[];
  refreshToken: string | undefined;
  /** How a refresh is refused once it has ended. */
  ended?: 'revoked' | 'session-control' | 'admin-policy';
}

/** People, and the tokens that they have given to the one OAuth client. */
export class Accounts {
  readonly grants: Grant[] = [];
  /** Every token and code that was ever handed out, to search logs and stores for. */
  readonly secrets: string[] = [];
  readonly #byEmail = new Map<string, Account>();
  readonly #accessTokens = new Map<string, { grant: Grant; expiresAt: number }>();

  get all(): Account[] {
    return [...this.#byEmail.values()];
  }

  /** An address that is new gets a verified account of its domain's organisation, with every right. */
  of(email: string): Account {
    const sub = String(100_000 + this.#byEmail.size);
    const fresh = { email, sub, emailVerified: true, hd: email.split('@')[1], denied: new Set<string>() };
    if (!this.#byEmail.has(email)) this.#byEmail.set(email, fresh);
    return this.#byEmail.get(email) ?? fresh;
  }

  /** Ends all of a person's tokens, as they can on their account's page, and as Google does for other reasons. */
  revoke(email: string, how: NonNullable<Grant['ended']> = 'revoked'): void {
    for (const grant of this.grants) if (grant.account.email === email) grant.ended ??= how;
  }

  /** Ends every access token before its time. Refreshing still works. */
  expireAccessTokens(): void {
    for (const token of this.#accessTokens.values()) token.expiresAt = 0;
  }

  hasGrant(email: string): boolean {
    return this.grants.some((grant) => grant.account.email === email && !grant.ended);
  }

  /** @internal */
  secret(prefix: string): string {
    const secret = `${prefix}${randomUUID()}`;
    this.secrets.push(secret);
    return secret;
  }

  /** @internal */
  issueAccessToken(grant: Grant, lifeMs: number): string {
    const token = this.secret('ya29.');
    this.#accessTokens.set(token, { grant, expiresAt: Date.now() + lifeMs });
    return token;
  }

  /** @internal Also knows a token that no longer works. */
  lookUp(accessToken: string): { grant: Grant; works: boolean } | undefined {
    const found = this.#accessTokens.get(accessToken);
    return found && { grant: found.grant, works: !found.grant.ended && found.expiresAt > Date.now() };
  }
}
