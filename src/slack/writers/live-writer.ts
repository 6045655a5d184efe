import type { Message } from '../message.js';
import { setStatusLine } from '../status-line.js';
import { hashOf, type Messages } from './messages.js';
import { NativeStream } from './native-stream.js';
import { activityGapMs, callsToSpare, RECHECK_MS } from './pace.js';
import type { Posting, Surface } from './posting.js';
import { Reservation } from './reservation.js';
import type { Growing } from './view.js';

/** Slack clears a status after two minutes, and reservations need renewing. */
const RENEW_MS = 30_000;

/**
 * Writes a reply while its turn runs, with what the budget can spare once its last write is reserved. In steps, from
 * an idle budget to a used-up one: a native stream, a placeholder and edits, first text as a post, and only a status.
 */
export class LiveWriter {
  readonly edit: Reservation;
  readonly post: Reservation;
  readonly stream: NativeStream;
  /** Somebody deleted the reply, so only the finished one is posted. */
  muted = false;
  /** An edit for the first text, so that no other reply's tenth can take it. */
  readonly #firstText: Reservation;
  readonly #startedAt = performance.now();
  #mayStream: boolean;
  /** What it last wrote had no text. */
  #showsPlaceholder = false;
  #statusAt?: number;
  #statusLine?: string;
  #wroteAt = -Infinity;
  #textSince?: number;
  #shownVersion = -1;
  #shownPhase = '';

  constructor(
    private readonly surface: Surface,
    private readonly posting: Posting,
    private readonly reply: Growing,
    private readonly messages: Messages,
    private readonly wanted: () => Message[],
  ) {
    const { id } = posting.panel;
    this.edit = new Reservation(surface.budget, 'chat.update', id);
    this.#firstText = new Reservation(surface.budget, 'chat.update', `${id}:first`);
    this.post = new Reservation(surface.budget, 'chat.postMessage', id);
    this.stream = new NativeStream(surface, messages, reply, id);
    this.#mayStream = surface.native && !reply.notifies() && posting.slots.length === 0 && !posting.doubt;
  }

