import type { Grants } from '../../google/sign-in/grants.js';
import { HOUR_MS, SESSION_LIFE_MS } from '../../process/timing.js';
import { EMAIL_SCOPE } from '../../slack/manifest.js';
import { LINKS } from './records.js';
import type { SignInServices } from './spec.js';

/** A link is remembered past its end, so that its person is told that it expired. */
export const LINK_KEPT_MS = 24 * HOUR_MS;

/** A way to sign in, or the reason why this person has none. */
export type Offer =
  | { kind: 'link'; url: string; email: string; mustPaste: boolean }
  | { kind: 'no-email'; person: string; lacksScope: boolean };

/** The Google addresses that a person may sign in with. Their entry under `accounts` comes first. */
export async function addressesOf({ directory, settings }: SignInServices, person: string): Promise<string[]> {
  const { email, isDeactivated } = await directory.profile(person);
  return isDeactivated ? [] : [settings.accounts[person], email].filter((each) => each !== undefined);
}

export async function offerLink(services: SignInServices, grants: Grants, person: string): Promise<Offer> {
  const { store, chat, settings, timing } = services;
  const [email] = await addressesOf(services, person);
  if (!email) return { kind: 'no-email', person, lacksScope: !chat.identity.scopes.includes(EMAIL_SCOPE) };
  const { url, state, challenge } = await grants.oauth.link(email);
  const locked = grants.vault.lock(JSON.stringify(challenge), person);
  const link = { person, challenge: locked, expiresAt: Date.now() + timing.signInLinkMs };
  await LINKS.set(store.records, state, link, LINK_KEPT_MS);
  return { kind: 'link', url, email, mustPaste: !settings.hasPublicUrl };
}

/** Whether `asker` is the first to ask for a new sign-in since this grant ended. */
export async function isFirstToAsk({ store }: SignInServices, grant: string, asker: string): Promise<boolean> {
  return (await store.claim(`sign-in-asked:${grant}`, asker, SESSION_LIFE_MS)) === asker;
}
