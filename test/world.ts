import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startBot } from '../src/app/bot.js';
import { parseConfig } from '../src/app/config.js';
import { createLog } from '../src/process/log.js';
import { DEFAULT_APP, GoogleSandbox, type GoogleSandboxOptions } from '../src/sandbox/google/index.js';
import { sandboxSettings } from '../src/sandbox/settings.js';
import { SlackSandbox, type MessageRef, type SeenMessage, type SlackSettings } from '../src/sandbox/slack/index.js';
import { buildManifest } from '../src/slack/manifest.js';
import type { Timing } from '../src/process/timing.js';
import { outsideTheRoles, permissionsAskedOf } from './setup/permissions.js';
import { endsReply } from './reply-end.js';

const QUICK: Partial<Timing> = {
  retryMs: 10,
  doubtMs: 40,
  pollMs: 30,
  editGapMs: 10,
  recheckMs: 50,
  lateLookMs: 100,
  lingerMs: 5,
  draftLagMs: 0,
  changelogGapMs: 5,
  suggestionsMs: 2_000,
  // Or a busy machine would show a status line that a quick one does not.
  firstSignMs: 60_000,
  saveNoticeMs: 60_000,
  firstRowsMs: 60_000,
  formWaitMs: 60_000,
};

export interface WorldOptions {
  env?: Record<string, string | undefined>;
  slack?: Partial<SlackSettings>;
  google?: GoogleSandboxOptions;
  timing?: Partial<Timing>;
  /** Leaves starting the bot to the test. */
  stopped?: boolean;
  /** The store holds something that the bot cannot read. */
  holdsDamage?: boolean;
}

export function settingsFor(slack: SlackSandbox, google: GoogleSandbox, dataDir: string) {
  return {
    ...sandboxSettings(slack, google),
    ARC_APP: DEFAULT_APP,
    ARC_EDITORS: 'UEDITOR',
    ARC_DATA_DIR: dataDir,
    SLACK_RATE_FACTOR: '1000',
    ARC_READS_PER_MINUTE: '1000000',
    PORT: '0',
  };
}

/** The real bot between the two sandboxes, with only the manifest's scopes and events. It ends with the test. */
export async function world(options: WorldOptions = {}) {
  const manifest = buildManifest();
  const slack = await SlackSandbox.start({
    rateLimits: false,
    retryDelaysMs: [0, 200, 1_000],
    scopes: manifest.oauth_config.scopes.bot,
    events: manifest.settings.event_subscriptions.bot_events,
    ...options.slack,
  });
  const google = await GoogleSandbox.start(options.google);
  const permissions = permissionsAskedOf(google);
  const dataDir = await mkdtemp(join(tmpdir(), 'arc-slack-test-'));
  const env = { ...settingsFor(slack, google, dataDir), ...options.env };
  const logs: any[] = [];
  const log = createLog('debug', { write: (line) => void logs.push(JSON.parse(line)) });
  const running = new Set<{ stop(): Promise<void> }>();
  let port = 0;

  async function start(more: WorldOptions['env'] = {}, timing?: Partial<Timing>) {
    const bot = await startBot(parseConfig({ ...env, ...more }), {
      log,
      host: '127.0.0.1',
      timing: { ...QUICK, ...options.timing, ...timing },
    });
    running.add(bot);
    port = bot.port;
    return bot;
  }
  async function stop() {
    await Promise.all([...running].map((bot) => bot.stop()));
    running.clear();
  }
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail')
      console.error(logs.filter((line) => ['WARNING', 'ERROR'].includes(line.severity)).slice(0, 8));
    await stop();
    await Promise.all([slack.close(), google.close(), rm(dataDir, { recursive: true })]);
    // These hold in every test.
    expect(google.errors).toEqual([]);
    if (!options.holdsDamage) expect(logs.filter((line) => JSON.stringify(line).includes('Unreadable'))).toEqual([]);
    expect(outsideTheRoles(permissions)).toEqual([]);
    expect(google.overlaps).toBe(0);
    expect(slack.unfurls).toEqual([]);
  });
  if (!options.stopped) await start();

  /** All that the bot shows in a thread. */
  const text = (thread: MessageRef) =>
    slack
      .replies(thread)
      .map((message) => message.text)
      .join('\n');
  const labels = (thread: MessageRef) =>
    slack.replies(thread).flatMap((message) => message.buttons.map((button) => button.label));
  async function find(read: () => SeenMessage[], wanted: string | RegExp) {
    const fits = (message: SeenMessage) =>
      typeof wanted === 'string' ? message.text.includes(wanted) : wanted.test(message.text);
    await expect
      .poll(() =>
        read()
          .map((message) => message.text)
          .join('\n'),
      )
      .toMatch(wanted);
    return read().findLast(fits)!;
  }

  return {
    slack,
    google,
    env,
    logs,
    start,
    stop,
    text,
    labels,
    restart: async (more?: WorldOptions['env'], timing?: Partial<Timing>) => stop().then(() => start(more, timing)),
    get: (path: string) => fetch(`http://127.0.0.1:${port}${path}`),
    /** Mentions the bot at the top of a channel. */
    ask: (question: string, user = 'UEDITOR', channel = 'CGENERAL') =>
      slack.say({ text: `@Arc ${question}`, user, channel }),
    /** Waits for a message of the bot that holds this. */
    shown: (thread: MessageRef, wanted: string | RegExp) => find(() => slack.replies(thread), wanted),
    /** Waits for a private message that holds this. */
    told: (user: string, wanted: string | RegExp) => find(() => slack.ephemerals(user), wanted),
    /** Waits for a message at the top of a channel that holds this. */
    announced: (wanted: string | RegExp, channel?: string) => find(() => slack.history(channel), wanted),
    /** Waits for a message of the bot at the top of a person's DM that holds this. */
    mailed: (user: string, wanted: string | RegExp) =>
      find(() => slack.history(slack.dm(user)).filter(({ fromBot }) => fromBot), wanted),
    /** Waits for a message with this button. */
    async offering(thread: MessageRef, label: string) {
      await expect.poll(() => labels(thread)).toContain(label);
      return slack.replies(thread).findLast((message) => message.buttons.some((button) => button.label === label))!;
    },
    /** Waits until the thread has this many finished replies. */
    async finished(thread: MessageRef, count = 1) {
      await expect.poll(() => slack.replies(thread).filter(endsReply).length).toBe(count);
      return slack.replies(thread);
    },
    /** What Arc was sent. */
    sent: () => google.turns.map((turn) => turn.request.message),
    callsTo: (method: string) => google.calls.filter((call) => call.method === method),
    audit: (kind: string) => logs.flatMap((line) => (line.audit?.kind === kind ? [line.audit] : [])),
  };
}

export type World = Awaited<ReturnType<typeof world>>;

/** Holds a script at a point until the test opens it. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
