import { hasStatus } from '../../google/error.js';
import type { ArcEvent } from '../../google/events.js';
import { fold } from '../../turn/fold.js';
import { hasActed, mayChange, type TurnState } from '../../turn/state.js';
import type { ReplyPanel } from '../../view/panel.js';
import { announceChanger } from '../changes/rivals.js';
import { acceptCard } from '../handlers/cards.js';
import type { Current } from '../record.js';
import type { Thread } from '../thread.js';

/** A store write that took longer than this may have been followed by a freeze, in which the thread was lost. */
const FRESH_SAVE_MS = 2_000;

/** Stores that a request is about to leave. This is what keeps it from ever being sent twice. */
export async function commitToSending(thread: Thread, current: Current): Promise<void> {
  current.stage = 'sent';
  for (let tries = 0, startedAt = 0; tries < 3 && Date.now() - startedAt > FRESH_SAVE_MS; tries++) {
    startedAt = Date.now();
    await thread.save();
  }
}

/** A turn while it runs. */
export class Turn {
  /** Aborts on Stop, and when the thread is lost. */
  readonly signal: AbortSignal;
  readonly #stopper = new AbortController();
  /** The latest call to cancel. The next turn waits for it, or it could cancel that one. */
  cancelling: Promise<void> = Promise.resolve();
  cannotCancel = false;
  /** Arc has ended it, or it was stopped; only the closing remains. */
  isOver = false;
  /** Suggestions that came with the answer itself, as with runAssistant. */
  suggested?: string[];
  #sentAt?: number;

  constructor(
    readonly thread: Thread,
    readonly current: Current,
    readonly reply: ReplyPanel,
  ) {
    this.signal = AbortSignal.any([thread.signal, this.#stopper.signal]);
    if (reply.stop) this.#stopper.abort();
  }

  get state(): TurnState {
    return this.reply.turn;
  }

  get session(): string {
    return this.thread.link.session;
  }

  beforeSend = async (): Promise<void> => {
    this.signal.throwIfAborted();
    this.thread.record.used = true;
    await commitToSending(this.thread, this.current);
    this.#sentAt = Date.now();
  };

  enter(phase: ReplyPanel['phase']): void {
    if (this.reply.phase === phase || this.reply.stop) return;
    this.reply.phase = phase;
    this.thread.display.show(this.reply);
  }

  take(event: ArcEvent): void {
    this.replace(fold(this.state, event));
  }

  /** After Stop the reply keeps what it had. */
  replace(after: TurnState): void {
    const { thread, reply, state: before } = this;
    if (reply.stop) return;
    reply.turn = after;
    if (after.text && this.#sentAt) {
      thread.services.metrics.firstText.observe((Date.now() - this.#sentAt) / 1000);
      this.#sentAt = undefined;
    }
    if (hasActed(after) && !after.error) acceptCard(thread, this.current.request);
    if (after.tools !== before.tools && after.tools.some((tool) => mayChange(tool.name)))
      announceChanger(thread, after.touched);
    if (after.text !== before.text || after.activity !== before.activity || after.tools !== before.tools)
      thread.display.show(reply);
  }

  stop(stop: NonNullable<ReplyPanel['stop']>): void {
    Object.assign(this.reply, { stop, phase: 'ended', seconds: this.seconds });
    this.#stopper.abort();
    if (this.current.stage !== 'preparing') this.cancel();
    this.thread.display.show(this.reply);
  }

  get seconds(): number {
    return Math.round((Date.now() - this.reply.startedAt) / 1000);
  }

  cancel(): void {
    const { thread, reply } = this;
    this.cancelling = this.cancelling.then(async () => {
      try {
        await thread.lease.check();
        await thread.services.arc.cancel(this.session, thread.signal);
      } catch (error) {
        // The request is still on its way to a session that does not exist yet; the cancel is repeated later.
        if (thread.signal.aborted || hasStatus(error, 'NOT_FOUND')) return;
        thread.log.warn({ err: error }, 'the turn could not be cancelled');
        this.cannotCancel = hasStatus(error, 'UNIMPLEMENTED', 'PERMISSION_DENIED');
        if (!reply.stop || reply.stop.mayFinish) return;
        reply.stop.mayFinish = true;
        thread.display.show(reply);
      }
    });
  }
}
