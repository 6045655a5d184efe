import { personOf, type Principal } from '../principal.js';

/** A person's sign-in. `grant` names that one consent; a new sign-in gets a new name. */
export interface Account {
  email: string;
  grant: string;
}

/**
 * Where sign-ins are kept. A token stands apart from its account, under the grant's name, so that whatever one replica
 * does about an old grant cannot touch a newer sign-in.
 */
export interface SignInStore {
  account(user: string): Promise<Account | undefined>;
  /** Whoever last signed in with the address. */
  userOf(email: string): Promise<string | undefined>;
  users(): Promise<string[]>;
  setAccount(user: string, account: Account): Promise<void>;
  deleteAccount(user: string, account: Account): Promise<void>;
  /** The refresh token, encrypted. It is gone once Google has ended the grant. */
  token(grant: string): Promise<string | undefined>;
  setToken(grant: string, locked: string): Promise<void>;
  /** Deletes a token that Google has refused, and keeps Google's code for that. */
  endToken(grant: string, code: string): Promise<void>;
  endingOf(grant: string): Promise<string | undefined>;
  deleteToken(grant: string): Promise<void>;
}

/** Which Slack person has which Google address. With one shared identity, nobody has any. */
export class People {
  constructor(private readonly store?: SignInStore) {}

  async byEmail(email: string): Promise<string | undefined> {
    const address = email.toLowerCase();
    const user = await this.store?.userOf(address);
    return user && (await this.store?.account(user))?.email === address ? user : undefined;
  }

  async emailOf(principal: Principal): Promise<string | undefined> {
    const user = personOf(principal);
    return user && (await this.store?.account(user))?.email;
  }
}
