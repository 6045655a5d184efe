import type { AppRules } from '../../../access/rules.js';
import type { AppState } from '../../../google/app-lock.js';
import { faultOf } from '../../../google/error.js';
import { hasOwnKey, othersKey } from '../../../google/git.js';
import type { Permit } from '../../../google/permit.js';
import { StoreSetupError } from '../../../store/errors.js';
import { readStore } from '../../../store/open.js';
import { FREEZES } from '../../../studio/freeze.js';
import { OPERATOR } from '../../../studio/gate/gate.js';
import { plural } from '../../../ui/blocks.js';
import type { Config } from '../../config.js';
import { messageOf } from '../finding.js';
import { Halt, type Run } from './run.js';

type Reach = Pick<Run, 'google' | 'config' | 'clock' | 'signal'>;

/** A freeze that could not set Google's lock shows only in the store. */
export async function isFrozen(config: Config, app: string, { metadata }: AppState): Promise<boolean> {
  if (hasOwnKey(metadata)) return true;
  try {
    const store = await readStore({ dataDir: config.ARC_DATA_DIR, redisUrl: config.REDIS_URL });
    return await FREEZES.has(store.records, app).finally(() => store.close());
  } catch (error) {
    if (error instanceof StoreSetupError && error.reason === 'missing') return false;
    throw error;
  }
}

/** Why the app must not be rehearsed on, to follow its name. What cannot be read counts against it. */
export async function obstacleTo(
  { google, config, clock, signal }: Reach,
  { name: app, production }: AppRules,
  holdsLock = false,
): Promise<string | undefined> {
  if (production) return 'is a production app';
  let what = 'deployments';
  try {
    const { length } = await google.studio.deployments(app, signal);
    if (length > 0) return `has ${plural(length, 'deployment')}`;
    what = 'a lock';
    const state = await google.lock.read(app, signal);
    what = 'a freeze';
    if (await isFrozen(config, app, state)) return 'is frozen';
    if (state.locked === undefined) return 'could not be checked for a lock';
    return (state.locked && !holdsLock) || othersKey(state.metadata, clock.now()) ? 'is locked' : undefined;
  } catch (error) {
    return `could not be checked for ${what} (${what === 'a freeze' ? messageOf(error) : faultOf(error).status})`;
  }
}

/** The permit for the next step. Minutes pass between the yes and the last of them, so each is checked anew. */
export async function leaveFor(run: Run): Promise<Permit> {
  const obstacle = await obstacleTo(run, run.rules, run.traces.holdsLock);
  run.stop.throwIfAborted();
  if (obstacle) throw new Halt(`the app now ${obstacle}`, 'Run this again later, or on another app with --writes APP.');
  return OPERATOR.write;
}
