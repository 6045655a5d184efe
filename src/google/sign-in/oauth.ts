import { randomBytes } from 'node:crypto';
import type { CodeChallengeMethod, OAuth2Client } from 'google-auth-library';
import { fetch, type Dispatcher, type RequestInit } from 'undici';
import { z } from 'zod';
import type { Verdict } from '../credential-check.js';
import { isJson, maybeText, text } from '../json.js';
import { Reader } from '../reader.js';
import { lastingCodeIn, OAUTH_CODES } from '../refusals.js';
import { choice, message } from '../survey.js';

/** Not `cloud-platform`: it grants far more, and an organisation's session control ends its tokens within a day. */
export const API_SCOPES = {
  'https://www.googleapis.com/auth/ces': 'CX Agent Studio',
  'https://www.googleapis.com/auth/devstorage.read_write': 'Cloud Storage',
};

export interface OAuthSettings {
  clientId: string;
  clientSecret: string;
  redirectUri: string;
  /** Takes the place of all of Google's own hosts. */
  origin?: string;
}

/** What must be kept from handing out a link until its person is back. */
export interface Challenge {
  nonce: string;
  codeVerifier: string;
}

/** Who signed in, as their verified ID token says, and what they granted. */
export interface Consent {
  email: string;
  /** Google answers for the address: it is verified, and Gmail's or an organisation's. */
  isTrusted: boolean;
  /** The names of the services that they unticked. */
  unticked: string[];
  refreshToken: string | undefined;
}

export interface AccessToken {
  token: string;
  expiresAt: number;
  /** Google has replaced the refresh token. */
  replacement?: string;
}

/** The library's own errors hold tokens and codes, so only this one leaves the file. */
export class OAuthError extends Error {
  override readonly name = 'OAuthError';

  /** Google's name for it, such as `invalid_grant`, or else `unreachable` or `bad_id_token`. */
  constructor(readonly code: string) {
    super(code);
  }
}

/** As the library hands it on, with `expiry_date` in place of `expires_in`. */
const tokenAnswer = message(
  {
    access_token: z.string().min(1),
    expiry_date: z.number().optional(),
    id_token: text,
    scope: text,
    refresh_token: maybeText,
  },
  'token_type expires_in refresh_token_expires_in',
);
const refusal = message({ error: choice(OAUTH_CODES.join(' ')) }, 'error_description error_uri error_subtype');

/** Every key is set, because one that is left out keeps Google's host. */
function endpointsAt(origin: string): OAuth2Client['endpoints'] {
  return {
    oauth2AuthBaseUrl: `${origin}/auth`,
    oauth2TokenUrl: `${origin}/token`,
    oauth2RevokeUrl: `${origin}/revoke`,
    oauth2FederatedSignonPemCertsUrl: `${origin}/certs`,
    oauth2FederatedSignonJwkCertsUrl: `${origin}/certs`,
    oauth2IapPublicKeyUrl: `${origin}/certs`,
    tokenInfoUrl: `${origin}/tokeninfo`,
  };
}

function unguessable(): string {
  return randomBytes(24).toString('base64url');
}

/** Google's sign-in, for the one OAuth client. It keeps nothing. */
export class OAuth {
  constructor(
    private readonly settings: OAuthSettings,
    private readonly dispatcher: Dispatcher,
    private readonly reader = new Reader(),
  ) {}

  /** `state` comes back with the person, and finds the challenge again. */
  async link(loginHint: string | undefined): Promise<{ url: string; state: string; challenge: Challenge }> {
    const client = await this.#client();
    const { codeVerifier, codeChallenge } = await client.generateCodeVerifierAsync();
    const [state, nonce] = [unguessable(), unguessable()];
    const url = client.generateAuthUrl({
      scope: ['openid', 'email', ...Object.keys(API_SCOPES)],
      state,
      nonce,
      code_challenge: codeChallenge,
      code_challenge_method: 'S256' as CodeChallengeMethod,
      access_type: 'offline',
      // Without it, only a person's first sign-in ever yields a refresh token.
      prompt: 'consent',
      ...(loginHint && { login_hint: loginHint }),
    });
    return { url, state, challenge: { nonce, codeVerifier } };
  }

