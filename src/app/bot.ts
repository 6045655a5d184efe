import { setMaxListeners } from 'node:events';
import type { AddressInfo } from 'node:net';
import { createAudit } from '../access/audit.js';
import { Policy } from '../access/policy.js';
import { register } from '../conversation/registry.js';
import { FEATURES } from '../features/index.js';
import { askToSignIn, callbackRoute, checkStillHere } from '../features/sign-in/index.js';
import { GoogleAccounts } from '../google/accounts.js';
import { connectGoogle, sharedCredentials } from '../google/connect.js';
import { ReadBudget } from '../google/read-budget.js';
import { createLog, type Log } from '../process/log.js';
import { Metrics } from '../process/metrics.js';
import { Network } from '../process/network.js';
import { TIMING, type Timing } from '../process/timing.js';
import { Admission } from '../runtime/admission.js';
import { Mail } from '../runtime/mail.js';
import type { Services } from '../runtime/services.js';
import { SlackApi } from '../slack/api.js';
import { Budget } from '../slack/budget.js';
import { Chat } from '../slack/chat.js';
import { SlackDirectory } from '../slack/directory.js';
import { createInlet } from '../slack/events/receiver.js';
import { SlackFiles } from '../slack/files.js';
import { identify } from '../slack/identity.js';
import { createWebClient } from '../slack/web-client.js';
import { openStore } from '../store/open.js';
import { keepPulse } from '../studio/gate/downtime.js';
import { rulesOf } from './config-access.js';
import type { Config } from './config.js';
import { grantsOf, useKeys } from './identities.js';
import { serve } from './server.js';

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
  const grants = grantsOf(config, store, network);
  if (grants) await useKeys(grants, log);
  const google: GoogleAccounts = new GoogleAccounts(
    grants
      ? { mode: 'personal', grants, beforeRefresh: (user) => checkStillHere(services, user) }
      : { mode: 'shared', credentials: sharedCredentials(config, network) },
    (credentials, common) => connectGoogle(config, network, timing, credentials, common),
    timing,
    life.signal,
    new ReadBudget(store.ledger, config.ARC_READS_PER_MINUTE, timing, life.signal),
  );
  const services: Services = {
    settings: {
      apps: [config.ARC_APP, ...config.apps.slice(1).map(({ name }) => name)],
      transport: config.ARC_TRANSPORT,
      restorePoints: config.ARC_RESTORE_POINTS,
      accounts: config.accounts,
      hasPublicUrl: !!config.ARC_PUBLIC_URL,
    },
    timing,
    store,
    mail: new Mail(store.inbox, identity.team, log),
    policy: new Policy(rulesOf(config, config.apps), directory),
    admission: new Admission(config.ARC_MAX_TURNS, metrics),
    chat: new Chat(api, identity, network.pooled, config.ARC_STREAMING === 'auto'),
    files: new SlackFiles(api, config.SLACK_BOT_TOKEN, config.SLACK_API_URL, network.pooled),
    directory,
    google,
    askToSignIn: (user, grant) => askToSignIn(services, user, grant),
    audit: createAudit(log),
    metrics,
    log,
  };
  const { intake, work } = register(FEATURES, services);
  if (!grants) void google.as('shared').appNames.load(config.ARC_APP);

  const { socket, requests } = createInlet(config, timing, identity, intake, network.pooled, log);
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
    googleCallback: grants && callbackRoute(services, grants),
    problems,
    metrics: () => metrics.render(),
  });
  onStop(() => server.close().closeIdleConnections());
  await store.work(work);
  void keepPulse(services, life.signal);
  onStop(() => socket?.close());
  await socket?.open();

  const { port } = server.address() as AddressInfo;
  log.info({ port, mode: socket ? 'socket' : 'http', store: config.REDIS_URL ? 'redis' : 'sqlite' }, 'ready');
  for (const { name: app } of config.apps.filter(({ editors }) => editors.length === 0))
    log.warn({ app }, 'ARC_EDITORS is not set, so nobody can approve or undo a change');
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
