import { randomUUID } from 'node:crypto';
import { collectionOf, typeOf, type Patch } from './resource.js';
import type { App } from './app.js';
import type { Cause } from './history.js';
import { deploymentFields } from './deployments.js';
import { ApiError, STATUSES, type Status } from './errors.js';
import type { RunOptions } from './evaluation.js';
import { operationName, type Job, type JobWork } from './job.js';
import type { Host, LiveTurn } from './live-turn.js';
import type { TurnRequest } from './records.js';
import type { Session } from './session.js';
import type { Storage } from './storage.js';
import { AGENT_NAME, omitDefaults, timestamp } from './wire.js';
import type { Card, Json, Question, StreamEvent, TypedPayload } from './wire.js';

/** Plays one turn, and is awaited. */
export type Script = (turn: Turn) => unknown;

/** What a script's verbs need of the sandbox. */
export interface Tools extends Host {
  readonly storage: Storage;
  readonly denied: Set<string>;
  addOperation(name: string, work?: JobWork, target?: string): Job;
  addRun(options?: RunOptions, app?: App, author?: string): Job;
}

export interface ToolOptions {
  args?: Json;
  /** `null` leaves the response out, as the service sometimes does. */
  response?: Json | null;
  /** Hides the tool behind `call_kestrel_tool`. */
  wrapped?: boolean;
}

export interface ArtifactOptions {
  mimeType?: string;
  /** `both` (default): deltas, then saved. `deltas`: never finalized. `storage`: no deltas, as always for bytes. */
  via?: 'both' | 'deltas' | 'storage';
  /** Ends in FAILED, with nothing saved. */
  failed?: boolean;
  /** Has Storage fill the object up to this size. */
  sizeBytes?: number;
  id?: string;
}

/** Cuts by code point: each piece is a JSON string of its own, so it is whole text. */
function pieces(text: string, size: number): string[] {
  return text.match(new RegExp(`[^]{1,${size}}`, 'gu')) ?? [];
}

/**
 * What a script knows and can do. The turn completes when the script returns. Once it has ended early (a cancel,
 * `abandon`, `abort`), waiting verbs reject, which unwinds the script, and nothing more is sent or changed.
 */
export class Turn {
  /** The text that was sent; empty beside a card's answer or an operation's result. */
  readonly message: string;
  /** Uploaded objects, with `uri`, `name`, `contentType` and `bytes`. */
  readonly attachments: TurnRequest['attachments'];
  /** `confirmed` or `answerText`, and the `card` that it answers. */
  readonly answer: TurnRequest['answer'];
  readonly operationResult: TurnRequest['operationResult'];
  /** The rest: transport, capabilities, and the cards that a plain message consumed. */
  readonly request: TurnRequest;
  readonly session: Session;
  readonly app: App;
  readonly #google: Tools;
  readonly #live: LiveTurn<Session>;

  constructor(google: Tools, app: App, live: LiveTurn<Session>) {
    this.#google = google;
    this.#live = live;
    this.request = live.record.request;
    this.message = this.request.message;
    this.attachments = this.request.attachments;
    this.answer = this.request.answer;
    this.operationResult = this.request.operationResult;
    this.session = live.session;
    this.app = app;
  }

  get behaviour(): Tools['behaviour'] {
    return this.#google.behaviour;
  }

  // Output

  /** Sends any event as it is, inside the usual envelope, whose fields it may override. */
  emit(event: StreamEvent): void {
    this.#live.emit(event);
  }

  think(title: string, prose = 'I am working out the next step.'): void {
    this.#send({ thoughtChunk: `**${title}**\n\n${prose}` });
  }

  text(text: string): void {
    this.#send({ textChunk: text });
  }

  /** Sends text in chunks of `size` characters, with a pause between them. */
  async stream(text: string, { size = 60, pauseMs = 0 } = {}): Promise<void> {
    for (const [index, piece] of pieces(text, size).entries()) {
      if (index > 0) await this.sleep(pauseMs);
      this.text(piece);
    }
  }

  /** A tool call and its response. */
  tool(name: string, options: ToolOptions = {}): void {
    this.startTool(name, options)(options.response);
  }

  /** A tool call alone. Returns the function that sends its response. */
  startTool(name: string, { args = {}, wrapped = false }: ToolOptions = {}): (response?: Json | null) => void {
    const eventId = randomUUID();
    const call = {
      id: `call_${eventId.slice(0, 8)}`,
      tool: wrapped ? 'call_kestrel_tool' : name,
      parentToolCallId: `${AGENT_NAME}:tools_${randomUUID()}`,
      agentName: AGENT_NAME,
    };
    this.#send({ eventId, toolCall: { ...call, args: wrapped ? { tool_name: name, arguments: args } : args } });
    return (response = { status: 'success' }) => this.#send({ eventId, toolResponse: { ...call, response } });
  }

