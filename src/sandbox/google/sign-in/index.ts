import { createHash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Accounts, type Grant } from './accounts.js';
import { consentPage, OPTIONAL_SCOPES, page } from './consent-page.js';
import { certificates, idToken } from './id-token.js';

export { CES_SCOPE, STORAGE_SCOPE } from './consent-page.js';

type Answer = { status: number; json: object } | { status: number; html: string } | { status: 303; location: string };

const PATHS = ['/auth', '/token', '/revoke', '/certs'];

const ENDINGS: Record<NonNullable<Grant['ended']>, object> = {
  revoked: { error: 'invalid_grant', error_description: 'Token has been expired or revoked.' },
  'session-control': {
    error: 'invalid_grant',
    error_description: 'reauth related error (invalid_rapt)',
    error_subtype: 'invalid_rapt',
  },
  'admin-policy': { error: 'admin_policy_enforced' },
};

function refusal(error: string, status = 400): Answer {
  return { status, json: { error } };
}

/** Google's sign-in for one OAuth client: `/auth`, `/token`, `/revoke` and `/certs`. */
export class SignIn {
  readonly clientId = '1234567890-sandbox.apps.googleusercontent.com';
  readonly clientSecret = 'GOCSPX-sandbox';
  /** The client's registered redirect URIs. Unset, any on loopback will do. */
  redirectUris: string[] | undefined;
  readonly accounts = new Accounts();
  accessTokenMs = 3_600_000;
  /** True: each refresh replaces the refresh token. */
  replacesRefreshTokens = false;
  /** Overrides claims of the next ID tokens. */
  claims: object = {};
  /** False: their signature is wrong. */
  signsIdTokens = true;
  /** Set, `/token` refuses every call with this code, such as `deleted_client`. */
  refusal: string | undefined;
  /** Paths that answer 503. */
  readonly down = new Set<string>();
  /** What was asked for: a path, or for `/token` its grant type. */
  readonly calls: string[] = [];
  readonly #codes = new Map<string, { grant: Grant; asked: URLSearchParams }>();

  handles(path: string): boolean {
    return PATHS.includes(path);
  }

  /** Does what a person does on the consent page. Resolves to the address that their browser is sent to. */
  async consent(link: string, email: string, { allow = true, untick = '' } = {}): Promise<string> {
    const body = new URLSearchParams({ account: email, decision: allow ? 'allow' : 'deny' });
    for (const scope of Object.keys(OPTIONAL_SCOPES)) if (scope !== untick) body.append('scope', scope);
    const response = await fetch(link, { method: 'POST', body, redirect: 'manual' });
    const text = await response.text();
    const location = response.headers.get('location');
    if (!location) throw new Error(`The consent page refused: ${/<h1>(.*)<\/h1>/.exec(text)?.[1]}`);
    return location;
  }

  /** @internal */
  serve({ method }: IncomingMessage, url: URL, bytes: Buffer, response: ServerResponse): void {
    const form = new URLSearchParams(bytes.toString());
    this.calls.push(form.get('grant_type') ?? url.pathname);
    const answer = this.#answer(`${method} ${url.pathname}`, url, form);
    if ('location' in answer) response.writeHead(answer.status, { location: answer.location }).end();
    else if ('html' in answer) response.writeHead(answer.status, { 'content-type': 'text/html' }).end(answer.html);
    else response.writeHead(answer.status, { 'content-type': 'application/json' }).end(JSON.stringify(answer.json));
  }

