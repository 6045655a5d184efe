import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { App } from './app.js';
import type { Changelog } from './history.js';
import type { Patch } from './resource.js';
import { DEFAULTS, type Behaviour } from './behaviour.js';
import { Callers } from './callers.js';
import { EARLIER_OUTCOMES, cardSupportResources } from './card-support.js';
import { deploymentFields, type Serves } from './deployments.js';
import { startRun, type Evaluating, type RunOptions } from './evaluation.js';
import { Job, type JobWork } from './job.js';
import type { Call, Events, Fault, Recording, TurnRecord } from './records.js';
import { appNameOf } from './route.js';
import { createGoogleServer } from './server.js';
import type { Service } from './service.js';
import { createSession, removeSession, type Session } from './session.js';
import { SignIn } from './sign-in/index.js';
import { Storage } from './storage.js';
import { Timers } from './timers.js';
import type { Script, Turn } from './turn.js';
import { timestamp, type Json } from './wire.js';

export type { App, Call, Evaluating, Fault, Job, RunOptions, Script, Session, Turn, TurnRecord };

export { BAD_LINES, type Sign } from './signs.js';

export const DEFAULT_APP = 'projects/demo-project/locations/us/apps/card-support';
const COLLEAGUE = 'colleague@example.com';

export interface GoogleSandboxOptions extends Partial<Behaviour> {
  token?: string;
  script?: Script;
}

/** A local Arc and Cloud Storage. */
export class GoogleSandbox extends EventEmitter<Events> implements Service {
  /** For ARC_API_URL, ARC_STORAGE_URL and GOOGLE_OAUTH_URL. */
  url = '';
  /** The service account's bearer token. People get theirs from `signIn`. */
  token: string;
  /** Who the token belongs to: the requestor of sessions and the creator of versions. */
  principal = 'arc-slack@demo-project.iam.gserviceaccount.com';
  readonly signIn = new SignIn();
  /** Plays every turn that starts from now on. The default echoes: `You said: …`. */
  script: Script;
  /** Asked before every call. It may wait, which holds the call back. */
  fault: ((call: Call) => Fault | undefined | Promise<Fault | undefined>) | undefined;
  /** Decides how a run that runEvaluation starts goes. By default all pass, quickly; `stepMs: undefined` waits for steps. */
  evaluating: Evaluating | undefined;
  /** Change it at any time. */
  readonly behaviour: Behaviour;
  /** Permissions that every caller lacks, such as `ces.changelogs.list` or `storage.objects.get`. */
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
  readonly callers: Callers;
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
    this.callers = new Callers(this.behaviour);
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
    return app.change(path, patch, author, { kind: 'console' });
  }

  /** Saves the draft as somebody in the console. Returns the version's name. */
  saveVersion(displayName: string, author = COLLEAGUE, app = this.app): string {
    return app.saveVersion(author, { displayName }, { kind: 'console' }).name;
  }

  /**
   * Creates or moves a deployment as somebody in the console. It serves a version, `'draft'`, or a split given as
   * percentages by version.
   */
  deploy(id: string, serves: Serves, author = COLLEAGUE, app = this.app): Changelog {
    return this.change(`deployments/${id}`, deploymentFields(app, id, serves), author, app);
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
  addRun(
    options: RunOptions = {},
    app = this.apps.get(appNameOf(options.name ?? options.version ?? '')) ?? this.app,
    author = this.behaviour.arcAuthor ?? this.principal,
  ): Job {
    const { run, job } = startRun(app, options, author, this.timers);
    app.log('evaluationRuns', undefined, { name: run.name, displayName: run.displayName }, author, { kind: 'call' });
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
