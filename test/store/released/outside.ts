import type { Call, GoogleSandbox } from '../../../src/sandbox/google/index.js';
import type { MessageRef, SlackSandbox } from '../../../src/sandbox/slack/index.js';
import { buildManifest } from '../../../src/slack/manifest.js';
import { BILLING, playArc } from './arc.js';
import { DEEDS, type Deed } from './deeds.js';

/** A call that changes something at Google. By default it is a POST of the service account. */
type Write = { google: string; body: unknown; verb?: string; caller?: string };

/** Something that a person or the release did to Slack or Google. Doing the steps again rebuilds both. */
export type Step =
  | { say: { text: string; user?: string; channel?: string; thread?: MessageRef } }
  | { slack: string; args: Record<string, unknown> }
  | { upload: string; text: string }
  | { deed: Deed }
  | { signedIn: string; scopes: string[]; refreshToken: string | undefined }
  | Write;

/** The names that the sandboxes made up, each kind in order of creation. */
export type Names = Partial<
  Record<'origins' | 'messages' | 'uploads' | 'versions' | 'jobs' | 'runs' | 'runIds', string[]>
>;

export const SLACK_WRITES = /^(chat\.(postMessage|update|delete|\w+Stream)|reactions\.|agents\.sessions\.)/;

/** Undefined for a call that only reads. */
export function writeOf({ method, name, query, body }: Call): Write | undefined {
  switch (method) {
    case 'versions.create':
      return { google: `${name}/versions`, body };
    case 'versions.restore':
      return { google: `${name}:restore`, body };
    case 'streamChatAiAssistant':
      return { google: `${name}:${method}?alt=sse`, body };
    case 'runAssistant':
    case 'cancelAssistantTurn':
    case 'runSession':
      return { google: `${name}:${method}`, body };
    case 'apps.patch':
    case 'deployments.patch':
      // An etag depends on made-up names.
      return { google: `${name}?updateMask=${query.updateMask}`, body: { ...body, etag: undefined }, verb: 'PATCH' };
    default:
      return undefined;
  }
}

const idOf = (name: string) => name.split('/').at(-1)!;

/** Slack and Google around a stored state: set up alike when it is recorded and when it is opened. */
export class Outside {
  /** Lets the slow turns end. */
  readonly endSlowTurns: () => void;
  readonly #messages = new Set<string>();
  protected readonly uploads: string[] = [];
  #played: Promise<unknown> = Promise.resolve();