  #answer(route: string, { pathname, searchParams: query }: URL, form: URLSearchParams): Answer {
    if (this.down.has(pathname)) return refusal('temporarily_unavailable', 503);
    const mistake = pathname === '/auth' ? this.#mistakeIn(query) : undefined;
    if (mistake) return { status: 400, html: page(`Error 400: ${mistake}`) };
    switch (route) {
      case 'GET /auth':
        return { status: 200, html: consentPage(this.accounts.all, query.get('login_hint'), scopesOf(query)) };
      case 'POST /auth':
        return this.#decide(query, form);
      case 'POST /token':
        return this.#token(form);
      case 'POST /revoke':
        return this.#revoke(query.get('token') ?? '');
      case 'GET /certs':
        return { status: 200, json: certificates() };
      default:
        return refusal('invalid_request', 404);
    }
  }

  #mistakeIn(query: URLSearchParams): string | undefined {
    const uri = query.get('redirect_uri') ?? '';
    if (query.get('client_id') !== this.clientId) return 'invalid_client';
    if (!(this.redirectUris?.includes(uri) ?? /^http:\/\/(127\.0\.0\.1|localhost):\d+\//.test(uri)))
      return 'redirect_uri_mismatch';
    return query.get('response_type') === 'code' && query.get('scope') ? undefined : 'invalid_request';
  }

  #decide(asked: URLSearchParams, form: URLSearchParams): Answer {
    const back = new URL(asked.get('redirect_uri') ?? '');
    back.searchParams.set('state', asked.get('state') ?? '');
    if (form.get('decision') !== 'allow') {
      back.searchParams.set('error', 'access_denied');
      return { status: 303, location: back.href };
    }
    const scopes = scopesOf(asked)
      .filter((scope) => !(scope in OPTIONAL_SCOPES) || form.getAll('scope').includes(scope))
      .map((scope) => (scope === 'email' ? 'https://www.googleapis.com/auth/userinfo.email' : scope));
    const code = this.accounts.secret('4/0A');
    const account = this.accounts.of(form.get('account') ?? '');
    this.#codes.set(code, { grant: { account, scopes, refreshToken: undefined }, asked });
    back.searchParams.set('code', code);
    back.searchParams.set('scope', scopes.join(' '));
    return { status: 303, location: back.href };
  }

  #token(form: URLSearchParams): Answer {
    if (this.refusal) return refusal(this.refusal, this.refusal.endsWith('_client') ? 401 : 400);
    if (form.get('client_id') !== this.clientId || form.get('client_secret') !== this.clientSecret)
      return refusal('invalid_client', 401);
    if (form.get('grant_type') === 'authorization_code') return this.#exchange(form);
    if (form.get('grant_type') !== 'refresh_token') return refusal('unsupported_grant_type');
    const grant = this.accounts.grants.find(({ refreshToken }) => refreshToken === form.get('refresh_token'));
    if (!grant || grant.ended) return { status: 400, json: ENDINGS[grant?.ended ?? 'revoked'] };
    return { status: 200, json: this.#tokens(grant, this.replacesRefreshTokens) };
  }

  #exchange(form: URLSearchParams): Answer {
    const code = form.get('code') ?? '';
    const found = this.#codes.get(code);
    if (!found) return refusal('invalid_grant');
    this.#codes.delete(code);
    const { grant, asked } = found;
    const { email, sub, emailVerified, hd } = grant.account;
    if (form.get('redirect_uri') !== asked.get('redirect_uri')) return refusal('redirect_uri_mismatch');
    const challenge = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url');
    if (asked.has('code_challenge') && challenge !== asked.get('code_challenge')) return refusal('invalid_grant');
    const isFresh = asked.get('prompt') === 'consent' || !this.accounts.hasGrant(email);
    this.accounts.grants.push(grant);
    const iat = Math.floor(Date.now() / 1000);
    const claims = { iss: 'https://accounts.google.com', aud: this.clientId, iat, exp: iat + 3600, sub, email, hd };
    const more = { email_verified: emailVerified, nonce: asked.get('nonce') ?? undefined, ...this.claims };
    const tokens = this.#tokens(grant, isFresh && asked.get('access_type') === 'offline');
    return { status: 200, json: { ...tokens, id_token: idToken({ ...claims, ...more }, this.signsIdTokens) } };
  }

  #tokens(grant: Grant, withRefreshToken: boolean): object {
    if (withRefreshToken) grant.refreshToken = this.accounts.secret('1//0g');
    return {
      access_token: this.accounts.issueAccessToken(grant, this.accessTokenMs),
      expires_in: Math.ceil(this.accessTokenMs / 1000),
      token_type: 'Bearer',
      scope: grant.scopes.join(' '),
      refresh_token: withRefreshToken ? grant.refreshToken : undefined,
    };
  }

  /** Revoking any one token ends all of that person's. */
  #revoke(token: string): Answer {
    const { accounts } = this;
    const grant = accounts.lookUp(token)?.grant ?? accounts.grants.find(({ refreshToken }) => refreshToken === token);
    if (!grant || grant.ended) return refusal('invalid_token');
    accounts.revoke(grant.account.email);
    return { status: 200, json: {} };
  }
}

function scopesOf(query: URLSearchParams): string[] {
  return (query.get('scope') ?? '').split(' ');
}