  async exchange(code: string, { nonce, codeVerifier }: Challenge): Promise<Consent> {
    const client = await this.#client();
    // Fetched first, so that an outage neither uses the code up nor reads as a forged token.
    const { certs } = await client.getFederatedSignonCertsAsync().catch(this.#fail);
    const tokens = this.#tokensIn((await client.getToken({ code, codeVerifier }).catch(this.#fail)).tokens);
    const ticket = await client
      .verifySignedJwtWithCertsAsync(tokens.id_token, certs, this.settings.clientId, client.issuers)
      .catch(() => undefined);
    // The library checks signature, issuer, audience and times. The rest is ours to check.
    const claims = ticket?.getPayload();
    if (!claims?.email || claims.nonce !== nonce) throw new OAuthError('bad_id_token');
    const email = claims.email.toLowerCase();
    const granted = tokens.scope.split(' ');
    return {
      email,
      isTrusted: claims.email_verified === true && (!!claims.hd || /@g(oogle)?mail\.com$/.test(email)),
      unticked: Object.entries(API_SCOPES).flatMap(([scope, name]) => (granted.includes(scope) ? [] : [name])),
      refreshToken: tokens.refresh_token,
    };
  }

  async refresh(refreshToken: string): Promise<AccessToken> {
    const client = await this.#client();
    let answer: unknown;
    // A copy, because the library then puts the old refresh token into it.
    client.on('tokens', (tokens) => (answer = { ...tokens }));
    client.setCredentials({ refresh_token: refreshToken });
    await client.getAccessToken().catch(this.#fail);
    const tokens = this.#tokensIn(answer);
    return { token: tokens.access_token, expiresAt: tokens.expiry_date ?? 0, replacement: tokens.refresh_token };
  }

  /** Google checks the client before the token, so a token that is none tells whether the client is right. */
  async checkClient(): Promise<{ verdict: Verdict; code: string }> {
    const code = await this.refresh('arc-slack-check').then(
      () => 'accepted',
      (error: unknown) => (error instanceof OAuthError ? error.code : 'unreachable'),
    );
    if (code === 'invalid_grant') return { verdict: 'accepted', code };
    // Such as invalid_client, deleted_client and disabled_client.
    return { verdict: code.endsWith('_client') ? 'dead' : 'unknown', code };
  }

  /** Ends all of that person's tokens for this client, on every machine. */
  async revoke(refreshToken: string): Promise<void> {
    await (await this.#client()).revokeToken(refreshToken).catch(this.#fail);
  }

  /** An answer that cannot be read says nothing about the grant, so it counts as none. */
  #tokensIn(answer: unknown): z.output<typeof tokenAnswer> {
    try {
      return this.reader.read('signIn.tokens', tokenAnswer, answer);
    } catch {
      throw new OAuthError('unreachable');
    }
  }

  readonly #fail = (error: unknown): never => {
    const answer = isJson(error) && isJson(error.response) && error.response.data;
    if (answer) this.reader.survey('signIn.failure', refusal, answer);
    throw new OAuthError(lastingCodeIn(error) ?? 'unreachable');
  };

  /** Loaded on first use, so that a bot with one shared identity does not pay for it. */
  async #client(): Promise<OAuth2Client> {
    const { OAuth2Client: Client } = await import('google-auth-library');
    const { clientId, clientSecret, redirectUri, origin } = this.settings;
    const fetchImplementation = ((url: string, init: RequestInit) =>
      fetch(url, { ...init, dispatcher: this.dispatcher })) as unknown as typeof globalThis.fetch;
    return new Client({
      clientId,
      clientSecret,
      redirectUri,
      endpoints: origin ? endpointsAt(origin) : undefined,
      transporterOptions: { fetchImplementation, timeout: 15_000 },
    });
  }
}