  /** Makes one move. Resolves to how long to wait, unless the reply changes first. */
  async step(version: number): Promise<number> {
    const { slots } = this.posting;
    // A turn that waits for admission, or that has only a status, leaves the edits to those that need them.
    const canWait =
      this.reply.isQueued() || (this.#statusAt !== undefined && slots.length === 0 && !this.reply.hasText());
    const canEdit = await this.edit.obtain(canWait ? 'tidy' : 'urgent');
    await (canEdit ? this.post.release() : this.post.obtain('urgent'));
    // A long silence would keep an edit from the others for nothing.
    if (performance.now() - this.#startedAt > RENEW_MS) await this.#firstText.release();
    if (this.muted) return RENEW_MS;
    if (this.stream.isOpen) return this.#advanceStream();
    if (slots.length === 0) return this.#begin(canEdit);
    if (canEdit) return version === this.#shownVersion ? RENEW_MS : this.#editWhenDue(version);
    return (await this.#replacePlaceholder()) ? 0 : this.surface.api.timing.editGapMs * 2;
  }

  /** The phase of what it last wrote. */
  get shownPhase(): string {
    return this.stream.shownPhase ?? this.#shownPhase;
  }

  async release(): Promise<void> {
    await Promise.all([this.edit.release(), this.#firstText.release(), this.post.release(), this.stream.release()]);
  }

  async #begin(canEdit: boolean): Promise<number> {
    const { api, budget, place } = this.surface;
    const { editGapMs, placeholderMs } = api.timing;
    if (canEdit && this.#mayStream && !this.reply.isQueued() && (await this.#startStream(0))) return 0;
    // Where edits are scarce, the one post is better spent on the first text than on a placeholder.
    const isDue =
      this.reply.hasText() ||
      (canEdit && (await this.#firstText.obtain('spare'))) ||
      performance.now() - this.#startedAt > placeholderMs;
    // Without an edit in hand the finished answer costs a second post, which is only worth it while posts are plenty.
    if (isDue && (await budget.takePost(place.channel, canEdit ? 'first' : 'spare'))) {
      if (this.reply.hasText()) await this.#firstText.release();
      await this.#postNext();
      return 0;
    }
    await this.#firstText.release();
    const line = this.reply.statusLine();
    if (line !== this.#statusLine || performance.now() - (this.#statusAt ?? -Infinity) > RENEW_MS * 3) {
      this.#statusAt = performance.now();
      this.#statusLine = line;
      this.#shownPhase = this.reply.phase();
      await setStatusLine(api, budget, place, line);
    }
    return editGapMs;
  }

  /** Shows the first text as a new post, for want of an edit, if the placeholder can go at once. */
  async #replacePlaceholder(): Promise<boolean> {
    const { budget, place, signal } = this.surface;
    const placeholder = this.posting.slots[0]?.ts;
    if (!placeholder || !this.#showsPlaceholder || !this.reply.hasText()) return false;
    const removal = new Reservation(budget, 'chat.delete', this.posting.panel.id);
    try {
      if (!(await removal.obtain('tidy')) || !(await budget.takePost(place.channel, 'spare'))) return false;
      this.messages.abandonFrom(0);
      await this.#postNext();
      await removal.spend('urgent', signal);
      await this.messages.deleteLeftover(placeholder, 'processing');
      return true;
    } finally {
      await removal.release();
    }
  }

  async #postNext(): Promise<void> {
    const next = this.wanted()[this.posting.slots.length];
    this.#noteWrite();
    if (next) await this.messages.post(next);
  }

  async #startStream(page: number): Promise<boolean> {
    // Stays off if the start fails in any way.
    this.#mayStream = false;
    this.#mayStream = await this.stream.start(page);
    if (!this.#mayStream) await this.stream.release();
    return this.#mayStream;
  }

  async #advanceStream(): Promise<number> {
    const next = await this.stream.advance();
    if (typeof next === 'number') return Math.min(next, RENEW_MS);
    const { slots } = this.posting;
    const page = slots.length - 1;
    const slot = slots[page];
    if (slot) await this.stream.close(slot);
    if (next === 'broken') {
      this.#mayStream = false;
    } else if (next === 'old') {
      // The new stream repeats the page and the old one goes, so no fence or table is cut by the clock.
      if (await this.#startStream(page))
        this.posting.leftovers.push(...slots.splice(page, 1).flatMap((old) => old.ts ?? []));
    } else {
      const full = this.wanted()[page];
      if (!slot || !full || !(await this.surface.budget.take('chat.update', 'first')).granted) return 0;
      await this.messages.update(slot, full);
      await this.#startStream(page + 1);
    }
    return 0;
  }

  async #editWhenDue(version: number): Promise<number> {
    const { api, budget, place } = this.surface;
    const { slots } = this.posting;
    const sinceMs = performance.now() - this.#wroteAt;
    const hasText = this.reply.hasText();
    const isFirstText = hasText && this.#textSince === undefined;
    const isNews = isFirstText || this.reply.phase() !== this.#shownPhase;
    const { editGapMs } = api.timing;
    const gapMs = Math.max(editGapMs, hasText ? 0 : activityGapMs(this.edit.rivals, editGapMs));
    if (!isNews && sinceMs < gapMs) return gapMs - sinceMs;

    // The budget is asked before anything is parsed, so a refused write costs nothing.
    const extra = isNews
      ? 0
      : callsToSpare(this.edit.rivals, sinceMs, performance.now() - (this.#textSince ?? -Infinity));
    const hold = isFirstText ? this.#firstText.hold : undefined;
    const balance = await budget.take('chat.update', isNews ? 'first' : 'live', { extra, hold });
    if (hold && balance.granted) this.#firstText.spent();
    this.edit.rivals = Math.max(1, balance.held - (this.#firstText.hold ? 1 : 0));
    if (!balance.granted) return (await this.#replacePlaceholder()) ? 0 : Math.min(RECHECK_MS, editGapMs);

    const wanted = this.wanted();
    this.messages.abandonFrom(wanted.length);
    const stale = slots.flatMap((slot, index) => {
      const message = wanted[index];
      return message && slot.hash !== hashOf(message) ? [{ slot, message }] : [];
    });
    this.#noteWrite();
    if (stale[0]) await this.messages.update(stale[0].slot, stale[0].message);
    if (slots.length < wanted.length && (await budget.takePost(place.channel, 'live'))) await this.#postNext();
    if (stale.length <= 1 && slots.length === wanted.length) this.#shownVersion = version;
    // A restart then begins from about what people have already seen.
    await this.surface.saveProgress();
    return 0;
  }

  #noteWrite(): void {
    this.#wroteAt = performance.now();
    this.#shownPhase = this.reply.phase();
    this.#showsPlaceholder = !this.reply.hasText();
    if (this.reply.hasText()) this.#textSince ??= this.#wroteAt;
  }
}
