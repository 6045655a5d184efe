import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import { App, type Changelog, type Patch } from './app.js';
import type { CardAnswer, OperationResult } from './bodies.js';
import { EARLIER_OUTCOMES, cardSupportResources } from './card-support.js';
import type { Status } from './errors.js';
import { startRun, type RunOptions } from './evaluation.js';
import { Job, type JobWork } from './job.js';
import type { Recording } from './recording.js';
import { appNameOf } from './route.js';
import { createGoogleServer } from './server.js';
import { createSession, removeSession, type Session } from './session.js';
import { Storage, type StoredObject } from './storage.js';
import { Timers } from './timers.js';
import type { Turn } from './turn.js';
import { timestamp, type Card, type Json } from './wire.js';

export type { App, Job, Session, Turn };

export const DEFAULT_APP = 'projects/demo-project/locations/us/apps/card-support';
const COLLEAGUE = 'colleague@example.com';

/** Plays one turn, and is awaited. Its verbs are in turn.ts. */
export type Script = (turn: Turn) => unknown;
export type Quota = 'reads' | 'mutations' | 'generative';

/** What the real service leaves open. Of several named choices, the first is the default. */
export interface Behaviour {
  /** False: a turn answers 404 until the session is created. */
  lazyCreation: boolean;
  /** False: UNIMPLEMENTED. */
  cancelImplemented: boolean;
  onboardingImplemented: boolean;
  /** False: PERMISSION_DENIED. */
  deleteAllowed: boolean;
  /** False: every attach ends in RESUME_UNAVAILABLE. */
  attachAvailable: boolean;
  /** An attach with no turn running: the last turn's snapshot, a lone turnCompleted numbered 1, or HTTP 400. */
  idleAttach: 'replay' | 'completed' | 'error';
  /** A request during a turn: HTTP 409, or the running turn is stopped as by a cancel. */
  overlap: 'refuse' | 'preempt';
  /** An answer to an unknown, expired or answered card: HTTP 400, a status event, or an empty turn. */
  unknownCard: 'http' | 'status' | 'empty';
  /** The stream after a cancel: COMPLETED, code 1 and then COMPLETED, ABANDONED, an early end, or nothing ever. */
  afterCancel: 'completed' | 'status' | 'abandoned' | 'close' | 'silence';
  /** How long a cancelled turn goes on (0). */
  cancelDelayMs: number;
  /** How long a turn lives with nobody attached (ten minutes). */
  orphanMs: number;
  turnIds: 'zero' | 'counted';
  /** What marks an operation's result as a repeat. */
  deduplicateBy: 'token' | 'name';
  pollOutput: 'cumulative' | 'incremental';
  /** How long runAssistant waits for a turn before it answers PROCESSING (250). */
  inlineMs: number;
  /** runAssistant's NEW_MESSAGE at PENDING_REVIEW. */
  messageDuringReview: 'accept' | 'refuse';
  /** How late a change is listed (0). `app.flushChangelog()` ends the wait. */
  changelogDelayMs: number;
  /** The author of Arc's changes (`principal`). */
  arcAuthor: string | undefined;
  /** How long a restore takes (20), or `manual` to step `lastJob`. */
  restoreMs: number | 'manual';
  maxVersions: number;
  /** The longest page of any list (100). */
  maxPageSize: number;
  /** Calls a minute for each project and location (no limit). */
  quotas: Partial<Record<Quota, number>>;
  /** False keeps `calls` empty, for long runs. */
  logCalls: boolean;
}

export interface GoogleSandboxOptions extends Partial<Behaviour> {
  token?: string;
  script?: Script;
}

export type Method =
  | `${'streamChat' | 'chat'}AiAssistant`
  | 'cancelAssistantTurn'
  | 'runAssistant'
  | 'generateOnboardingSuggestions'
  | `sessions.${'create' | 'get' | 'list' | 'delete'}`
  | `${'apps' | 'evaluationRuns'}.${'get' | 'list'}`
  | `operations.${'get' | 'cancel'}`
  | `versions.${'create' | 'restore'}`
  | 'changelogs.list'
  | 'evaluations.get'
  | `storage.${'upload' | 'download' | 'get' | 'list' | 'testIamPermissions'}`;

export interface Call {
  method: Method;
  /** The resource in the path; for Storage, `bucket` or `bucket/object`. */
  name: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: Json | undefined;
  atMs: number;
  /** Missing until it is answered, and if it was dropped. */
  httpStatus?: number;
}

