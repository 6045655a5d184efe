import type { Timing } from '../process/timing.js';
import { AppNames } from './app-names.js';
import { ChangeFeed } from './change-feed.js';
import { GoogleClock } from './clock.js';
import type { Common, Google } from './connect.js';
import type { Credentials } from './credentials.js';
import { GoogleError } from './error.js';
import { personOf, type Principal } from './principal.js';
import type { ReadBudget, Urgency } from './read-budget.js';
import type { Grants } from './sign-in/grants.js';
import { People } from './sign-in/people.js';
import { personCredentials } from './sign-in/person-credentials.js';

export type { Urgency } from './read-budget.js';
export { personOf, principalSchema, type Principal } from './principal.js';

/** Google's clients for one principal, with the caches of what that principal has read. */
export interface GoogleClients extends Omit<Google, 'credentials'> {
  changes: ChangeFeed;
  appNames: AppNames;
}

/** Where credentials come from: ARC_IDENTITY. */
export type Identities =
  | { mode: 'shared'; credentials: Credentials }
  /** `beforeRefresh` runs about once an hour for a person whose work goes on, and may sign them out. */
  | { mode: 'personal'; grants: Grants; beforeRefresh(user: string): Promise<void> };

/** Work that was stored under the other ARC_IDENTITY ends, because no other credential may stand in for its own. */
function otherMode(): Promise<never> {
  return Promise.reject(new GoogleError('refused', { status: 'IDENTITY_CHANGED' }));
}

/** The only way to Google's clients: they are asked for by principal. */
export class GoogleAccounts {
  /** Set only if everybody signs in. */
  readonly grants: Grants | undefined;
  readonly people: People;
  readonly clock = new GoogleClock();
  readonly #clients = new Map<string, GoogleClients>();
  readonly #credentials = new Map<Principal, Credentials>();

  constructor(
    private readonly identities: Identities,
    private readonly connect: (credentials: Credentials, common: Partial<Common>) => Google,
    private readonly timing: Timing,
    private readonly signal: AbortSignal,
    private readonly budget?: ReadBudget,
  ) {
    this.grants = identities.mode === 'personal' ? identities.grants : undefined;
    this.people = new People(this.grants?.store);
  }

  principalOf(user: string): Principal {
    return this.grants ? `person:${user}` : 'shared';
  }

  /** Reads that nobody waits for say so, and then leave room in the budget for those that somebody does. */
  as(principal: Principal, urgency: Urgency = 'person'): GoogleClients {
    const key = `${principal} ${urgency}`;
    const clients = this.#clients.get(key) ?? this.#open(principal, urgency);
    this.#clients.set(key, clients);
    return clients;
  }

  /** Google tells nobody that a grant has ended, so this asks. Afterwards `grants` knows, unless Google was unreachable. */
  async recheck(user: string): Promise<void> {
    const principal = this.principalOf(user);
    this.as(principal);
    await this.#credentials
      .get(principal)
      ?.person?.renew()
      .catch(() => undefined);
  }

  #open(principal: Principal, urgency: Urgency): GoogleClients {
    const known = this.#credentials.get(principal) ?? this.#credentialsOf(principal);
    const { credentials, ...google } = this.connect(known, { clock: this.clock, budget: this.budget, urgency });
    this.#credentials.set(principal, credentials);
    const changes = new ChangeFeed(google.studio, this.timing.changelogGapMs, this.signal);
    return { ...google, changes, appNames: new AppNames(google.studio, this.signal) };
  }

  #credentialsOf(principal: Principal): Credentials {
    const { identities } = this;
    const user = personOf(principal);
    if (identities.mode === 'shared') return user ? otherMode : identities.credentials;
    return user ? personCredentials(user, identities.grants, () => identities.beforeRefresh(user)) : otherMode;
  }
}
