import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startBot } from './bot.js';
import { parseConfig, SetupError } from './config.js';
import { createLog } from './log.js';
import { serveDemo } from './sandbox/demo/server.js';
import { DEFAULT_APP, GoogleSandbox } from './sandbox/google/index.js';
import { demoPrompts, demoScript } from './sandbox/google/scenes.js';
import { SlackSandbox } from './sandbox/slack/index.js';

const SECOND_APP = `${DEFAULT_APP}-staging`;

/** The real bot between a local Slack and a scripted Arc. It reads no setting, so it cannot reach anything real. */
export async function startDemo(
  port: number,
  transport: 'stream' | 'poll' = 'stream',
): Promise<{ url: string; stop(): Promise<void> }> {
  // A proxy cannot reach this machine's loopback.
  process.env.no_proxy = '*';
  const slack = await SlackSandbox.start({ log: false });
  const google = await GoogleSandbox.start({ script: demoScript, logCalls: false });
  google.addApp(SECOND_APP, 'Card Support (staging)');
  google.seedSession({
    id: 'from-the-console',
    title: 'Travel notices',
    messages: ['Sketch an agent for travel notices', 'It needs **dates** and **countries**. The sketch is attached.'],
    artifacts: {
      'travel_notices.md': '# Travel notices\n\nAsk for the dates and the countries, then read them back.\n',
    },
  });
  const dataDir = await mkdtemp(join(tmpdir(), 'arc-slack-demo-'));
  const config = parseConfig({
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    SLACK_API_URL: slack.apiUrl,
    GOOGLE_ACCESS_TOKEN: google.token,
    ARC_API_URL: google.url,
    ARC_STORAGE_URL: google.url,
    ARC_APP: DEFAULT_APP,
    ARC_APPS: SECOND_APP,
    ARC_TRANSPORT: transport,
    ARC_EDITORS: 'UEDITOR',
    ARC_DATA_DIR: dataDir,
    PORT: '0',
  });
  // A visitor's terminal needs no log, and the scripted evaluations take seconds rather than minutes.
  const log = createLog('silent', { write: () => undefined });
  const bot = await startBot(config, { host: '127.0.0.1', log, timing: { pollMs: 1_000 } });
  const stop = async (): Promise<void> => {
    await bot.stop();
    await Promise.all([slack.close(), google.close(), rm(dataDir, { recursive: true, force: true })]);
  };
  try {
    // runAssistant carries no option questions.
    const prompts = demoPrompts.filter(({ label }) => transport === 'stream' || !/question/i.test(label));
    const page = await serveDemo({ slack, port, prompts });
    return { url: page.url, stop: () => page.close().then(stop) };
  } catch (error) {
    await stop();
    const isBusy = error instanceof Error && 'syscall' in error && error.syscall === 'listen';
    throw isBusy ? new SetupError(`Port ${port} cannot be used. Set PORT to another, as in PORT=3100.`) : error;
  }
}
