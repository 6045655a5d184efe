import { parseConfig, type Config, type Environment } from '../config.js';
import { oauthOf } from '../identities.js';
import { SetupError } from '../../process/setup-error.js';
import { GoogleClock } from '../../google/clock.js';
import { connectGoogle } from '../../google/connect.js';
import { createLog } from '../../process/log.js';
import { Network } from '../../process/network.js';
import { createWebClient } from '../../slack/web-client.js';
import { StoreSetupError } from '../../store/errors.js';
import { openStore } from '../../store/open.js';
import { TIMING } from '../../process/timing.js';
import { checkBlockKit } from './block-kit.js';
import { checkClock } from './clock.js';
import { fail, messageOf, note, ok, type Finding } from './finding.js';
import { checkGoogle } from './google.js';
import { checkLive } from './live.js';
import { checkClient, checkKey, NO_OWN_IDENTITY } from './sign-in.js';
import { checkBotToken, checkInlet } from './slack.js';

const MARKS = { ok: '✓', aside: '·', note: '!', fail: '✗' };

async function* checkStore(config: Config, network: Network): AsyncGenerator<Finding> {
  const { ARC_DATA_DIR: dataDir, REDIS_URL: redisUrl } = config;
  const warnings: Finding[] = [];
  try {
    const store = await openStore({
      dataDir,
      redisUrl,
      onError: (error) => warnings.push(note(`Store: ${messageOf(error)}`)),
    });
    const ofKey = await store
      .ping()
      .then(() => checkKey(config, store, network))
      .finally(() => store.close());
    yield ok(`The store works: ${redisUrl ? 'Redis' : `SQLite in ${dataDir}`}`);
    yield* warnings;
    yield* ofKey;
  } catch (error) {
    const isInUse = error instanceof StoreSetupError && error.reason === 'locked';
    yield isInUse
      ? note(
          `The store in ${dataDir} is in use, as it is while the bot runs`,
          config.ARC_IDENTITY === 'personal'
            ? 'Stop the bot to try ARC_SECRET_KEY on the stored sign-ins. It does so itself at each start.'
            : undefined,
        )
      : fail('The store', messageOf(error));
  }
}

async function* findings(
  environment: Environment,
  live: string | undefined,
  network: Network,
): AsyncGenerator<Finding> {
  let config: Config;
  try {
    config = parseConfig(environment);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return yield fail('Settings', error.message);
  }
  yield ok('Settings');
  const client = createWebClient(config.SLACK_BOT_TOKEN, config.SLACK_API_URL, network.pooled, createLog('silent'));
  const clock = new GoogleClock();
  const google = connectGoogle(config, network, TIMING, undefined, { clock });
  yield* checkBotToken(client, config);
  yield* checkBlockKit(client);
  yield* checkInlet(client, config, network.pooled);
  const oauth = oauthOf(config, network);
  if (oauth) yield* checkClient(oauth, config);
  // Where everybody signs in, only a token that was given on purpose is used, and never the machine's own.
  const hasIdentity = !oauth || !!config.GOOGLE_ACCESS_TOKEN;
  if (hasIdentity) yield* checkGoogle(google, config);
  else yield live ? fail('--live needs a Google token', NO_OWN_IDENTITY.fix ?? '') : NO_OWN_IDENTITY;
  yield* checkClock(clock);
  yield* checkStore(config, network);
  if (live && hasIdentity) yield* checkLive(client, google.arc, config, live);
  return undefined;
}

/** Prints each finding as it comes. Resolves to whether none failed. */
export async function runDoctor(
  environment: Environment,
  live: string | undefined,
  print: (line: string) => void,
): Promise<boolean> {
  const network = new Network();
  let failures = 0;
  try {
    for await (const { level, text, fix } of findings(environment, live, network)) {
      print(`${MARKS[level]} ${text}${fix ? `\n    ${fix.replaceAll('\n', '\n    ')}` : ''}`);
      if (level === 'fail') failures++;
    }
  } finally {
    await network.close();
  }
  print(failures > 0 ? `\n${failures} to fix.` : '\nNothing to fix.');
  return failures === 0;
}
