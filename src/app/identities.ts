import { signInStore } from '../features/sign-in/index.js';
import { Reader } from '../google/reader.js';
import { Grants } from '../google/sign-in/grants.js';
import { OAuth } from '../google/sign-in/oauth.js';
import { Vault } from '../google/sign-in/vault.js';
import type { Log } from '../process/log.js';
import { Network } from '../process/network.js';
import { SetupError } from '../process/setup-error.js';
import type { Unknowns } from '../process/unknowns.js';
import { openStore } from '../store/open.js';
import type { Store } from '../store/store.js';
import { plural } from '../ui/blocks.js';
import { redirectUriOf } from './config-identity.js';
import type { Config } from './config.js';

/** Undefined with one shared identity. */
export function oauthOf(config: Config, network: Network, unknowns?: Unknowns): OAuth | undefined {
  const { GOOGLE_CLIENT_ID: clientId, GOOGLE_CLIENT_SECRET: clientSecret, GOOGLE_OAUTH_URL: origin } = config;
  if (config.ARC_IDENTITY !== 'personal' || !clientId || !clientSecret) return undefined;
  return new OAuth(
    { clientId, clientSecret, redirectUri: redirectUriOf(config), origin },
    network.pooled,
    new Reader(unknowns),
  );
}

export function grantsOf(config: Config, store: Store, network: Network, unknowns?: Unknowns): Grants | undefined {
  const oauth = oauthOf(config, network, unknowns);
  return oauth && config.ARC_SECRET_KEY && new Grants(signInStore(store), new Vault(config.ARC_SECRET_KEY), oauth);
}

export function wrongKey(count: number): string {
  return (
    `ARC_SECRET_KEY does not open ${plural(count, 'stored sign-in')}. Put the earlier key back, after the new one: ` +
    'ARC_SECRET_KEY=NEW,OLD. If it is lost, run `arc-slack forget-sign-ins`, and those people sign in again.'
  );
}

/** Refuses to start with a key that would lock people out, and brings every token under the first key. */
export async function useKeys(grants: Grants, log: Log): Promise<void> {
  const { stale, unreadable } = await grants.survey();
  if (unreadable.length > 0) throw new SetupError(wrongKey(unreadable.length));
  await grants.rotate(stale);
  if (stale.length > 0) log.info({ count: stale.length }, 'sign-ins are now encrypted with the first key');
}

/** Deletes the sign-ins that no key opens. Resolves to how many there were. */
export async function forgetSignIns(config: Config, log: Log): Promise<number> {
  if (config.ARC_IDENTITY !== 'personal') throw new SetupError('Only ARC_IDENTITY=personal has sign-ins.');
  const network = new Network();
  const store = await openStore({
    dataDir: config.ARC_DATA_DIR,
    redisUrl: config.REDIS_URL,
    onError: (error, context) => log.error({ err: error }, `store: ${context}`),
  });
  try {
    const grants = grantsOf(config, store, network);
    const { unreadable = [] } = (await grants?.survey()) ?? {};
    for (const user of unreadable) await grants?.signOut(user);
    return unreadable.length;
  } finally {
    await Promise.all([store.close(), network.close()]);
  }
}