  /** Writes a document. Returns its `gs://` URI. */
  artifact(displayName: string, content: string | Uint8Array, options: ArtifactOptions = {}): string {
    const { mimeType = 'text/markdown', via = 'both', id: artifactId = randomUUID() } = options;
    const gcsUri = `gs://${this.app.bucket}/agent-assist-generated/${artifactId}/${displayName}`;
    const send = (state: string, fields = {}): void => this.#send({ artifactChunk: { artifactId, state, ...fields } });
    send('STARTED', { displayName, mimeType });
    if (via !== 'storage' && typeof content === 'string') {
      for (const contentDelta of pieces(content, 400)) send('DELTA', { contentDelta });
      send('CLOSED');
    }
    if (options.failed) send('FAILED');
    else if (via !== 'deltas' && !this.#live.ended) {
      this.#google.storage.put(gcsUri, content, mimeType, options.sizeBytes);
      send('FINALIZED', { gcsUri });
    }
    return gcsUri;
  }

  /** Raises a card and returns its id. Without CONFIRMATION_CARDS the tool is denied instead, and there is no id. */
  card(card: Partial<Card> = { tool: 'update_app' }): string | undefined {
    if (!this.request.capabilities.includes('CONFIRMATION_CARDS')) {
      const response = { error: 'Denied: this client cannot confirm actions.' };
      this.tool(card.tool ?? 'ask_user', { wrapped: true, response });
      return undefined;
    }
    const confirmationId = card.confirmationId ?? `step-idx-${12 + this.session.cardCount++}`;
    this.#send({ confirmationRequest: { agentName: AGENT_NAME, ...card, confirmationId } });
    return confirmationId;
  }

  /** Option questions that pause nothing. For a question card, use `card({ questions })`. */
  questions(...questions: Question[]): void {
    this.#send({ optionQuestionsChunk: { questions } });
  }

