import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { DEFAULT_APP, GoogleSandbox } from '../../../src/sandbox/google/index.js';
import { sandboxSettings } from '../../../src/sandbox/settings.js';
import { SlackSandbox } from '../../../src/sandbox/slack/index.js';
import { startRedis } from '../../redis/server.js';
import { dumpRedis, dumpSqlite } from './dump.js';
import { readFixture, restore, type Engine, type Fixture, type Format } from './fixture.js';
import type { Step } from './outside.js';
import { Release } from './release.js';

/** A way to bring a release into a state. */
export interface State {
  env?: Record<string, string>;
  /** The content of arc.yml. */
  config?: Record<string, unknown>;
  /** The release starts on this fixture of an earlier one, and not on an empty store. */
  from?: { format: Format; state: string };
  /** Comes before the release starts. */
  prepare?(release: Release): void;
  /** For a state that passes as the release starts: it is killed just before this write to the store. */
  killedBefore?: RegExp;
  reach?(release: Release): Promise<unknown>;
  /** For each format that has the state, what the store must then hold, so that a fixture is what its name says. */
  holds: Partial<Record<Format, RegExp[]>>;
}

/** For the last writes to reach the store before the kill. */
const SETTLE_MS = 1500;

function signInSettings({ signIn, url }: GoogleSandbox) {
  signIn.redirectUris = ['https://arc.example.test/google/callback'];
  return {
    GOOGLE_CLIENT_ID: signIn.clientId,
    GOOGLE_CLIENT_SECRET: signIn.clientSecret,
    GOOGLE_OAUTH_URL: url,
    // Nothing is sent there: the redirect is followed to the release's own port.
    ARC_PUBLIC_URL: 'https://arc.example.test',
  };
}

/** A response URL cannot be used again, so the private messages that have buttons are posted anew at the end. */
function privateOffers(slack: SlackSandbox): Step[] {
  return slack
    .ephemerals()
    .filter(({ buttons }) => buttons.length > 0)
    .map(({ channel, onlyFor: user, threadTs, fallback: text, blocks }) => ({
      slack: 'chat.postEphemeral',
      args: { channel, user, thread_ts: threadTs, text, blocks },
    }));
}

/** Runs the built checkout into `state`, kills it, and takes what it left. */
export async function record(checkout: string, format: Format, engine: Engine, state: State): Promise<Fixture> {
  const { config, from } = state;
  const slack = await SlackSandbox.start({ rateLimits: false });
  const google = await GoogleSandbox.start();
  const redis = engine === 'redis' ? await startRedis() : undefined;
  const cwd = await mkdtemp(join(tmpdir(), 'arc-slack-release-'));
  const env = {
    ...sandboxSettings(slack, google),
    ...(state.env?.ARC_IDENTITY === 'personal' && signInSettings(google)),
    METADATA_SERVER_DETECTION: 'none',
    ARC_APP: DEFAULT_APP,
    ARC_EDITORS: 'UEDITOR',
    ARC_CONFIG: config && join(cwd, 'arc.yml'),
    ARC_DATA_DIR: cwd,
    REDIS_URL: redis?.url,
    PORT: '0',
    ...state.env,
  };
  const release = new Release(slack, google, { cli: join(checkout, 'dist/cli.js'), cwd, env });
  try {
    if (env.ARC_CONFIG) await writeFile(env.ARC_CONFIG, stringify(config));
    if (from)
      await restore(readFixture(from.format, from.state, engine), release, { dataDir: cwd, redisUrl: redis?.url });
    state.prepare?.(release);
    await release.start(state.killedBefore);
    await state.reach?.(release);
    await sleep(SETTLE_MS);
    await release.end('SIGKILL');
    const writtenAt = Date.now();
    const dump = redis ? await dumpRedis(redis.url) : dumpSqlite(cwd);
    const held = dump.map((row) => [row].flat().join(' ')).join('\n');
    const missing = state.holds[format]?.find((pattern) => !pattern.test(held));
    if (missing) throw new Error(`The store does not hold ${missing}:\n${held}`);
    const form = slack.modal() && JSON.parse(String(slack.callsTo('views.open').at(-1)?.args.view));
    const { names, times } = release;
    const steps = [...release.steps, ...privateOffers(slack)];
    return { writtenAt, env: state.env, config, names, times, steps, form, dump };
  } finally {
    await release.end('SIGKILL');
    await Promise.all([slack.close(), google.close(), redis?.stop(), rm(cwd, { recursive: true })]);
  }
}
