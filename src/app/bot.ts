import { setMaxListeners } from 'node:events';
import { createAudit } from '../access/audit.js';
import { Policy } from '../access/policy.js';
import { register } from '../conversation/registry.js';
import { wakeSwitches } from '../features/freeze/index.js';
import { startJournals } from '../features/history/index.js';
import { FEATURES } from '../features/index.js';
import { callbackRoute, checkStillHere, signInHelp } from '../features/sign-in/index.js';
import { GoogleAccounts } from '../google/accounts.js';
import { connectGoogle, sharedCredentials } from '../google/connect.js';
import { CredentialCheck, verdictOf, type Verdict } from '../google/credential-check.js';
import { ReadBudget } from '../google/read-budget.js';
import type { Log } from '../process/log.js';
import { Metrics } from '../process/metrics.js';
import { Network } from '../process/network.js';
import { TIMING, type Timing } from '../process/timing.js';
import { Unknowns } from '../process/unknowns.js';
import { abortable, within } from '../process/wait.js';
import { Admission } from '../runtime/admission.js';
import { storedChannelIds } from '../runtime/channel-moves.js';
import { Mail } from '../runtime/mail.js';
import type { Services } from '../runtime/services.js';
import { watchStore } from '../runtime/store-life.js';
import { keepUnknowns } from '../runtime/unknowns.js';
import { SlackApi } from '../slack/api.js';
import { Budget } from '../slack/budget.js';
import { Chat } from '../slack/chat.js';
import { SlackDirectory } from '../slack/directory.js';
import { createInlet } from '../slack/events/receiver.js';
import { SlackFiles } from '../slack/files.js';
import { awaitIdentity } from '../slack/identity.js';
import { createWebClient } from '../slack/web-client.js';
import { openStore } from '../store/open.js';
import { keepPulse } from '../studio/gate/downtime.js';
import { rulesOf } from './config-access.js';
import type { Config, Environment } from './config.js';
import { settingsOf, takeRules, wakeForRules } from './follow-rules.js';
import { grantsOf, useKeys } from './identities.js';
import { LiveConfig } from './live-config.js';
import { scraper } from './scrape.js';
import { mainRoutes, metricsRoute, serve, whileStarting, type Scrape } from './server.js';

/** A platform may take an open port for a good start. So it opens after Slack's word on the token, if that comes soon. */
const FIRST_ANSWER_MS = 1_000;

export interface Ports {
  port: number;
  metricsPort?: number;
}

export interface Bot {
  /** Resolves once the bot is ready, however long Slack is unwell. Whatever comes of it, call `stop`. */
  start(): Promise<Ports>;
  /** Reads arc.yml again, also while the bot starts. If that is wrong, the old rules stay. */
  reload(environment: Environment): void;
  /** Stops taking events, or gives up starting, and leaves running turns to the next process. */
  stop(): Promise<void>;
}

export interface BotOptions {
  log: Log;
  metrics?: Metrics;
  timing?: Partial<Timing>;
  /** The address to listen on; all of them by default. */
  host?: string;
  /** Slack has refused the socket for good, after the start. The bot hears nothing more. */
  onDeaf?: (error: unknown) => void;
}

function warnOfNoEditors({ apps }: Config, log: Log): void {
  for (const { name: app } of apps.filter(({ editors }) => editors.length === 0))
    log.warn({ app }, 'ARC_EDITORS is not set, so nobody can approve or undo a change');
}

