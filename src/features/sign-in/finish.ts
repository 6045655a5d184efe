import { z } from 'zod';
import type { Grants } from '../../google/sign-in/grants.js';
import { OAuthError, type Consent } from '../../google/sign-in/oauth.js';
import { addressesOf, LINK_KEPT_MS } from './link.js';
import { LINKS } from './records.js';
import { sendToDesk, type SignInServices } from './spec.js';

/** How a return from Google ended. Only `signed-in` binds anything. */
export type Outcome =
  | { kind: 'signed-in' | 'wrong-account' | 'untrusted'; email: string }
  | { kind: 'unticked'; services: string[] }
  | { kind: 'unknown-link' | 'expired' | 'used' | 'not-yours' | 'declined' | 'unreachable' }
  /** `code` is Google's name for the fault, or one of ours. */
  | { kind: 'failed'; code: string };

/** In case this process dies between storing the sign-in and announcing it. */
const SECOND_ANNOUNCEMENT_MS = 30_000;

const challengeSchema = z.object({ nonce: z.string(), codeVerifier: z.string() });

function failure(code: string): Outcome {
  if (code === 'access_denied') return { kind: 'declined' };
  if (code === 'unreachable') return { kind: 'unreachable' };
  // The browser may have sent it, so only a code's own shape is shown.
  return { kind: 'failed', code: /^[a-z_]{1,40}$/.test(code) ? code : 'unknown' };
}

/** A token that is turned down is dropped and not revoked: that would end its person's real sign-in too. */
function objection({ email, isTrusted, unticked }: Consent, addresses: string[]): Outcome | undefined {
  if (!addresses.includes(email)) return { kind: 'wrong-account', email };
  if (!isTrusted) return { kind: 'untrusted', email };
  return unticked.length > 0 ? { kind: 'unticked', services: unticked } : undefined;
}

async function redeem(
  services: SignInServices,
  grants: Grants,
  { person, challenge }: { person: string; challenge: string },
  query: URLSearchParams,
): Promise<Outcome> {
  const code = query.get('code');
  if (!code) return failure(query.get('error') ?? 'no_code');
  const opened = grants.vault.open(challenge, person);
  if (!opened) return { kind: 'expired' };
  const addresses = await addressesOf(services, person);
  const consent = await grants.oauth.exchange(code, challengeSchema.parse(JSON.parse(opened.secret)));
  const objected = objection(consent, addresses);
  if (objected || !consent.refreshToken) return objected ?? failure('no_refresh_token');
  const announce = (delayMs?: number): Promise<void> =>
    sendToDesk(services.mail, crypto.randomUUID(), { kind: 'signedIn', person }, delayMs);
  await announce(SECOND_ANNOUNCEMENT_MS);
  await grants.signIn(person, consent.email, consent.refreshToken);
  await announce().catch(() => undefined);
  return { kind: 'signed-in', email: consent.email };
}

/** Takes what Google sent the browser back with, on any replica. `pastedBy` is set if it came through Slack. */
export async function finishSignIn(
  services: SignInServices,
  grants: Grants,
  query: URLSearchParams,
  pastedBy?: string,
): Promise<Outcome> {
  const { store, audit, log } = services;
  const state = query.get('state') ?? '';
  const link = /^[\w-]{32}$/.test(state) ? await LINKS.get(store.records, state) : undefined;
  if (!link) return { kind: 'unknown-link' };
  const [claim, attempt] = [LINKS.key(state), crypto.randomUUID()];

  const conclude = async (): Promise<Outcome> => {
    if (pastedBy && pastedBy !== link.person) return { kind: 'not-yours' };
    if (link.expiresAt < Date.now()) return { kind: 'expired' };
    if ((await store.claim(claim, attempt, LINK_KEPT_MS)) !== attempt) return { kind: 'used' };
    return redeem(services, grants, link, query).catch((error: unknown) => {
      log.warn({ err: error }, 'a sign-in failed');
      return failure(error instanceof OAuthError ? error.code : 'unreachable');
    });
  };
  const outcome = await conclude();
  // An outage does not use the link up.
  if (outcome.kind === 'unreachable') await store.unclaim(claim, attempt);
  audit({ kind: 'sign-in', user: pastedBy ?? link.person, outcome: outcome.kind });
  return outcome;
}

/** The query of an address as people paste it: whole or only its end, in brackets or quotes, or broken over lines. */
export function queryIn(pasted: string): URLSearchParams | undefined {
  const pieces = pasted
    .replace(/\s*\n\s*/g, '')
    .replaceAll('&amp;', '&')
    .split(/[?#<>|"'`“”()]/);
  return pieces
    .map((piece) => new URLSearchParams(piece.trim().replace(/[.,]$/, '')))
    .find((query) => query.has('state') && (query.has('code') || query.has('error')));
}
