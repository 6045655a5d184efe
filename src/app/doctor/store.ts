import type { Network } from '../../process/network.js';
import { StoreSetupError } from '../../store/errors.js';
import { openStore } from '../../store/open.js';
import type { Config } from '../config.js';
import { check, messageOf, type Finding } from './finding.js';
import { checkKey } from './sign-in.js';

const { ok, note, fail } = check('store');

export interface StoreCheck {
  findings: Finding[];
  /** Another process has SQLite's lock, as a running bot does. */
  isInUse: boolean;
}

export async function checkStore(config: Config, network: Network): Promise<StoreCheck> {
  const { ARC_DATA_DIR: dataDir, REDIS_URL: redisUrl } = config;
  const warnings: Finding[] = [];
  const onError = (error: unknown): void =>
    void warnings.push(note(`Store: ${messageOf(error)}`, 'See docs/store.md for what the store needs.'));
  try {
    const store = await openStore({ dataDir, redisUrl, onError });
    try {
      await store.ping();
      const ofKey = await checkKey(config, store, network);
      const kind = redisUrl ? 'Redis' : `SQLite in ${dataDir}`;
      return { findings: [ok(`The store works: ${kind}`, kind), ...warnings, ...ofKey], isInUse: false };
    } finally {
      await store.close();
    }
  } catch (error) {
    const reason = error instanceof StoreSetupError ? error.reason : undefined;
    if (reason !== 'locked') return { findings: [fail('The store', messageOf(error), reason)], isInUse: false };
    const findings = [ok(`The store in ${dataDir} is in use, as it is while the bot runs`, 'in use by a running bot')];
    if (config.ARC_IDENTITY === 'personal')
      findings.push(
        check('sign-in.key').aside('ARC_SECRET_KEY is not tried while the bot runs. The bot does so at each start'),
      );
    return { findings, isInUse: true };
  }
}
