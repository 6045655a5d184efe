import type { EventEmitter } from 'node:events';
import type { Behaviour } from './behaviour.js';
import type { Connection } from './connection.js';
import type { ApiError } from './errors.js';
import type { Events, TurnRecord, TurnRequest } from './records.js';
import type { Timers } from './timers.js';
import { chunksOf, compact, eventsOf, type Entry } from './transcript.js';
import { timestamp, type Artifact, type Card, type Chunk, type Json, type Message, type StreamEvent } from './wire.js';

type Outcome = NonNullable<TurnRecord['outcome']>;

export function turnCompleted(reason: string, sequence = 1, turnId = '0'): Json {
  const sequenceNumber = String(sequence);
  return { sequenceNumber, turnCompleted: { turnId, reason, finalSequenceNumber: sequenceNumber } };
}

/** What a turn needs of the sandbox. */
export interface Host extends Pick<EventEmitter<Events>, 'emit'> {
  readonly behaviour: Behaviour;
  readonly timers: Timers;
}

/** What a turn writes to in its session. */
interface Written {
  readonly name: string;
  readonly messages: Message[];
  readonly artifacts: Artifact[];
  readonly cards: Map<string, Card>;
  state: 'IDLE' | 'PROCESSING' | 'PENDING_REVIEW';
  title: string | undefined;
  turnCount: number;
  updateTime: string;
}

/** A turn at the server: it runs whether or not anybody is connected. */
export class LiveTurn<Session extends Written> {
  readonly id: string;
  readonly record: TurnRecord;
  /** Resolves however the turn ends. */
  readonly done: Promise<void>;
  entries: Entry[] = [];
  sequence = 0;
  /** How many entries runAssistant has handed out. */
  polled = 0;
  /** Its server died: it reads as ABANDONED until the session is next read. */
  lapsed = false;
  /** The error that a method without a stream has yet to report. */
  failure: ApiError | undefined;

  readonly #connections = new Set<Connection>();
  readonly #stop = new AbortController();
  readonly #startTime = timestamp();
  #progressTime = this.#startTime;
  #standsStill = false;
  #onAttach: (() => void)[] = [];
  #orphanTime: string | undefined;
  #callOffDeadline: (() => void) | undefined;

