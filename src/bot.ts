import { setMaxListeners } from 'node:events';
import type { AddressInfo } from 'node:net';
import { createAudit } from './access/audit.js';
import { Policy } from './access/policy.js';
import type { Config } from './config.js';
import { AppNames } from './google/app-names.js';
import { ChangeFeed } from './google/change-feed.js';
import { connectGoogle } from './google/connect.js';
import { createLog, type Log } from './log.js';
import { Metrics } from './metrics.js';
import { Network } from './network.js';
import { serve } from './server.js';
import { identify } from './slack/identity.js';
import { Intake } from './slack/in/intake.js';
import { createInlet } from './slack/in/receiver.js';
import { SlackApi } from './slack/out/api.js';
import { Budget } from './slack/out/budget.js';
import { Chat } from './slack/out/chat.js';
import { SlackDirectory } from './slack/out/directory.js';
import { SlackFiles } from './slack/out/files.js';
import { createWebClient } from './slack/out/web-client.js';
import { openStore } from './store/open.js';
import { Admission } from './threads/admission.js';
import type { Services } from './threads/services.js';
import { work } from './threads/worker.js';
import { TIMING, type Timing } from './timing.js';

export interface Bot {
  port: number;
  /** Stops taking events, and leaves running turns to the next process. */
  stop(): Promise<void>;
}

export interface BotOptions {
  log?: Log;
  timing?: Partial<Timing>;
  /** The address to listen on; all of them by default. */
  host?: string;
}

async function start(config: Config, options: BotOptions, onStop: (step: () => unknown) => void): Promise<number> {
  const log = options.log ?? createLog(config.LOG_LEVEL);
  const timing = { ...TIMING, ...options.timing };
  const metrics = new Metrics();
  const network = new Network();
  onStop(() => network.close());
  const life = new AbortController();
  setMaxListeners(0, life.signal);
  onStop(() => life.abort());

  const store = await openStore({
    dataDir: config.ARC_DATA_DIR,
    redisUrl: config.REDIS_URL,
    onError: (error, context) => log.error({ err: error }, `store: ${context}`),
  });
  onStop(() => store.close());

  const client = createWebClient(config.SLACK_BOT_TOKEN, config.SLACK_API_URL, network.pooled, log);
  const identity = await identify(client);
  const api = new SlackApi(
    client,
    new Budget(store.ledger, identity.team, config.SLACK_RATE_FACTOR),
    timing,
    metrics,
    log,
  );
  const directory = new SlackDirectory(api, identity, life.signal);
  const { arc, studio, storage } = connectGoogle(config, network, timing);
  const rules = {
    users: config.ARC_USERS,
    editors: config.ARC_EDITORS,
    channels: config.ARC_CHANNELS,
    askingEdits: config.ARC_TRANSPORT === 'poll',
  };
  const services: Services = {
    apps: [config.ARC_APP, ...new Set(config.ARC_APPS.filter((app) => app !== config.ARC_APP))],
    transport: config.ARC_TRANSPORT,
    restorePoints: config.ARC_RESTORE_POINTS,
    timing,
    store,
    policy: new Policy(rules, directory),
    admission: new Admission(config.ARC_MAX_TURNS, metrics),
    chat: new Chat(api, identity, store.inbox, network.pooled, config.ARC_STREAMING === 'auto'),
    files: new SlackFiles(api, config.SLACK_BOT_TOKEN, config.SLACK_API_URL, network.pooled),
    directory,
    arc,
    studio,
    storage,
    changes: new ChangeFeed(studio, timing.changelogGapMs, life.signal),
    appNames: new AppNames(studio, life.signal),
    audit: createAudit(log),
    metrics,
    log,
  };
  void services.appNames.load(config.ARC_APP);

  const { socket, requests } = createInlet(
    config,
    timing,
    identity,
    new Intake(store, identity, log),
    network.pooled,
    log,
  );
  const problems = async (): Promise<string[]> => {
    // A revoked token shows only when it is used, and a quiet bot uses none.
    if (api.tokenIsDead) await api.attempt('auth.test', {}, { signal: AbortSignal.timeout(2_000), attempts: 1 });
    const storeIsUp = await store.ping().then(
      () => true,
      () => false,
    );
    return [
      socket && !socket.isOpen && 'the socket to Slack is not open',
      api.tokenIsDead && 'Slack refuses SLACK_BOT_TOKEN',
      !storeIsUp && 'the store does not answer',
    ].filter((problem) => typeof problem === 'string');
  };
  const server = await serve(config.PORT, options.host, {
    slackEvents: requests,
    problems,
    metrics: () => metrics.render(),
  });
  onStop(() => server.close().closeIdleConnections());
  await store.work((lease) => work(services, lease));
  onStop(() => socket?.close());
  await socket?.open();

  const { port } = server.address() as AddressInfo;
  log.info({ port, mode: socket ? 'socket' : 'http', store: config.REDIS_URL ? 'redis' : 'sqlite' }, 'ready');
  if (config.ARC_EDITORS.length === 0) log.warn('ARC_EDITORS is not set, so nobody can approve or undo a change');
  return port;
}

/** The one place that builds and wires everything. */
export async function startBot(config: Config, options: BotOptions = {}): Promise<Bot> {
  const steps: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const step of steps.splice(0).toReversed()) await step();
  };
  try {
    return { port: await start(config, options, (step) => steps.push(step)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
