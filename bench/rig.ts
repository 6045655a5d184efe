import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_APP, GoogleSandbox } from '../src/sandbox/google/index.js';
import { sandboxSettings } from '../src/sandbox/settings.js';
import { SlackSandbox, type MessageRef } from '../src/sandbox/slack/index.js';
import { buildManifest } from '../src/slack/manifest.js';
import { figure, type Figure } from './figure.js';
import { Program, type Subject } from './program.js';

const PEOPLE = 40;
const THREADS_PER_CHANNEL = 5;

interface Options {
  subject?: Subject;
  /** Lifts Slack's limits and the bot's own. */
  lifted?: boolean;
  replicas?: number;
  env?: Record<string, string>;
  /** What arc.yml says, in place of ARC_APP. */
  rules?: object;
  /** Notes the bot's stalls, for `footprint`. */
  probed?: boolean;
}

/** `channel` is five threads to a channel. An object names the person too, and without a channel means their DM. */
export type Where = 'channel' | 'dm' | { user: string; channel?: string };

export const personOf = (index: number): string => `UP${index % PEOPLE}`;
export const channelOf = (index: number): string => `CB${Math.floor(index / THREADS_PER_CHANNEL)}`;

/** A fresh Slack and a fresh Arc, with the programs that are measured between them. */
export class Rig {
  readonly programs: Program[] = [];
  /** From starting the programs until each has its socket open. */
  readyMs = 0;
  rateLimited = 0;

  constructor(
    readonly slack: SlackSandbox,
    readonly google: GoogleSandbox,
    private readonly stallsFile: string,
    private readonly launch: () => Program,
  ) {
    for (let index = 0; index < PEOPLE; index++) slack.addPerson({ id: personOf(index), name: `Person${index}` });
    slack.events.on('call', ({ outcome }) => {
      if (outcome === 'ratelimited') this.rateLimited++;
    });
  }

  /** Asks question number `index`, in a new thread unless one is given. */
  ask(index: number, where: Where, thread?: MessageRef): MessageRef {
    const { user, channel } =
      typeof where === 'object'
        ? where
        : { user: personOf(index), channel: where === 'channel' ? channelOf(index) : undefined };
    const text = `Question ${index}: how does the app work?`;
    if (!this.slack.people.has(user)) this.slack.addPerson({ id: user, name: user });
    if (!channel) return this.slack.say({ user, text, thread, channel: this.slack.dm(user) });
    if (!this.slack.channels.has(channel)) this.slack.addChannel(channel);
    return this.slack.say({ user, text: `@Arc ${text}`, thread, channel });
  }

  /** Resolves to whether it came true in time. */
  async until(condition: () => boolean, longestMs: number, everyMs = 50): Promise<boolean> {
    const deadline = performance.now() + longestMs;
    for (; !condition() && performance.now() < deadline; await sleep(everyMs))
      for (const program of this.programs) program.assertRunning();
    return condition();
  }

  /** Stops the bot, and starts it again after `meanwhile`. Its store lasts only if ARC_DATA_DIR is set. */
  async restart(meanwhile: () => void): Promise<void> {
    await Promise.all(this.programs.splice(0).map((program) => program.stop()));
    meanwhile();
    this.programs.push(this.launch());
    if (!(await this.until(() => this.slack.connections === 1, 30_000, 5))) throw new Error('the bot did not restart');
    await sleep(500);
    this.forgetStalls();
  }

  /** Stalls before this, such as those of the start, do not count. */
  forgetStalls(): void {
    writeFileSync(this.stallsFile, '');
  }

  /** Peak memory and the longest stall, of a rig that is `probed`. */
  async footprint(name: string): Promise<Figure[]> {
    const stalls = readFileSync(this.stallsFile, 'utf8').split('\n').map(Number);
    return [
      figure(`${name}: peak memory`, 'MB', (await this.usage()).peakMb, { most: 300 }),
      figure(`${name}: longest stall`, 'ms', Math.max(...stalls), { most: 200 }),
    ];
  }

  /** Summed over the replicas. */
  async usage(collect = false): ReturnType<Program['usage']> {
    const all = await Promise.all(this.programs.map((program) => program.usage(collect)));
    return all.reduce((sum, each) => ({
      cpuMs: sum.cpuMs + each.cpuMs,
      residentMb: sum.residentMb + each.residentMb,
      heapMb: sum.heapMb + each.heapMb,
      peakMb: sum.peakMb + each.peakMb,
    }));
  }
}

export async function withRig<T>(options: Options, run: (rig: Rig) => Promise<T>): Promise<T> {
  const { subject = 'arc-slack', lifted = false, replicas = 1 } = options;
  const events = buildManifest().settings.event_subscriptions.bot_events;
  const slack = await SlackSandbox.start({ rateLimits: lifted ? false : 1, log: false, events });
  const google = await GoogleSandbox.start({ logCalls: false });
  const folder = mkdtempSync(join(tmpdir(), 'arc-slack-stalls-'));
  const stallsFile = join(folder, 'stalls');
  const rulesFile = join(folder, 'arc.yml');
  if (options.rules) writeFileSync(rulesFile, JSON.stringify(options.rules));
  const probe = new URL('scenarios/stall-probe.js', import.meta.url).href;
  const rig = new Rig(slack, google, stallsFile, () => new Program(subject, env));
  const env = {
    ...sandboxSettings(slack, google),
    ...(options.rules ? { ARC_CONFIG: rulesFile } : { ARC_APP: DEFAULT_APP }),
    PORT: '0',
    ...(lifted && { SLACK_RATE_FACTOR: '10000', ARC_READS_PER_MINUTE: '10000000', ARC_MAX_TURNS: '10000' }),
    ...(options.probed && { NODE_OPTIONS: `--import=${probe}`, BENCH_STALLS_FILE: stallsFile }),
    ...options.env,
  };
  try {
    const startedAt = performance.now();
    for (let count = 0; count < replicas; count++) rig.programs.push(new Program(subject, env));
    if (!(await rig.until(() => slack.connections === replicas, 30_000, 5)))
      throw new Error(`${subject} did not start`);
    rig.readyMs = performance.now() - startedAt;
    await sleep(500);
    rig.forgetStalls();
    const result = await run(rig);
    if (google.errors.length > 0) throw new AggregateError(google.errors, "Arc's script failed");
    return result;
  } finally {
    await Promise.all(rig.programs.map((program) => program.stop()));
    await Promise.all([slack.close(), google.close()]);
    rmSync(folder, { recursive: true });
  }
}