export interface Fault {
  delayMs?: number;
  /** Answers with Google's error body, and `message` in it. */
  error?: Status;
  message?: string;
  /** Answers with this HTTP status and a page that is not JSON. */
  html?: number;
  /** Closes the connection with no answer. */
  drop?: boolean;
  /** Applies the call first, so that only its answer is late, wrong or lost. */
  after?: boolean;
}

export interface TurnRequest {
  transport: 'stream' | 'poll';
  message: string;
  attachments: StoredObject[];
  capabilities: string[];
  answer?: CardAnswer & { card: Card };
  operationResult?: OperationResult;
  /** The result had been delivered before, so the script did not run. */
  repeat: boolean;
  /** The waiting cards that took this plain message as their reply. */
  consumedCards: Card[];
}

export interface TurnRecord {
  session: string;
  request: TurnRequest;
  /** Arc's text so far, less what a rewind took back. */
  text: string;
  startedAtMs: number;
  /** These are missing while it runs. `reason` is the one in turnCompleted. */
  endedAtMs?: number;
  outcome?: 'COMPLETED' | 'CANCELLED' | 'PREEMPTED' | 'ABANDONED';
  reason?: string;
}

const DEFAULTS: Omit<Behaviour, 'quotas'> = {
  lazyCreation: true,
  cancelImplemented: true,
  onboardingImplemented: true,
  deleteAllowed: true,
  attachAvailable: true,
  idleAttach: 'replay',
  overlap: 'refuse',
  unknownCard: 'http',
  afterCancel: 'completed',
  cancelDelayMs: 0,
  orphanMs: 600_000,
  turnIds: 'zero',
  deduplicateBy: 'token',
  pollOutput: 'cumulative',
  inlineMs: 250,
  messageDuringReview: 'accept',
  changelogDelayMs: 0,
  arcAuthor: undefined,
  restoreMs: 20,
  maxVersions: Infinity,
  maxPageSize: 100,
  logCalls: true,
};

