import type { Message } from '../../view/blocks.js';
import type { Pager } from '../../view/markdown/pager.js';
import type { ReplyPanel } from '../../view/panel.js';
import { hashOf, type Messages } from './messages.js';
import { NativeStream } from './native-stream.js';
import { activityGapMs, callsToSpare, RECHECK_MS } from './pace.js';
import type { Posting, Surface } from './posting.js';
import { Reservation } from './reservation.js';

/** Slack clears a status after two minutes, and reservations need renewing. */
const RENEW_MS = 30_000;

/**
 * Writes a reply while its turn runs, with what the budget can spare once its last write is reserved. In steps, from
 * an idle budget to a used-up one: a native stream, edits, a placeholder that a new post replaces, and only a status.
 */
export class LiveWriter {
  readonly edit: Reservation;
  readonly post: Reservation;
  readonly stream: NativeStream;
  /** Somebody deleted the reply, so only the finished one is posted. */
  muted = false;
  #mayStream: boolean;
  #statusAt = 0;
  #wroteAt = 0;
  #textSince = 0;
  #shownVersion = -1;
  #shownPhase = '';

  constructor(
    private readonly surface: Surface,
    private readonly posting: Posting,
    private readonly reply: ReplyPanel,
    private readonly messages: Messages,
    pager: Pager,
    private readonly wanted: () => Message[],
  ) {
    this.edit = new Reservation(surface.api.budget, 'chat.update', reply.id);
    this.post = new Reservation(surface.api.budget, 'chat.postMessage', reply.id);
    this.stream = new NativeStream(surface, messages, reply, pager);
    this.#mayStream = surface.native && posting.slots.length === 0 && !posting.doubt;
  }

  /** Makes one move. Resolves to how long to wait, unless the reply changes first. */
  async step(version: number): Promise<number> {
    const { slots } = this.posting;
    // A turn that waits for admission leaves the edits to those that run.
    const canEdit = await this.edit.obtain(this.#statusAt || this.reply.phase === 'queued' ? 'tidy' : 'urgent');
    if (canEdit) await this.post.release();
    if (this.muted) return RENEW_MS;
    if (this.stream.isOpen) return this.#advanceStream();
    if (slots.length === 0) return this.#begin(canEdit);
    if (!canEdit) {
      await this.post.obtain('urgent');
      return this.surface.api.timing.editGapMs * 2;
    }
    return version === this.#shownVersion ? RENEW_MS : this.#editWhenDue(version);
  }

  async release(): Promise<void> {
    await Promise.all([this.edit.release(), this.post.release(), this.stream.release()]);
  }

  async #begin(canEdit: boolean): Promise<number> {
    const { api, place, signal } = this.surface;
    if (canEdit && this.#mayStream && this.reply.phase !== 'queued' && (await this.#startStream(0))) return 0;
    if (!canEdit) await this.post.obtain('urgent');
    // Without an edit in hand a placeholder costs a second post, which is only worth it while posts are plenty.
    if ((await api.budget.take('chat.postMessage', canEdit ? 'first' : 'spare')).granted) {
      await api.budget.paceChannel(place.channel, signal);
      await this.#postNext();
      return 0;
    }
    if (Date.now() - this.#statusAt > RENEW_MS * 3) {
      this.#statusAt = Date.now();
      const status = `${this.reply.phase === 'queued' ? 'is waiting for a free place' : 'is working'}… (“@Arc stop” stops it)`;
      const args = { channel_id: place.channel, thread_ts: place.root, status };
      await api.attempt('assistant.threads.setStatus', args, { signal, attempts: 1 });
    }
    return api.timing.editGapMs * 2;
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
      if (!slot || !full || !(await this.surface.api.budget.take('chat.update', 'first')).granted) return 0;
      await this.messages.update(slot, full);
      await this.#startStream(page + 1);
    }
    return 0;
  }

  async #editWhenDue(version: number): Promise<number> {
    const { api, place, signal } = this.surface;
    const { slots } = this.posting;
    const sinceMs = Date.now() - this.#wroteAt;
    const hasText = this.reply.turn.text !== '';
    const isNews = (hasText && !this.#textSince) || this.reply.phase !== this.#shownPhase;
    const { editGapMs } = api.timing;
    const gapMs = Math.max(editGapMs, hasText ? 0 : activityGapMs(this.edit.rivals, editGapMs));
    if (!isNews && sinceMs < gapMs) return gapMs - sinceMs;

    // The budget is asked before anything is parsed, so a refused write costs nothing.
    const extra = callsToSpare(this.edit.rivals, sinceMs, hasText ? Date.now() - this.#textSince : Infinity);
    const balance = await api.budget.take('chat.update', isNews ? 'first' : 'live', { extra: isNews ? 0 : extra });
    this.edit.rivals = Math.max(1, balance.held);
    if (!balance.granted) return Math.min(RECHECK_MS, editGapMs);

    const wanted = this.wanted();
    this.messages.abandonFrom(wanted.length);
    const stale = slots.flatMap((slot, index) => {
      const message = wanted[index];
      return message && slot.hash !== hashOf(message) ? [{ slot, message }] : [];
    });
    this.#noteWrite();
    if (stale[0]) await this.messages.update(stale[0].slot, stale[0].message);
    if (slots.length < wanted.length && (await api.budget.take('chat.postMessage', 'live')).granted) {
      await api.budget.paceChannel(place.channel, signal);
      await this.#postNext();
    }
    if (stale.length <= 1 && slots.length === wanted.length) this.#shownVersion = version;
    // A restart then begins from about what people have already seen.
    await this.surface.save();
    return 0;
  }

  #noteWrite(): void {
    this.#wroteAt = Date.now();
    this.#shownPhase = this.reply.phase;
    if (this.reply.turn.text) this.#textSince ||= Date.now();
  }
}
