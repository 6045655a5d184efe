import { parseConfig, SetupError, type Config, type Environment } from '../config.js';
import { connectGoogle } from '../google/connect.js';
import { createLog } from '../log.js';
import { Network } from '../network.js';
import { createWebClient } from '../slack/out/web-client.js';
import { StoreSetupError } from '../store/errors.js';
import { openStore } from '../store/open.js';
import { TIMING } from '../timing.js';
import { fail, messageOf, note, ok, type Finding } from './finding.js';
import { checkGoogle } from './google.js';
import { checkLive } from './live.js';
import { checkBotToken, checkInlet } from './slack.js';

const MARKS = { ok: '✓', note: '!', fail: '✗' };

async function* checkStore({ ARC_DATA_DIR: dataDir, REDIS_URL: redisUrl }: Config): AsyncGenerator<Finding> {
  const warnings: Finding[] = [];
  try {
    const store = await openStore({
      dataDir,
      redisUrl,
      onError: (error) => warnings.push(note(`Store: ${messageOf(error)}`)),
    });
    await store.ping().finally(() => store.close());
    yield ok(`The store works: ${redisUrl ? 'Redis' : `SQLite in ${dataDir}`}`);
    yield* warnings;
  } catch (error) {
    const isInUse = error instanceof StoreSetupError && error.reason === 'locked';
    yield isInUse
      ? note(`The store in ${dataDir} is in use, as it is while the bot runs`)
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
  const google = connectGoogle(config, network, TIMING);
  yield* checkBotToken(client, config);
  yield* checkInlet(client, config, network.pooled);
  yield* checkGoogle(google, config);
  yield* checkStore(config);
  if (live) yield* checkLive(client, google.arc, config, live);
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
