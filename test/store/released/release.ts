import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call, Fault, GoogleSandbox } from '../../../src/sandbox/google/index.js';
import type { MessageRef, SeenMessage, SlackSandbox } from '../../../src/sandbox/slack/index.js';
import { DEEDS, type Deed } from './deeds.js';
import { Outside, SLACK_WRITES, writeOf, type Step } from './outside.js';

const TRAP = new URL('trap.js', import.meta.url).href;
const NEVER = new Promise<undefined>(() => {});
const PATIENCE_MS = 50_000;
/** The release looks at the changelog once more, 15 seconds after a turn. */
const REST_MS = 17_000;
/** A feed reads the ledger two seconds after it has asked for a look, and again four seconds later. */
const COLLECT_MS = 7_000;
/** How long the release trusts a look-up. */
const LOOKUP_MS = 60_000;

/** A released bot as a process between the sandboxes, with a record of all that is done to them. */
export class Release extends Outside {
  readonly steps: Step[] = [];
  /** Spoils calls to Google. One that is held back, refused or dropped is not recorded. */
  fault: (call: Call) => Fault | 'hold' | undefined = () => undefined;
  #child: ChildProcess | undefined;
  #port = 0;
  #looksSeen = 0;

  constructor(
    slack: SlackSandbox,
    google: GoogleSandbox,
    private readonly launch: { cli: string; cwd: string; env: Record<string, string | undefined> },
  ) {
    super(slack, google);
    slack.events.on('call', ({ method, args, outcome }) => {
      if (outcome === 'ok' && SLACK_WRITES.test(method)) this.steps.push({ slack: method, args });
    });
    const { accounts } = google.signIn;
    google.fault = (call) => {
      const fault = this.fault(call);
      const write = writeOf(call);
      const works = call.headers.authorization === `Bearer ${google.token}` || accounts.hasGrant(call.caller);
      if (write && works && fault !== 'hold' && (!fault || fault.after))
        this.steps.push({ ...write, caller: call.caller === google.principal ? undefined : call.caller });
      return fault === 'hold' ? NEVER : fault;
    };
  }

  /** With `killBefore`, it resolves once the release has been killed just before such a write to the store. */
  async start(killBefore?: RegExp): Promise<void> {
    const { cli, cwd } = this.launch;
    const env = { ...this.launch.env, KILL_BEFORE: killBefore?.source };
    const args = ['--import', TRAP, cli, 'start'];
    const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit', 'ipc'] });
    this.#child = child;
    if (killBefore) return this.#killedBefore(killBefore);
    const ready = await new Promise<string>((resolve, reject) => {
      createInterface(child.stdout!).on('line', (line) => line.includes('"message":"ready"') && resolve(line));
      child.once('exit', () => reject(new Error(`${cli} did not start`)));
    });
    this.#port = JSON.parse(ready).port;
  }

  /** The sandboxes report their own calls. */
  protected override take(step: Step): Promise<void> {
    if (!('slack' in step || 'google' in step)) this.steps.push(step);
    return super.take(step);
  }

  async end(signal: NodeJS.Signals): Promise<void> {
    if (this.#child?.kill(signal)) await once(this.#child, 'exit');
  }

  /** Does `act`, and kills the release just before its first write to the store that matches. */
  async killBefore(write: RegExp, act: () => unknown): Promise<void> {
    await this.#setTrap(write, true);
    await act();
    await this.#killedBefore(write);
  }

  /** From now on the store fails such writes, and takes the others. */
  refuseWrites(write: RegExp): Promise<void> {
    return this.#setTrap(write, false);
  }

  async #setTrap({ source: pattern }: RegExp, kills: boolean): Promise<void> {
    this.#child!.send({ pattern, kills });
    await once(this.#child!, 'message');
  }

  async #killedBefore(write: RegExp): Promise<void> {
    await this.until(`a write of ${write}`, () => this.#child?.signalCode);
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

  holdSlack(method: string, channel?: string): void {
    this.slack.onCall((call) =>
      call.method === method && (!channel || call.args.channel === channel) ? NEVER : undefined,
    );
  }

  /** From now on, every call of this method meets the fault. Resolves at the first. */
  spoil(method: Call['method'], fault: Fault | 'hold'): Promise<void> {
    const others = this.fault;
    return new Promise((resolve) => {
      this.fault = (call) => (call.method === method ? (resolve(), fault) : others(call));
    });
  }

  meanwhile(deed: Deed): void {
    this.steps.push({ deed });
    DEEDS[deed](this.google);
  }

  async signIn(user: string, email: string): Promise<void> {
    await this.slack.command('/arc login', { user });
    const { buttons } = await this.told(user, 'Sign in with Google');
    await this.consent(buttons[0].url, email, (path) => fetch(`http://127.0.0.1:${this.#port}${path}`));
    const { scopes, refreshToken } = this.google.signIn.accounts.grants.at(-1)!;
    this.steps.push({ signedIn: email, scopes, refreshToken });
  }

  say(say: Extract<Step, { say: unknown }>['say']): MessageRef {
    this.steps.push({ say });
    const { channel, ts } = this.slack.say(say);
    return { channel, ts };
  }

  ask(text: string, user = 'UEDITOR', channel = 'CGENERAL'): MessageRef {
    return this.say({ text: `@Arc ${text}`, user, channel });
  }

  async until<Found>(what: string, find: () => Found | undefined | null, patienceMs = PATIENCE_MS): Promise<Found> {
    for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(50)) {
      const found = find();
      if (found) return found;
    }
    throw new Error(`The release never got to: ${what}`);
  }

  shown(thread: MessageRef, text: string): Promise<SeenMessage> {
    return this.until(text, () => this.slack.replies(thread).find((reply) => reply.text.includes(text)));
  }

  /** Waits for a message at the top of a channel. */
  heard(text: string, channel = 'CGENERAL'): Promise<SeenMessage> {
    return this.until(text, () => this.slack.history(channel).findLast((message) => message.text.includes(text)));
  }

  /** Waits for a private message with these words, which may be those of a button. */
  told(user: string, text: string): Promise<SeenMessage> {
    const fits = (message: SeenMessage) => JSON.stringify(message.blocks).includes(text);
    return this.until(text, () => this.slack.ephemerals(user).findLast(fits));
  }

  offering(thread: MessageRef, label: string, patienceMs?: number): Promise<SeenMessage> {
    const offers = (reply: SeenMessage) => reply.buttons.some((button) => button.label === label);
    return this.until(label, () => this.slack.replies(thread).findLast(offers), patienceMs);
  }

  async press(thread: MessageRef, label: string, user?: string): Promise<void> {
    await this.slack.click(await this.offering(thread, label), label, user);
  }

  async called(method: Call['method']): Promise<void> {
    await this.until(method, () => this.google.calls.find((call) => call.method === method));
  }

  /** Waits until a feed has taken its next look, and has read what the app's owner found. */
  async feedLooked(): Promise<void> {
    const looks = () => this.google.calls.filter(({ method }) => method === 'evaluationRuns.list').length;
    await this.until('a look', () => looks() > this.#looksSeen);
    this.#looksSeen = looks();
    await sleep(COLLECT_MS);
  }

  /** Waits until the release has let go of its finished threads. */
  rest(): Promise<void> {
    return sleep(REST_MS);
  }
}