  /** Shows in the session and in runAssistant's output, never in the stream. */
  suggest(...suggestions: string[]): void {
    if (!this.#live.ended) this.session.suggestions = suggestions;
  }

  title(userIntent: string): void {
    this.emit({ sessionCheckpoint: { userIntent } });
  }

  /** A status event with a gRPC code; the turn goes on. Over runAssistant it becomes an HTTP error at the end. */
  error(status: Status, message: string): void {
    if (!this.#live.ended) this.#live.failure = new ApiError(status, message);
    this.#send({ status: { code: STATUSES[status].grpc, message } });
  }

  /** Like `typedPayload`, it shows in the session and in runAssistant's output only. */
  payload(payload: Json): void {
    this.#live.addChunk({ payload });
  }

  typedPayload(typedPayload: TypedPayload): void {
    this.#live.addChunk({ typedPayload });
  }

  // Waiting

  async sleep(ms: number): Promise<void> {
    if (ms <= 0) return this.wait(new Promise((resolve) => setImmediate(resolve)));
    let callOff: (() => void) | undefined;
    try {
      await this.wait(new Promise<void>((resolve) => (callOff = this.#google.timers.after(ms, resolve))));
    } finally {
      callOff?.();
    }
  }

  /** Waits for a promise; without one, until the turn is cancelled. */
  wait<T = void>(promise: Promise<T> = new Promise(() => {})): Promise<T> {
    const { signal } = this.#live;
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(signal.reason);
      if (signal.aborted) stop();
      signal.addEventListener('abort', stop);
      void promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
    });
  }

  /** Waits until a client hears the turn, as after `cut` or `goSilent`. */
  attached(): Promise<void> {
    return this.wait(this.#live.attached());
  }

  // Work. With CLIENT_MANAGED_LRO a job is returned while it runs; without, the turn first waits for its end.

  /** Changes a resource as Arc, by a wrapped tool: `change('agents/disputes', { instruction })`. False if refused. */
  change(path: string, patch: Patch, { tool }: { tool?: string } = {}): boolean {
    if (this.#live.ended) return false;
    const verb = patch === null ? 'delete' : this.app.get(path) ? 'update' : 'create';
    const name = path === 'app' ? this.app.name : `${this.app.name}/${path}`;
    const respond = this.startTool(tool ?? `${verb}_${typeOf(path).toLowerCase()}`, { wrapped: true, args: { name } });
    const error = this.#refusal(`ces.${path === 'app' ? 'apps' : collectionOf(path)}.${verb}`);
    if (!error) this.app.throughLock(() => this.changeUnseen(path, patch));
    respond(error ? { error } : { status: 'success', name });
    return !error;
  }

  /** Changes a resource as Arc with no tool call in the stream, as code or a job that outlives the turn does. */
  changeUnseen(path: string, patch: Patch): void {
    this.app.change(path, patch, this.#author, this.#cause);
  }

  /** Saves the draft as a version and has a deployment serve it. False if locked. */
  deploy(id: string, versionName: string): boolean {
    if (this.#live.ended || this.app.locked) return false;
    const { name } = this.app.saveVersion(this.#author, { displayName: versionName }, this.#cause);
    return this.change(`deployments/${id}`, deploymentFields(this.app, id, name));
  }

  /** Without `stepMs` the test moves a job on: `google.lastJob.step()`, `.finish()`, `.fail()`. */
  async runEvaluations(options: RunOptions = {}): Promise<Job> {
    this.#live.signal.throwIfAborted();
    return this.#launch('run_evaluation', this.#google.addRun(options, this.app, this.#author));
  }

  /** A plain operation, such as `export_app`. */
  async operation(type: string, options: { stepMs?: number; name?: string; response?: Json } = {}): Promise<Job> {
    this.#live.signal.throwIfAborted();
    return this.#launch(type, this.#google.addOperation(options.name ?? operationName(this.app.parent), options));
  }

  /** A job whose status shows only in the session, in this turn's message. */
  async detachedJob({ stepMs }: { stepMs?: number } = {}): Promise<Job> {
    this.#live.signal.throwIfAborted();
    const id = `guddelon-${randomUUID().slice(0, 8)}`;
    const value = { status: 'RUNNING', job_id: id, memo_path: `memo/${id}.md` };
    const onEnd = (state: string): void => {
      value.status = state === 'SUCCEEDED' ? 'COMPLETED' : state;
      this.session.updateTime = timestamp();
    };
    const job = this.#google.addOperation(id, { stepMs, onEnd }, value.memo_path);
    this.typedPayload({ type: 'detached_assistant_status', displayName: id, value });
    return this.#launch('detached_assistant', job, { ...value });
  }

  // Trouble

  /** The server restarts: the stream ends cleanly, and the turn stands still until a client attaches. */
  handoff(): Promise<void> {
    const handoff = { turnId: this.#live.id, reason: 'SERVER_RESTART' };
    this.#live.disconnect((connection) => connection.end({ handoff, turnInProgress: true }));
    this.#live.standStill();
    return this.attached();
  }

  /** Breaks the connections, or with `cleanly` ends them early. The turn goes on. */
  cut({ cleanly = false } = {}): void {
    this.#live.disconnect((connection) => (cleanly ? connection.end() : connection.cut()));
  }

  /** The present connections stay open and hear nothing more. The turn goes on. */
  goSilent(): void {
    this.#live.mute();
  }

  /** The present position, for `rewind`. */
  mark(): number {
    return this.#live.sequence;
  }

  /** Loses all output since `mark` and hands off, so that the next snapshot goes back. */
  rewind(mark: number): Promise<void> {
    this.#live.rewindTo(mark);
    return this.handoff();
  }

  /** Ends as ABANDONED. `unannounced` cuts the stream instead, and only the session or an attach tells. */
  abandon({ unannounced = false } = {}): void {
    if (this.#live.ended) return;
    if (unannounced) this.cut();
    this.#live.lapsed = unannounced;
    this.#live.finish('ABANDONED');
  }

  /** Ends the stream with an `{"error"}` object, in a `data:` line or `bare`. The turn dies, unless `carryOn`. */
  abort(status: Status, message: string, { bare = false, carryOn = false } = {}): void {
    const error = new ApiError(status, message);
    this.#live.disconnect((connection) => (bare ? connection.endBare(error.body()) : connection.end(error.body())));
    if (carryOn || this.#live.ended) return;
    this.#live.failure = error;
    this.#live.finish('ABANDONED');
  }

  get #author(): string {
    return this.#google.behaviour.arcAuthor ?? this.request.caller;
  }

  get #cause(): Cause {
    return { kind: 'turn', turn: this.#live.record };
  }

  #refusal(permission: string): string | undefined {
    const { behaviour, denied } = this.#google;
    if (behaviour.arcRights === 'caller' && denied.has(permission)) return `Permission '${permission}' denied.`;
    return this.app.locked && behaviour.lockedArc === 'refuse' ? 'The app is locked.' : undefined;
  }

  #send(event: StreamEvent): void {
    this.emit({ eventId: randomUUID(), ...omitDefaults(event) });
  }

  async #launch(type: string, job: Job, marker?: Json): Promise<Job> {
    const respond = this.startTool(type, { wrapped: true, args: { app: this.app.name } });
    if (this.request.capabilities.includes('CLIENT_MANAGED_LRO')) {
      const message = 'The work goes on in the background.';
      respond(marker ?? { status: 'PENDING', operation: job.name, run_id: job.name, operation_type: type, message });
    } else {
      await this.wait(job.ended);
      respond({ status: job.state, name: job.target ?? job.name });
    }
    return job;
  }
}
