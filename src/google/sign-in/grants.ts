import { OAuthError, type OAuth } from './oauth.js';
import type { Account, SignInStore } from './people.js';
import type { Vault } from './vault.js';

/** `ended`: Google no longer takes the grant, and `code` is its reason. */
export type Standing = { state: 'none' } | ({ state: 'active' | 'ended'; code?: string } & Account);

/** `unrevoked`: the token is deleted here, but Google could not be told. */
export type SignOut = 'none' | 'revoked' | 'unrevoked';

const AT_ONCE = 100;

/** People's sign-ins: storing, ending, and keeping them under the newest key. */
export class Grants {
  constructor(
    readonly store: SignInStore,
    readonly vault: Vault,
    readonly oauth: OAuth,
  ) {}

  async standing(user: string): Promise<Standing> {
    const account = await this.store.account(user);
    if (!account) return { state: 'none' };
    if (await this.store.token(account.grant)) return { state: 'active', ...account };
    return { state: 'ended', code: await this.store.endingOf(account.grant), ...account };
  }

  /** An earlier token is only deleted: revoking it would end the new one too. */
  async signIn(user: string, email: string, refreshToken: string): Promise<void> {
    const earlier = await this.store.account(user);
    const grant = crypto.randomUUID();
    await this.store.setToken(grant, this.vault.lock(refreshToken, user));
    await this.store.setAccount(user, { email, grant });
    if (earlier) await this.store.deleteToken(earlier.grant);
  }

  async signOut(user: string): Promise<SignOut> {
    const account = await this.store.account(user);
    if (!account) return 'none';
    const outcome = await this.#revoke(user, account);
    await this.#delete(user, account);
    return outcome;
  }

  /** Stores a grant's token anew. A logout on another replica may have come between, and must not be undone. */
  async replace(user: string, grant: string, refreshToken: string): Promise<void> {
    await this.store.setToken(grant, this.vault.lock(refreshToken, user));
    if ((await this.store.account(user))?.grant !== grant) await this.store.deleteToken(grant);
  }

  /** Tries the keys on every stored token. `stale` are people whose token only a later key of the list opens. */
  async survey(): Promise<{ readable: number; stale: string[]; unreadable: string[] }> {
    const found = { readable: 0, stale: [] as string[], unreadable: [] as string[] };
    await inBatches(await this.store.users(), async (user) => {
      const held = await this.#held(user);
      if (!held) return;
      if (held.opened) found.readable++;
      if (held.opened?.isStale) found.stale.push(user);
      if (!held.opened) found.unreadable.push(user);
    });
    return found;
  }

  /** Encrypts these people's tokens again, with the first key. */
  rotate(users: string[]): Promise<void> {
    return inBatches(users, async (user) => {
      const held = await this.#held(user);
      if (held?.opened) await this.replace(user, held.account.grant, held.opened.secret);
    });
  }

  async #held(user: string): Promise<{ account: Account; opened: ReturnType<Vault['open']> } | undefined> {
    const account = await this.store.account(user);
    const locked = account && (await this.store.token(account.grant));
    return account && locked ? { account, opened: this.vault.open(locked, user) } : undefined;
  }

  async #revoke(user: string, { grant }: Account): Promise<SignOut> {
    const locked = await this.store.token(grant);
    if (!locked) return 'revoked';
    const opened = this.vault.open(locked, user);
    if (!opened) return 'unrevoked';
    return this.oauth.revoke(opened.secret).then(
      () => 'revoked',
      (error: unknown) => (error instanceof OAuthError && error.code === 'invalid_token' ? 'revoked' : 'unrevoked'),
    );
  }

  async #delete(user: string, account: Account): Promise<void> {
    await this.store.deleteToken(account.grant);
    await this.store.deleteAccount(user, account);
  }
}

async function inBatches(users: string[], each: (user: string) => Promise<void>): Promise<void> {
  for (let from = 0; from < users.length; from += AT_ONCE)
    await Promise.all(users.slice(from, from + AT_ONCE).map(each));
}
