import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { startBot } from './bot.js';
import { parseConfig } from './config.js';
import { SetupError } from '../process/setup-error.js';
import { createLog } from '../process/log.js';
import { personalSettings, signInLead } from '../sandbox/demo/personal.js';
import { serveDemo } from '../sandbox/demo/server.js';
import { addTeam, setUpChannels } from '../sandbox/demo/team.js';
import { GoogleSandbox } from '../sandbox/google/index.js';
import { demoScript } from '../sandbox/google/scenes.js';
import { seedDeployments } from '../sandbox/google/scenes/changing.js';
import { editInConsole, pointAtTestBackend } from '../sandbox/google/scenes/colleague.js';
import { keepCalling, seedCalls } from '../sandbox/google/scenes/phone-line.js';
import { demoEvaluating, seedMistake, seedRuns } from '../sandbox/google/scenes/evaluating.js';
import { demoPrompts, type Transport } from '../sandbox/google/scenes/prompts.js';
import { sandboxSettings } from '../sandbox/settings.js';
import { SlackSandbox } from '../sandbox/slack/index.js';

const CALLS_A_DAY_ON_DEV = 20;
/** The scripted evaluations and calls take seconds rather than minutes. The sandboxes share the bot's process, so reads get longer. */
const TIMING = {
  pollMs: 1_000,
  feedMs: 2_000,
  rolloutLookMs: 3_000,
  callSettleMs: 500,
  firstRowsMs: 10_000,
  optionalReadMs: 10_000,
};

/** The real bot between a local Slack and a scripted Arc. It reads no setting, so it cannot reach anything real. */
export async function startDemo(
  port: number,
  transport: Transport = 'stream',
  personal = false,
): Promise<{ url: string; stop(): Promise<void> }> {
  // A proxy cannot reach this machine's loopback.
  process.env.no_proxy = '*';
  const slack = await SlackSandbox.start({ log: false });
  const google = await GoogleSandbox.start({ script: demoScript, logCalls: false });
  google.evaluating = demoEvaluating;
  const prompts = demoPrompts(transport);
  // The starters of the DM are prompts too, and only those that work are offered.
  google.onboardingSuggestions = google.onboardingSuggestions.filter((starter) =>
    prompts.some(({ text }) => text === (starter.sendMessage ?? starter.seedPrompt)),
  );
  const rules = addTeam(slack, google, transport);
  pointAtTestBackend(google, google.app);
  // Prod gets the same edit once its feed is watching.
  editInConsole(google, google.app);
  for (const app of google.apps.values()) {
    seedDeployments(google, app);
    seedRuns(google, app);
    seedCalls(google, app, app === google.app ? CALLS_A_DAY_ON_DEV : undefined);
    if (app !== google.app) keepCalling(google, app);
  }
  seedMistake(google);
  google.seedSession({
    id: 'from-the-console',
    requestor: personal ? 'editor@example.com' : undefined,
    title: 'Travel notices',
    messages: ['Sketch an agent for travel notices', 'It needs **dates** and **countries**. The sketch is attached.'],
    artifacts: {
      'travel_notices.md': '# Travel notices\n\nAsk for the dates and the countries, then read them back.\n',
    },
  });
  const dataDir = await mkdtemp(join(tmpdir(), 'arc-slack-demo-'));
  await writeFile(join(dataDir, 'arc.yml'), stringify(rules));
  const config = parseConfig({
    ...sandboxSettings(slack, google),
    ARC_CONFIG: join(dataDir, 'arc.yml'),
    ARC_TRANSPORT: transport,
    ARC_EDITORS: 'UEDITOR, ULEAD',
    ARC_DATA_DIR: dataDir,
    ARC_READS_PER_MINUTE: '20000',
    PORT: '0',
    ...(personal && (await personalSettings(google))),
  });
  // A visitor's terminal needs no log.
  const log = createLog('silent', { write: () => undefined });
  const bot = await startBot(config, { host: '127.0.0.1', log, timing: TIMING });
  const stop = async (): Promise<void> => {
    await bot.stop();
    await Promise.all([slack.close(), google.close(), rm(dataDir, { recursive: true, force: true })]);
  };
  try {
    if (personal) await signInLead(slack, google);
    await setUpChannels(slack, google);
    const page = await serveDemo({ slack, port, prompts, polling: transport === 'poll' });
    return { url: page.url, stop: () => page.close().then(stop) };
  } catch (error) {
    await stop();
    const isBusy = error instanceof Error && 'syscall' in error && error.syscall === 'listen';
    throw isBusy ? new SetupError(`Port ${port} cannot be used. Set PORT to another, as in PORT=3100.`) : error;
  }
}