  constructor(
    private readonly google: Host,
    readonly session: Session,
    request: TurnRequest,
  ) {
    this.id = google.behaviour.turnIds === 'zero' ? '0' : String(session.turnCount + 1);
    session.turnCount++;
    this.record = { session: session.name, request, text: '', startedAtMs: Date.now() };
    this.done = new Promise((resolve) => this.signal.addEventListener('abort', () => resolve()));
    this.emit({ turnMetadata: {} });
    this.#watchOrphan();
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get ended(): boolean {
    return this.record.outcome !== undefined;
  }

  emit(content: StreamEvent): void {
    if (this.ended) return;
    this.#progressTime = timestamp();
    const sequenceNumber = String(++this.sequence);
    const event = { eventTime: this.#progressTime, sequenceNumber, turnInProgress: true, ...content };
    this.entries.push({ event });
    for (const connection of this.#connections) connection.send(event);
    if (content.confirmationRequest) {
      this.session.cards.set(content.confirmationRequest.confirmationId, content.confirmationRequest);
    }
    if (content.sessionCheckpoint) this.session.title = content.sessionCheckpoint.userIntent;
    if (!content.textChunk) return;
    this.record.text += content.textChunk;
    this.google.emit('text', this.record, content.textChunk);
  }

  addChunk(chunk: Chunk): void {
    if (!this.ended) this.entries.push({ chunk: { createTime: timestamp(), ...chunk } });
  }

  /** Serves the client that started the turn. */
  follow(connection: Connection): void {
    for (const event of eventsOf(this.entries)) connection.send(event);
    this.#join(connection);
  }

  /** Serves a client that comes later. */
  attach(connection: Connection): void {
    const events = eventsOf(compact(this.entries));
    const resumeSnapshot = {
      turnId: this.id,
      resolvedSequenceNumber: this.sequence > 0 ? String(this.sequence) : undefined,
      events: events.length > 0 ? events : undefined,
      orphanDeadlineTime: timestamp(this.google.behaviour.orphanMs),
    };
    connection.send({ resumeSnapshot, turnInProgress: true });
    this.#join(connection);
  }

  /** Resolves once a client hears the turn. Without a stream there is nobody to wait for. */
  attached(): Promise<void> {
    const heard = [...this.#connections].some((connection) => !connection.muted);
    if (heard || this.record.request.transport !== 'stream') return Promise.resolve();
    return new Promise((resolve) => this.#onAttach.push(resolve));
  }

  disconnect(close: (connection: Connection) => void): void {
    for (const connection of this.#connections) close(connection);
    this.#connections.clear();
    this.#watchOrphan();
  }

  mute(): void {
    for (const connection of this.#connections) connection.muted = true;
  }

  standStill(): void {
    this.#standsStill = this.record.request.transport === 'stream';
  }

  /** Forgets all output after an event, as a server does whose saved progress lagged. */
  rewindTo(sequence: number): void {
    if (this.ended) return;
    const index = this.entries.findIndex((entry) => 'event' in entry && Number(entry.event.sequenceNumber) > sequence);
    if (index < 0) return;
    for (const { confirmationRequest } of eventsOf(this.entries.splice(index))) {
      if (confirmationRequest) this.session.cards.delete(confirmationRequest.confirmationId);
    }
    this.sequence = sequence;
    this.polled = Math.min(this.polled, index);
    this.record.text = eventsOf(this.entries)
      .map((event) => event.textChunk ?? '')
      .join('');
  }

  /** Stops the turn on a client's word: a cancel, or a message that takes its place. */
  interrupt(outcome: 'CANCELLED' | 'PREEMPTED'): void {
    const { afterCancel } = this.google.behaviour;
    if (afterCancel === 'status') this.emit({ status: { code: 1, message: 'The turn was cancelled.' } });
    if (afterCancel === 'close') this.disconnect((connection) => connection.end());
    if (afterCancel === 'silence') this.mute();
    this.finish(outcome, afterCancel === 'abandoned' ? 'ABANDONED' : 'COMPLETED');
  }

  finish(outcome: Outcome, reason: string = outcome): void {
    if (this.ended) return;
    Object.assign(this.record, { outcome, reason, endedAtMs: Date.now() });
    this.#save();
    this.disconnect((connection) => connection.end(this.completion()));
    // Finished turns are kept for replay, by the thousand in a benchmark.
    if (this.record.request.transport === 'stream') this.entries = compact(this.entries);
    this.#stop.abort();
    this.google.emit('turnEnd', this.record);
  }

  completion(): Json {
    return turnCompleted(this.record.reason ?? 'COMPLETED', this.sequence + 1, this.id);
  }

  activeTurn(): Json | undefined {
    if (this.ended && !this.lapsed) return undefined;
    let status = this.#connections.size > 0 ? 'RUNNING' : 'DISCONNECTED';
    if (this.#standsStill) status = 'RESUMING';
    if (this.lapsed) status = 'ABANDONED';
    return {
      turnId: this.id,
      status,
      startTime: this.#startTime,
      lastProgressTime: this.#progressTime,
      orphanDeadlineTime: this.#orphanTime,
    };
  }

  #join(connection: Connection): void {
    if (this.ended) return connection.end(this.completion());
    // A client that left before its answer began sends no further close event.
    if (connection.response.destroyed) return;
    this.#connections.add(connection);
    connection.response.on('close', () => {
      if (this.#connections.delete(connection)) this.#watchOrphan();
    });
    this.#standsStill = false;
    this.#watchOrphan();
    for (const resolve of this.#onAttach.splice(0)) resolve();
  }

  #watchOrphan(): void {
    this.#callOffDeadline?.();
    this.#callOffDeadline = this.#orphanTime = undefined;
    if (this.ended || this.#connections.size > 0 || this.record.request.transport !== 'stream') return;
    const { orphanMs } = this.google.behaviour;
    this.#orphanTime = timestamp(orphanMs);
    this.#callOffDeadline = this.google.timers.after(orphanMs, () => this.finish('ABANDONED'));
  }

  #save(): void {
    const { session } = this;
    const createTime = timestamp();
    const started = new Map<string, { displayName?: string; mimeType?: string }>();
    for (const { artifactChunk: chunk } of eventsOf(this.entries)) {
      if (chunk?.state === 'STARTED') started.set(chunk.artifactId, chunk);
      if (chunk?.state !== 'FINALIZED') continue;
      const { artifactId: id, gcsUri, displayName, mimeType } = { ...started.get(chunk.artifactId), ...chunk };
      session.artifacts.push({ id, displayName, mimeType, gcsUri, createTime, turnIndex: session.messages.length });
    }
    const chunks = chunksOf(this.entries);
    if (chunks.length > 0) session.messages.push({ role: 'model', eventTime: createTime, chunks });
    session.updateTime = createTime;
    if (session.state === 'PROCESSING') session.state = 'PENDING_REVIEW';
  }
}