  constructor(
    readonly slack: SlackSandbox,
    readonly google: GoogleSandbox,
  ) {
    let end!: () => void;
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.endSlowTurns = end;
    let rest = (): void => {};
    google.on('turn', () => {
      this.#played = new Promise<void>((resolve) => (rest = resolve));
    });
    google.on('turnEnd', () => rest());
    google.script = (turn) => playArc(turn, () => (rest(), ended));
    // The fixtures were recorded with a version for every save.
    Object.assign(google.behaviour, { restoreMs: 'manual', inlineMs: 10, unchangedCreate: 'saves' });
    google.addApp(BILLING, 'Billing');
    google.seedSession({ id: 'console', title: 'Refund flow', messages: ['Design refunds', 'Here is a design'] });
    slack.addPerson({ id: 'ULEAD', name: 'Lead' });
    for (const channel of ['CAPPROVALS', 'CFEED']) slack.addChannel(channel);
    slack.events.on('change', ({ kind, ts }) => kind === 'message' && ts && this.#messages.add(ts));
  }

  get names(): Required<Names> {
    const { app, url } = this.google;
    const jobs = [...this.google.jobs.values()];
    return {
      origins: [new URL(this.slack.apiUrl).origin, url],
      messages: [...this.#messages],
      uploads: this.uploads,
      versions: [...app.versions.keys()].map(idOf),
      jobs: jobs.map((job) => job.name),
      runs: jobs.flatMap((job) => job.target ?? []).filter((name) => name.includes('/evaluationRuns/')),
      runIds: [...app.runs.keys()].map(idOf),
    };
  }

  /** Replaces each recorded name with the one that took its place here. */
  rename<Value>(value: Value, recorded: Names): Value {
    const now = this.names;
    const renamed = new Map<string, string>();
    for (const kind of Object.keys(recorded) as (keyof Names)[]) {
      for (const [index, name] of recorded[kind]!.entries()) {
        const successor = now[kind][index] ?? name;
        renamed.set(name, successor);
        // A message's link has its timestamp without the dot.
        if (kind === 'messages') renamed.set(name.replace('.', ''), successor.replace('.', ''));
      }
    }
    const anyName = new RegExp([...renamed.keys()].map((name) => name.replaceAll('.', '\\.')).join('|'), 'g');
    const text = JSON.stringify(value).replace(anyName, (name) => renamed.get(name)!);
    // Each Slack sandbox numbers its events from 1, and a bot drops one whose id it has seen.
    return JSON.parse(text.replace(/\bEv0(?=\d{7}\b)/g, 'Ev9'));
  }

  get #dated(): { createTime: string }[] {
    const { changelogs, versions, runs } = this.google.app;
    return [...changelogs, ...versions.values(), ...runs.values()];
  }

  get times(): number[] {
    return this.#dated.map(({ createTime }) => Date.parse(createTime));
  }

  /** A replay is over in a moment, but whose a change is depends on when it was made. */
  redate(times: number[]): void {
    const dated = this.#dated;
    if (dated.length !== times.length) throw new Error('The steps did not bring Google to its recorded state');
    for (const [index, each] of dated.entries()) each.createTime = new Date(times[index]).toISOString();
  }

  /** No bot is connected meanwhile, and none hears of these messages later. */
  async replay(steps: Step[], recorded: Names): Promise<void> {
    this.slack.configure({ events: [] });
    for (const step of steps) await this.take(this.rename(step, recorded));
    this.slack.configure({ events: buildManifest().settings.event_subscriptions.bot_events });
  }

  protected async take(step: Step): Promise<void> {
    if ('say' in step) this.slack.say(step.say);
    else if ('slack' in step) await this.#callSlack(step.slack, step.args);
    else if ('upload' in step) await this.#upload(step.upload, step.text);
    else if ('deed' in step) DEEDS[step.deed](this.google);
    else if ('google' in step) await this.#callGoogle(step);
    else {
      const { accounts } = this.google.signIn;
      const { signedIn, ...grant } = step;
      accounts.grants.push({ ...grant, account: accounts.of(signedIn) });
    }
  }

  /** Does what a person does with a link to sign in. `visit` follows Google's redirect to the bot. */
  async consent(link: string | undefined, email: string, visit: (path: string) => Promise<Response>): Promise<void> {
    if (!link?.startsWith(`${this.google.url}/`)) throw new Error(`Not a link to the sandbox: ${link}`);
    const { pathname, search } = new URL(await this.google.signIn.consent(link, email));
    const page = await (await visit(pathname + search)).text();
    if (!page.includes('You are signed in')) throw new Error(`${email} was not signed in: ${page}`);
  }

  async #upload(filename: string, text: string): Promise<void> {
    const reserved = await this.#callSlack('files.getUploadURLExternal', { filename, length: Buffer.byteLength(text) });
    await fetch(reserved.upload_url, { method: 'POST', body: text });
    this.uploads.push(reserved.file_id);
  }

  async #callSlack(method: string, args: unknown): Promise<any> {
    const response = await send(`${this.slack.apiUrl}${method}`, this.slack.botToken, args);
    const answer = (await response.json()) as { ok: boolean };
    if (!answer.ok) throw new Error(`Slack refused the recorded ${method}: ${JSON.stringify(answer)}`);
    return answer;
  }

  async #callGoogle({ google: path, body, verb, caller }: Write): Promise<void> {
    const { accounts } = this.google.signIn;
    const grant = accounts.grants.findLast(({ account }) => account.email === caller);
    const token = grant ? accounts.issueAccessToken(grant, 60_000) : this.google.token;
    const response = await send(`${this.google.url}/v1beta/${path}`, token, body, verb);
    if (!response.ok) throw new Error(`Google refused the recorded ${path}: ${await response.text()}`);
    await this.#played;
    await response.body?.cancel();
  }
}

function send(url: string, token: string, body: unknown, method = 'POST'): Promise<Response> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return fetch(url, { method, headers, body: JSON.stringify(body ?? {}) });
}
