import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_APP, GoogleSandbox, type Call, type Fault } from '../../../src/sandbox/google/index.js';
import { sandboxSettings } from '../../../src/sandbox/settings.js';
import { SlackSandbox, type MessageRef, type SeenMessage } from '../../../src/sandbox/slack/index.js';
import { startRedis } from '../../redis/server.js';
import { dumpRedis, dumpSqlite } from './dump.js';
import { Outside, pathOfWrite, SLACK_WRITES, type Names, type Step } from './outside.js';

export type Engine = 'sqlite' | 'redis';

/** A way to bring a release into a state. */
export interface State {
  env?: Record<string, string>;
  reach(release: Release): Promise<unknown>;
  /** What the store must then hold, so that a fixture is what its name says. */
  holds: RegExp[];
}

export interface Fixture {
  writtenAt: number;
  env?: Record<string, string>;
  names: Names;
  steps: Step[];
  /** The form that was open. */
  form?: any;
  dump: any[];
}

const NEVER = new Promise<undefined>(() => {});
const PATIENCE_MS = 40_000;
/** For the last writes to reach the store before the kill. */
const SETTLE_MS = 1500;
/** The release looks at the changelog once more, 15 seconds after a turn. */
const REST_MS = 17_000;
/** How long the release trusts a look-up. */
const LOOKUP_MS = 60_000;

/** A released bot as a process between the sandboxes, with a record of all that is done to them. */
export class Release extends Outside {
  readonly steps: Step[] = [];
  /** Spoils calls to Google. One that is held back, refused or dropped is not recorded. */
  fault: (call: Call) => Fault | 'hold' | undefined = () => undefined;
  #child: ChildProcess | undefined;

  constructor(
    slack: SlackSandbox,
    google: GoogleSandbox,
    private readonly launch: { cli: string; cwd: string; env: Record<string, string | undefined> },
  ) {
    super(slack, google);
    slack.events.on('call', ({ method, args, outcome }) => {
      if (outcome === 'ok' && SLACK_WRITES.test(method)) this.steps.push({ slack: method, args });
    });
    google.fault = (call) => {
      const fault = this.fault(call);
      const path = pathOfWrite(call);
      if (path && fault !== 'hold' && (!fault || fault.after)) this.steps.push({ google: path, body: call.body });
      return fault === 'hold' ? NEVER : fault;
    };
  }

  async start(): Promise<void> {
    const { cli, cwd, env } = this.launch;
    const child = spawn(process.execPath, [cli, 'start'], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
    this.#child = child;
    await new Promise((resolve, reject) => {
      createInterface(child.stdout).on('line', (line) => line.includes('"message":"ready"') && resolve(undefined));
      child.once('exit', () => reject(new Error(`${cli} did not start`)));
    });
  }

  async end(signal: NodeJS.Signals): Promise<void> {
    if (this.#child?.kill(signal)) await once(this.#child, 'exit');
  }

  /** From now on entries are stored but not handled: a new process knows nobody, and cannot look anybody up. */
  async stopReading(): Promise<void> {
    await this.end('SIGTERM');
    await this.start();
    this.holdSlack('users.info');
  }

  /** The command is handled, but not what it hands to its new thread: by then its sender needs another look-up. */
  async handOver(command: string): Promise<void> {
    await this.slack.command('/arc help');
    await this.until('the help', () => this.slack.ephemerals()[0]);
    await sleep(LOOKUP_MS - 4_000);
    this.holdSlack('users.info');
    this.slack.onCall(({ method }) => (method === 'chat.postMessage' ? { delayMs: 6_000 } : undefined));
    await this.slack.command(command);
    await this.until('a thread', () => this.slack.history()[0]);
  }

  /** The release uploads this file, and never gets to share it. */
  async uploadOnly(name: string, text: string): Promise<void> {
    const id = await new Promise<string>((resolve) => {
      this.slack.onCall(({ method, args }) => {
        if (method !== 'files.completeUploadExternal') return undefined;
        resolve(JSON.parse(String(args.files))[0].id);
        return NEVER;
      });
    });
    this.steps.push({ upload: name, text });
    this.uploads.push(id);
  }

  holdSlack(method: string): void {
    this.slack.onCall((call) => (call.method === method ? NEVER : undefined));
  }

  say(say: Extract<Step, { say: unknown }>['say']): MessageRef {
    this.steps.push({ say });
    const { channel, ts } = this.slack.say(say);
    return { channel, ts };
  }

  ask(text: string, user = 'UEDITOR', channel = 'CGENERAL'): MessageRef {
    return this.say({ text: `@Arc ${text}`, user, channel });
  }

  async until<Found>(what: string, find: () => Found | undefined): Promise<Found> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
      const found = find();
      if (found) return found;
    }
    throw new Error(`The release never got to: ${what}`);
  }

  shown(thread: MessageRef, text: string): Promise<SeenMessage> {
    return this.until(text, () => this.slack.replies(thread).find((reply) => reply.text.includes(text)));
  }

  offering(thread: MessageRef, label: string): Promise<SeenMessage> {
    const offers = (reply: SeenMessage) => reply.buttons.some((button) => button.label === label);
    return this.until(label, () => this.slack.replies(thread).findLast(offers));
  }

  async press(thread: MessageRef, label: string): Promise<void> {
    await this.slack.click(await this.offering(thread, label), label);
  }

  async called(method: Call['method']): Promise<void> {
    await this.until(method, () => this.google.calls.find((call) => call.method === method));
  }

  /** Waits until the release has let go of its finished threads. */
  rest(): Promise<void> {
    return sleep(REST_MS);
  }
}

/** Runs the built checkout into `state`, kills it, and takes what it left. */
export async function record(checkout: string, engine: Engine, state: State): Promise<Fixture> {
  const slack = await SlackSandbox.start({ rateLimits: false });
  const google = await GoogleSandbox.start();
  const redis = engine === 'redis' ? await startRedis() : undefined;
  const cwd = await mkdtemp(join(tmpdir(), 'arc-slack-release-'));
  const env = {
    ...sandboxSettings(slack, google),
    METADATA_SERVER_DETECTION: 'none',
    ARC_APP: DEFAULT_APP,
    ARC_EDITORS: 'UEDITOR',
    ARC_DATA_DIR: cwd,
    REDIS_URL: redis?.url,
    PORT: '0',
    ...state.env,
  };
  const release = new Release(slack, google, { cli: join(checkout, 'dist/cli.js'), cwd, env });
  try {
    await release.start();
    await state.reach(release);
    await sleep(SETTLE_MS);
    await release.end('SIGKILL');
    const writtenAt = Date.now();
    const dump = redis ? await dumpRedis(redis.url) : dumpSqlite(cwd);
    const missing = state.holds.find((pattern) => !pattern.test(dump.map((row) => [row].flat().join(' ')).join('\n')));
    if (missing) throw new Error(`The store does not hold ${missing}:\n${dump.join('\n')}`);
    const form = slack.modal() && JSON.parse(String(slack.callsTo('views.open').at(-1)?.args.view));
    return { writtenAt, env: state.env, names: release.names, steps: release.steps, form, dump };
  } finally {
    await release.end('SIGKILL');
    await Promise.all([slack.close(), google.close(), redis?.stop(), rm(cwd, { recursive: true })]);
  }
}
