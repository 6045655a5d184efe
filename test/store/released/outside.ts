import { BILLING, playArc } from './arc.js';
import type { Call, GoogleSandbox } from '../../../src/sandbox/google/index.js';
import type { MessageRef, SlackSandbox } from '../../../src/sandbox/slack/index.js';

/** Something that a person or the release did to Slack or Google. Doing the steps again rebuilds both. */
export type Step =
  | { say: { text: string; user?: string; channel?: string; thread?: MessageRef } }
  | { slack: string; args: Record<string, unknown> }
  | { upload: string; text: string }
  | { google: string; body: unknown };

/** The names that the sandboxes made up, each kind in order of creation. */
export type Names = Record<'origins' | 'messages' | 'uploads' | 'versions' | 'jobs' | 'runs', string[]>;

export const SLACK_WRITES = /^(chat\.(postMessage|update|delete|\w+Stream)|reactions\.|agents\.sessions\.)/;

/** The path of a call that changes something at Google. */
export function pathOfWrite({ method, name }: Call): string | undefined {
  if (method === 'versions.create') return `${name}/versions`;
  if (method === 'versions.restore') return `${name}:restore`;
  if (method === 'streamChatAiAssistant') return `${name}:${method}?alt=sse`;
  return method === 'runAssistant' || method === 'cancelAssistantTurn' ? `${name}:${method}` : undefined;
}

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
    Object.assign(google.behaviour, { restoreMs: 'manual', inlineMs: 10 });
    google.addApp(BILLING, 'Billing');
    google.seedSession({ id: 'console', title: 'Refund flow', messages: ['Design refunds', 'Here is a design'] });
    slack.events.on('change', ({ kind, ts }) => kind === 'message' && ts && this.#messages.add(ts));
  }

  get names(): Names {
    const jobs = [...this.google.jobs.values()];
    return {
      origins: [new URL(this.slack.apiUrl).origin],
      messages: [...this.#messages],
      uploads: this.uploads,
      versions: [...this.google.app.versions.keys()].map((name) => name.split('/').at(-1)!),
      jobs: jobs.map((job) => job.name),
      runs: jobs.flatMap((job) => job.target ?? []).filter((name) => name.includes('/evaluationRuns/')),
    };
  }

  /** Replaces each recorded name with the one that took its place here. */
  rename<Value>(value: Value, recorded: Names): Value {
    const now = this.names;
    let text = JSON.stringify(value);
    for (const kind of Object.keys(recorded) as (keyof Names)[]) {
      for (const [index, name] of recorded[kind].entries()) text = text.replaceAll(name, now[kind][index] ?? name);
    }
    return JSON.parse(text);
  }

  /** No bot is connected meanwhile, and none hears of these messages later. */
  async replay(steps: Step[], recorded: Names, events: string[]): Promise<void> {
    this.slack.configure({ events: [] });
    for (const each of steps) {
      const step = this.rename(each, recorded);
      if ('say' in step) this.slack.say(step.say);
      else if ('slack' in step) await this.#callSlack(step.slack, step.args);
      else if ('upload' in step) await this.#upload(step.upload, step.text);
      else await this.#callGoogle(step.google, step.body);
    }
    this.slack.configure({ events });
  }

  async #upload(filename: string, text: string): Promise<void> {
    const reserved = await this.#callSlack('files.getUploadURLExternal', { filename, length: Buffer.byteLength(text) });
    await fetch(reserved.upload_url, { method: 'POST', body: text });
    this.uploads.push(reserved.file_id);
  }

  async #callSlack(method: string, args: unknown): Promise<any> {
    const response = await post(`${this.slack.apiUrl}${method}`, this.slack.botToken, args);
    const answer = (await response.json()) as { ok: boolean };
    if (!answer.ok) throw new Error(`Slack refused the recorded ${method}: ${JSON.stringify(answer)}`);
    return answer;
  }

  async #callGoogle(path: string, body: unknown): Promise<void> {
    const response = await post(`${this.google.url}/v1beta/${path}`, this.google.token, body);
    if (!response.ok) throw new Error(`Google refused the recorded ${path}: ${await response.text()}`);
    await this.#played;
    await response.body?.cancel();
  }
}

function post(url: string, token: string, body: unknown): Promise<Response> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return fetch(url, { method: 'POST', headers, body: JSON.stringify(body ?? {}) });
}