async function start(
  live: LiveConfig,
  options: BotOptions & { metrics: Metrics },
  stopping: AbortSignal,
  onStop: (step: () => unknown) => void,
): Promise<Ports> {
  const { log, metrics, host } = options;
  // For what comes from the environment. What comes from arc.yml may be reloaded during any wait.
  const config = live.current;
  const timing = { ...TIMING, ...options.timing };
  const unknowns = new Unknowns(log, metrics);
  const network = new Network();
  onStop(() => network.close());
  const life = new AbortController();
  setMaxListeners(0, life.signal);
  onStop(() => life.abort());

  let scrape: Scrape = () => metrics.render();
  const { METRICS_PORT } = config;
  const metricsServer =
    METRICS_PORT === undefined
      ? undefined
      : await serve(
          'METRICS_PORT',
          METRICS_PORT,
          host,
          metricsRoute(() => scrape()),
        );
  onStop(() => metricsServer?.close());

  const store = await openStore({
    dataDir: config.ARC_DATA_DIR,
    redisUrl: config.REDIS_URL,
    onError: (error, context) => log.error({ err: error }, `store: ${context}`),
  });
  onStop(() => store.close());

  const client = createWebClient(config.SLACK_BOT_TOKEN, config.SLACK_API_URL, network.pooled, log);
  const identifying = awaitIdentity(client, timing, log, stopping);
  await within(FIRST_ANSWER_MS, identifying);
  let routes = whileStarting('the bot is starting, and waits for Slack to answer');
  const facesOutside = !config.SLACK_APP_TOKEN || !!config.ARC_PUBLIC_URL;
  const server = await serve(
    'PORT',
    config.PORT,
    host,
    mainRoutes(() => routes, facesOutside ? undefined : () => scrape()),
  );
  onStop(() => server.close());
  const identity = await identifying;
  const channelIds = storedChannelIds(store, () => services);
  const audit = createAudit(log);
  const api = new SlackApi(
    client,
    new Budget(store.ledger, identity.team, config.SLACK_RATE_FACTOR),
    timing,
    metrics,
    log,
    channelIds,
    unknowns,
  );
  const directory = new SlackDirectory(api, identity, life.signal);
  const grants = grantsOf(config, store, network, unknowns);
  if (grants) await useKeys(grants, log);
  const credentialCheck = new CredentialCheck(timing, metrics, log);
  const google: GoogleAccounts = new GoogleAccounts(
    grants
      ? { mode: 'personal', grants, beforeRefresh: (user) => checkStillHere(services, user) }
      : { mode: 'shared', credentials: sharedCredentials(config, network) },
    (credentials, common) =>
      connectGoogle(config, network, timing, credentialCheck.watch(credentials), { ...common, metrics, unknowns }),
    timing,
    life.signal,
    new ReadBudget(store.ledger, config.ARC_READS_PER_MINUTE, timing, life.signal),
  );
  const services: Services = {
    settings: settingsOf(live.current),
    timing,
    store,
    mail: new Mail(store.inbox, identity.team, log),
    policy: new Policy(rulesOf(config, live.current.apps), directory),
    admission: new Admission(config.ARC_MAX_TURNS, metrics),
    chat: new Chat(api, identity, network.pooled, config.ARC_STREAMING === 'auto'),
    files: new SlackFiles(api, config.SLACK_BOT_TOKEN, config.SLACK_API_URL, network.pooled),
    directory,
    channelIds,
    google,
    signIn: signInHelp(() => services),
    audit: (record) => audit({ ...record, channel: record.channel && channelIds.current(record.channel) }),
    metrics,
    unknowns,
    log,
  };
  live.onReload = (fresh) => takeRules(services, fresh);
  const { intake, work } = register(FEATURES, services);
  // The first call shows whether the credentials work. With personal sign-in the bot's own are its OAuth client.
  if (grants) credentialCheck.doubt();
  else void google.as('shared').appNames.load(services.settings.apps[0]);
  const checkCredentials = grants
    ? async (): Promise<Verdict> => (await grants.oauth.checkClient()).verdict
    : (): Promise<Verdict> => verdictOf(google.as('shared').studio.describe(services.settings.apps[0], life.signal));
  credentialCheck.keepChecking(checkCredentials, life.signal).catch(() => undefined);

  const { socket, requests } = createInlet(config, timing, identity, intake, network.pooled, log);
  const problems = async (): Promise<string[]> => {
    // A revoked token shows only when it is used, and a quiet bot uses none.
    if (api.tokenRefusal) await api.attempt('auth.test', {}, { signal: AbortSignal.timeout(2_000), attempts: 1 });
    const storeIsUp = await store.ping().then(
      () => true,
      () => false,
    );
    return [
      socket && !socket.isOpen && 'the socket to Slack is not open',
      api.tokenRefusal && `Slack refuses SLACK_BOT_TOKEN (${api.tokenRefusal})`,
      // In HTTP mode a load balancer would then send nothing, and nobody would get the reply that explains it.
      socket && credentialCheck.areDead && 'the Google credentials do not work',
      !storeIsUp && 'the store does not answer',
    ].filter((problem) => typeof problem === 'string');
  };
  stopping.throwIfAborted();
  await watchStore(services, config.ARC_DATA_DIR, life.signal);
  await channelIds.refresh();
  await store.work(work);
  // Not before now: mail to a lane would mark the store with this release's format.
  live.onReload = (fresh) => {
    takeRules(services, fresh);
    warnOfNoEditors(fresh, log);
    void wakeForRules(services, life.signal);
  };
  await startJournals(services);
  await wakeSwitches(services);
  routes = {
    slackEvents: requests,
    googleCallback: grants && callbackRoute(services, grants),
    problems,
  };
  scrape = scraper(services, problems);
  void keepPulse(services, life.signal);
  void keepUnknowns(services, life.signal);
  onStop(() => socket?.close());
  if (socket) await abortable(socket.open(options.onDeaf), stopping);

  const ports = { port: server.port, metricsPort: metricsServer?.port };
  log.info({ ...ports, mode: socket ? 'socket' : 'http', store: config.REDIS_URL ? 'redis' : 'sqlite' }, 'ready');
  warnOfNoEditors(live.current, log);
  return ports;
}

/** The one place that builds and wires everything. */
export function createBot(config: Config, options: BotOptions): Bot {
  const steps: (() => unknown)[] = [];
  const stopping = new AbortController();
  const { log, metrics = new Metrics() } = options;
  const live = new LiveConfig(config, log, metrics);
  let started: Promise<Ports> | undefined;
  return {
    start: () => (started ??= start(live, { ...options, metrics }, stopping.signal, (step) => steps.push(step))),
    reload: (environment) => live.reload(environment),
    async stop() {
      stopping.abort();
      await started?.catch(() => undefined);
      for (const step of steps.splice(0).toReversed()) await step();
    },
  };
}

/** For a bot that shares its process: a start that fails leaves nothing behind. */
export async function startBot(config: Config, options: BotOptions): Promise<Omit<Bot, 'start'> & Ports> {
  const bot = createBot(config, options);
  try {
    return { ...bot, ...(await bot.start()) };
  } catch (error) {
    await bot.stop();
    throw error;
  }
}
