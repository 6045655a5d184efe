import type { Actor } from '../../access/policy.js';
import type { Principal } from '../../google/accounts.js';
import type { Arc } from '../../google/arc.js';
import { hasStatus } from '../../google/error.js';
import type { ArcEvent } from '../../google/events.js';
import { referenceOf } from '../../slack/writers/view.js';
import { housekeeping } from '../../studio/gate/gate.js';
import type { AppLabel } from '../../ui/app-label.js';
import { fold } from '../fold/fold.js';
import type { TurnState } from '../fold/state.js';
import { noteProgress } from '../ledger/tracking.js';
import {
  deliveryOf,
  endingOf,
  isStoppable,
  next,
  type Delivery,
  type Status,
  type Stop,
  type TurnEvent,
} from '../reply/machine.js';
import type { Reply } from '../reply/panel.js';
import { isBare, phaseOf, workSummary } from '../reply/view.js';
import type { TurnKind } from '../request-kind.js';
import type { Body, Request } from '../request.js';
import type { ThreadLane } from '../thread-lane.js';
import type { Progress } from '../thread-record.js';
import type { Approval, Turn } from '../turn.js';

/** A turn while this process runs it. Its state is in its reply, and changes only through `move`. */
export class RunningTurn implements Turn {
  readonly signal: AbortSignal;
  readonly asker: Actor;
  readonly approval: Approval | undefined;
  readonly app: AppLabel;
  readonly reference: string;
  readonly startedAt: number;
  readonly session: string;
  /** The latest call to cancel. The next turn waits for it, or it could cancel that one. */
  cancelling: Promise<void> = Promise.resolve();
  /** Suggestions that came with the answer itself, as with runAssistant. */
  suggested?: string[];
  /** Those that features add. */
  readonly offers: string[] = [];
  /** Set if a feature wants a Retry under the answer. */
  again?: string[];
  readonly #stopper = new AbortController();
  #sentAt?: number;

  constructor(
    readonly thread: ThreadLane,
    readonly kind: TurnKind<Body, ThreadLane>,
    readonly request: Request,
    readonly progress: Progress,
    readonly reply: Reply,
  ) {
    const approved = kind.approval?.(request.body);
    this.approval = approved && { ...approved, by: request.by };
    this.asker = reply.asker;
    this.app = reply.app;
    this.reference = referenceOf(reply.id);
    this.startedAt = reply.startedAt;
    this.session = thread.link.session;
    this.signal = AbortSignal.any([thread.signal, this.#stopper.signal]);
    if (this.isStopped) this.#stopper.abort();
  }

  get principal(): Principal {
    return this.progress.principal ?? this.request.principal;
  }

  get arc(): Arc {
    return this.thread.google(this.principal).arc;
  }

  get said(): TurnState {
    return this.reply.said;
  }

  get status(): Status {
    return this.reply.status;
  }

  get delivery(): Delivery {
    return deliveryOf(this.status);
  }

  get baseline(): number {
    return this.progress.baseline;
  }

  get sentTail(): string | undefined {
    return this.progress.sentTail;
  }

  get isStopped(): boolean {
    return endingOf(this.status)?.kind === 'stopped';
  }

  get seconds(): number {
    return Math.round((Date.now() - this.startedAt) / 1000);
  }

  move(event: TurnEvent): void {
    const { reply } = this;
    const look = (): string => JSON.stringify([phaseOf(reply), endingOf(reply.status)]);
    const before = look();
    reply.status = next(reply.status, event);
    if (event.kind === 'accepted') reply.wait = undefined;
    if (endingOf(reply.status))
      reply.seconds ??=
        this.delivery === 'unsent' && this.seconds * 1000 > this.thread.services.timing.staleMs ? 0 : this.seconds;
    if (look() !== before || event.kind === 'settled') this.thread.own.show(reply);
  }

  actAs(principal: Principal): void {
    this.progress.principal = principal;
  }

  get replyId(): string {
    return this.reply.id;
  }

  handOver(): ReturnType<Turn['handOver']> {
    const { reply } = this;
    if (!isBare(reply)) return undefined;
    this.thread.own.update(reply, { isHandedOver: true });
    return { worked: workSummary(reply), namesApp: !reply.isAppNamed };
  }

  note(text: string, time?: number): void {
    if (!this.reply.notes.includes(text)) this.reply.notes.push(text);
    if (time) this.reply.times = [...(this.reply.times ?? []), time];
  }

  waitFor(line: string | undefined): void {
    if (this.reply.wait !== line) this.thread.own.update(this.reply, { wait: line });
  }

  offer(text: string): void {
    this.offers.push(text);
  }

  offerAgain(earlier: string[]): void {
    this.again = earlier;
  }

  noteSending(): void {
    this.thread.record.memory.used = true;
    this.move({ kind: 'sending' });
    this.#sentAt = performance.now();
  }

  take(event: ArcEvent): void {
    this.replace(fold(this.said, event));
  }

  /** After Stop the reply keeps what it had. */
  replace(after: TurnState): void {
    const { thread, reply, said: before } = this;
    if (this.isStopped) return;
    reply.said = after;
    if (after.text && this.#sentAt) {
      thread.services.metrics.firstText.observe((performance.now() - this.#sentAt) / 1000);
      this.#sentAt = undefined;
    }
    if (after.tools !== before.tools) noteProgress(thread, this);
    for (const hooks of thread.registry.hooks) hooks.turnProgressed?.(thread, this);
    if (after.text !== before.text || after.activity !== before.activity || after.tools !== before.tools)
      thread.own.show(reply);
  }

  stop(stop: Omit<Stop, 'cancel'>): void {
    if (!isStoppable(this.status)) return;
    this.move({ kind: 'stop', stop: { ...stop, cancel: 'asked' } });
    this.#stopper.abort();
    if (this.delivery !== 'unsent') this.cancel();
  }

  cancel(): void {
    const { thread } = this;
    this.cancelling = this.cancelling.then(async () => {
      if (this.status.state !== 'stopping' || this.status.stop.cancel === 'impossible') return;
      try {
        // Stored first: after a crash, a turn that Arc had cut short would otherwise pass for a finished one.
        await thread.save();
        await this.arc.cancel(this.session, housekeeping(thread), thread.signal);
      } catch (error) {
        // The request is still on its way to a session that does not exist yet; the cancel is repeated later.
        if (thread.signal.aborted || hasStatus(error, 'NOT_FOUND')) return;
        thread.log.warn({ err: error }, 'the turn could not be cancelled');
        const isLasting = hasStatus(error, 'UNIMPLEMENTED', 'PERMISSION_DENIED');
        this.move({ kind: 'cancelFailed', cancel: isLasting ? 'impossible' : 'failed' });
      }
    });
  }
}