/** A local Arc and Cloud Storage. */
export class GoogleSandbox extends EventEmitter<{
  call: [call: Call];
  turn: [turn: TurnRecord];
  text: [turn: TurnRecord, chunk: string];
  turnEnd: [turn: TurnRecord];
}> {
  /** For both ARC_API_URL and ARC_STORAGE_URL. */
  url = '';
  /** The one bearer token that is accepted. */
  token: string;
  /** Who the token belongs to: the requestor of sessions and the creator of versions. */
  principal = 'arc-slack@demo-project.iam.gserviceaccount.com';
  /** Plays every turn that starts from now on. The default echoes: `You said: …`. */
  script: Script;
  /** Asked before every call. It may wait, which holds the call back. */
  fault: ((call: Call) => Fault | undefined | Promise<Fault | undefined>) | undefined;
  /** Change it at any time. */
  readonly behaviour: Behaviour;
  /** Permissions that the caller lacks, such as `ces.changelogs.list` or `storage.objects.get`. */
  readonly denied = new Set<string>();
  onboardingSuggestions: Json[] = [
    { label: 'Explain this app', icon: 'EXPLORE', sendMessage: 'Explain this app' },
    { label: 'Run the evaluations', icon: 'EVALUATE', sendMessage: 'Run the evaluations' },
    { label: 'Change the greeting', icon: 'BUILD', seedPrompt: 'Change the greeting to something warmer' },
  ];

  readonly calls: Call[] = [];
  readonly turns: TurnRecord[] = [];
  /** Requests that came while their session was running a turn. */
  overlaps = 0;
  /** What scripts, hooks or the sandbox itself threw. It should stay empty. */
  readonly errors: unknown[] = [];

  /** The default app. */
  readonly app: App;
  readonly apps = new Map<string, App>();
  readonly storage = new Storage();
  /** Operations and detached jobs, by name. */
  readonly jobs = new Map<string, Job>();
  /** @internal */
  readonly recordings: Recording[] = [];
  /** @internal */
  readonly timers = new Timers();
  readonly #server = createGoogleServer(this);
  #lastJob: Job | undefined;

  private constructor({ token = 'sandbox-token', script, ...behaviour }: GoogleSandboxOptions) {
    super();
    this.token = token;
    this.script = script ?? ((turn) => turn.text(`You said: ${turn.message}`));
    this.behaviour = { ...DEFAULTS, quotas: {}, ...behaviour };
    this.app = this.addApp(DEFAULT_APP, 'Card Support');
  }

  static async start(options: GoogleSandboxOptions = {}): Promise<GoogleSandbox> {
    const google = new GoogleSandbox(options);
    // The backlog takes thousands of turns that connect at once.
    await once(google.#server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
    const address = google.#server.address();
    if (address && typeof address === 'object') google.url = `http://127.0.0.1:${address.port}`;
    return google;
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    for (const app of this.apps.values()) {
      for (const session of app.sessions.values()) session.running?.finish('ABANDONED');
    }
    this.timers.clear();
    await closed;
  }

  /** Adds an app with its bucket and one earlier run. By default it holds what the default app does. */
  addApp(name: string, displayName: string, resources: Record<string, Json> = cardSupportResources(name)): App {
    const app = new App(name, displayName, resources, this.behaviour);
    this.apps.set(name, app);
    this.storage.addBucket(app.bucket);
    if (app.list('evaluations').length === 0) return app;
    const { run, job } = startRun(app, { outcomes: EARLIER_OUTCOMES }, COLLEAGUE, this.timers);
    run.createTime = timestamp(-86_400_000);
    job.finish();
    return app;
  }

  /** Changes a resource as somebody in the console: `change('agents/disputes', { instruction })`. */
  change(path: string, patch: Patch, author = COLLEAGUE, app = this.app): Changelog {
    return app.change(path, patch, author);
  }

  session(name: string): Session | undefined {
    return this.apps.get(appNameOf(name))?.sessions.get(name);
  }

  /** A session that was started in the console. `messages` alternate, the user's first. */
  seedSession(
    seed: {
      id?: string;
      app?: App;
      requestor?: string;
      title?: string;
      messages?: string[];
      /** Content by file name. */
      artifacts?: Record<string, string>;
      state?: Session['state'];
    } = {},
  ): Session {
    const { app = this.app, messages = [] } = seed;
    const session = createSession(app, seed.id ?? randomUUID(), seed.requestor ?? COLLEAGUE);
    const { createTime } = session;
    session.title = seed.title;
    session.state = seed.state ?? 'IDLE';
    for (const [index, text] of messages.entries()) {
      session.messages.push({ role: index % 2 ? 'model' : 'user', eventTime: createTime, chunks: [{ text }] });
    }
    for (const [displayName, content] of Object.entries(seed.artifacts ?? {})) {
      const [id, mimeType, turnIndex] = [randomUUID(), 'text/markdown', Math.max(0, messages.length - 1)];
      const gcsUri = `gs://${app.bucket}/agent-assist-generated/${id}/${displayName}`;
      this.storage.put(gcsUri, content, mimeType);
      session.artifacts.push({ id, displayName, gcsUri, mimeType, createTime, turnIndex });
    }
    return session;
  }

  /** Deletes a session, as the service does after 60 idle days. With lazy creation, a new turn starts it afresh. */
  expireSession(name: string): void {
    const session = this.session(name);
    if (!session) throw new Error(`No such session: ${name}`);
    removeSession(session);
  }

  /** Answers the next streamed request (not an attach) with these bytes. The session gets their text and cards. */
  playNext(bytes: string | Uint8Array, { byteByByte = false, contentType = 'text/event-stream' } = {}): void {
    this.recordings.push({ bytes: Buffer.from(bytes), byteByByte, contentType });
  }

  /** Registers an operation under its full name. It runs until it is stepped, or for `stepMs`. */
  addOperation(name: string, work: JobWork = {}, target?: string): Job {
    return this.#track(new Job(name, target, work, this.timers));
  }

  /** Registers an evaluation run and its operation, under given names if you like. */
  addRun(options: RunOptions = {}, app = this.apps.get(appNameOf(options.name ?? '')) ?? this.app): Job {
    const author = this.behaviour.arcAuthor ?? this.principal;
    const { run, job } = startRun(app, options, author, this.timers);
    app.log('evaluationRuns', undefined, { name: run.name, displayName: run.displayName }, author);
    return this.#track(job);
  }

  /** The job that began last, to `step()`, `finish()`, `fail()` or `cancel()`. */
  get lastJob(): Job {
    if (!this.#lastJob) throw new Error('No job has been started.');
    return this.#lastJob;
  }

  #track(job: Job): Job {
    this.jobs.set(job.name, job);
    this.#lastJob = job;
    return job;
  }
}
