import { z } from 'zod';
import type { SignInStore } from '../../google/sign-in/people.js';
import { HOUR_MS, SESSION_LIFE_MS } from '../../process/timing.js';
import { BoardKind, putListing, RecordKind } from '../../runtime/records.js';
import type { Store } from '../../store/store.js';

/** A board's items must expire, and a sign-in does not. */
const FOR_GOOD_MS = 100 * 365 * 24 * HOUR_MS;
const MOST_PEOPLE = 1_000_000;

/** By Slack id. */
const ACCOUNTS = new RecordKind('account', z.object({ email: z.string(), grant: z.string() })).whenDamaged({
  personalNews:
    '⚠️ The bot’s record of your Google sign-in was damaged, so you are signed out. Sign in again with /arc login.',
});
/** Slack ids, by Google address. */
const USERS = new RecordKind('account-user', z.string());
/** Encrypted refresh tokens, by grant. */
const TOKENS = new RecordKind('token', z.string()).whenDamaged({ isSecret: true });
/** Google's code for why a grant ended, by grant. */
const ENDINGS = new RecordKind('grant-ending', z.string()).whenDamaged({ news: false });
/** Everybody who has an account, for checking and changing the key. */
const SIGNED_IN = new BoardKind('signed-in', z.object({}), FOR_GOOD_MS, { reads: () => ({}) });

/** By `state`. The challenge is encrypted. */
export const LINKS = new RecordKind(
  'sign-in-link',
  z.object({ person: z.string(), challenge: z.string(), expiresAt: z.number() }),
);

export function signInStore(store: Store): SignInStore {
  const { records } = store;
  const listing = SIGNED_IN.listing('', {});
  return {
    account: (user) => ACCOUNTS.get(records, user),
    userOf: (email) => USERS.get(records, email),
    users: async () => (await SIGNED_IN.read(store, '', MOST_PEOPLE)).map(({ lane: user }) => user),
    async setAccount(user, account) {
      await putListing(store, user, listing);
      await USERS.set(records, account.email, user);
      await ACCOUNTS.set(records, user, account);
    },
    async deleteAccount(user, { email }) {
      await ACCOUNTS.delete(records, user);
      await USERS.delete(records, email);
      await store.boards.remove(listing.board, user);
    },
    token: (grant) => TOKENS.get(records, grant),
    setToken: (grant, locked) => TOKENS.set(records, grant, locked),
    async endToken(grant, code) {
      await ENDINGS.set(records, grant, code, SESSION_LIFE_MS);
      await TOKENS.delete(records, grant);
    },
    endingOf: (grant) => ENDINGS.get(records, grant),
    deleteToken: (grant) => TOKENS.delete(records, grant),
  };
}
