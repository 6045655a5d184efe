import type { AnyChunk } from '@slack/types';
import { isAboutPlace, refusalOf } from '../error.js';
import type { Messages } from './messages.js';
import { activityGapMs, appendGapMs, callsToSpare, RECHECK_MS } from './pace.js';
import type { Slot, Surface } from './posting.js';
import { Reservation } from './reservation.js';
import type { Growing, Task } from './view.js';

/** When an append is due, the next chunk may be moments away and can go with it. */
const CHUNK_WAIT_MS = 100;

/**
 * Shows the growing page of a reply through Slack's streaming methods. A stream is only ever a preview: once it is
 * closed, for whatever reason, an edit gives the message its true form, so both writers end in the same result.
 */
export class NativeStream {
  readonly #stop: Reservation;
  #open?: { slot: Slot; page: number; startedAt: number; sent: string; tasks: Map<string, string>; phase: string };
  #flushedAt = 0;
  #textSince = 0;

  constructor(
    private readonly surface: Surface,
    private readonly messages: Messages,
    private readonly reply: Growing,
    panelId: string,
  ) {
    this.#stop = new Reservation(surface.budget, 'chat.stopStream', panelId);
  }

  get shownPhase(): string | undefined {
    return this.#open?.phase;
  }

  get isOpen(): boolean {
    return !!this.#open;
  }

  /** Opens a stream for page number `page`, if there is budget to start and to stop it. */
  async start(page: number): Promise<boolean> {
    const { api, budget } = this.surface;
    if (!api.offers('chat.startStream', this.surface.place.channel) || !(await this.#stop.obtain('urgent')))
      return false;
    if (!(await budget.take('chat.startStream', 'urgent')).granted) return false;
    const [tasks, phase] = [new Map<string, string>(), this.reply.phase()];
    const sent = this.reply.streamedPage(page) ?? '';
    const argsFor = (slot: Slot): object => ({
      chunks: [
        ...this.#changedTasks(tasks, false),
        { type: 'blocks', blocks: this.messages.stamp(slot, 'stream', { blocks: this.reply.controls() }).blocks },
        ...(sent ? [{ type: 'markdown_text', text: sent }] : []),
      ],
    });
    try {
      const slot = await this.messages.create('chat.startStream', argsFor, { streaming: true });
      this.#open = { slot, page, startedAt: performance.now(), sent, tasks, phase };
      this.#flushedAt = performance.now();
      return true;
    } catch (error) {
      if (!refusalOf(error) || isAboutPlace(error)) throw error;
      api.log.info({ err: error }, 'no native stream; editing instead');
      return false;
    }
  }

  /** Sends what is new. Resolves to the time until it wants to be called again, or to why the stream must close. */
  async advance(): Promise<number | 'old' | 'full' | 'broken'> {
    const open = this.#open;
    const { api, budget } = this.surface;
    if (!open) return 'broken';
    const lifeLeftMs = open.startedAt + api.timing.streamAgeMs - performance.now();
    if (lifeLeftMs <= 0) return 'old';
    const sinceMs = performance.now() - this.#flushedAt;
    const isFirstText = !open.sent && this.reply.hasText();
    const phase = this.reply.phase();
    const isNews = isFirstText || phase !== open.phase;
    const gapMs = appendGapMs(this.#stop.rivals, api.timing.editGapMs);
    if (!isNews && sinceMs < gapMs) return gapMs - sinceMs + Math.min(gapMs, CHUNK_WAIT_MS);

    const text = this.reply.streamedPage(open.page);
    if (text === undefined) return 'full';
    if (!text.startsWith(open.sent)) return 'broken';
    const tasks = new Map(open.tasks);
    const tail = text.slice(open.sent.length);
    const chunks: AnyChunk[] = this.#changedTasks(tasks, false);
    if (tail) chunks.push({ type: 'markdown_text', text: tail });
    if (chunks.length === 0) {
      open.phase = phase;
      return lifeLeftMs;
    }

    await this.#stop.obtain('urgent');
    if (tail) this.#textSince ||= performance.now();
    const rivals = await this.#stop.countRivals();
    const waitMs = tail || isNews ? 0 : activityGapMs(rivals, api.timing.editGapMs) - sinceMs;
    if (waitMs > 0) return waitMs;
    const extra = callsToSpare(rivals, sinceMs, tail ? performance.now() - this.#textSince : Infinity);
    // Appends have a budget to themselves, so only news goes before this one.
    const balance = await budget.take('chat.appendStream', 'urgent', { extra: isNews ? 0 : extra });
    // With the appends used up, edits can do better.
    if (!balance.granted) return balance.free === 0 || isFirstText ? 'broken' : RECHECK_MS;
    try {
      await this.messages.write('chat.appendStream', { ts: open.slot.ts, chunks });
    } catch (error) {
      // An append cannot safely be repeated, but an edit can.
      api.log.info({ err: error }, 'a native stream broke; editing instead');
      open.sent = text;
      return 'broken';
    }
    this.#open = { ...open, sent: text, tasks, phase };
    this.#flushedAt = performance.now();
    return 0;
  }

  /** Ends the stream in `slot`, which an earlier process may have begun. */
  async close(slot: Slot): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    const text = open && this.reply.streamedPage(open.page);
    const tail = open && text?.startsWith(open.sent) ? text.slice(open.sent.length) : '';
    const chunks = [...this.#changedTasks(new Map(), true), ...(tail ? [{ type: 'markdown_text', text: tail }] : [])];
    await this.#stop.spend('urgent', this.surface.signal);
    try {
      const status = this.reply.isLive() ? 'processing' : 'active';
      await this.messages.write('chat.stopStream', { ts: slot.ts, session_status: status, ...(open && { chunks }) });
    } catch (error) {
      // Slack may have ended it already; if not, the edit that follows will say so.
      if (!refusalOf(error) || isAboutPlace(error)) throw error;
    }
    slot.streaming = false;
    slot.hash = undefined;
  }

  release(): Promise<void> {
    return this.#stop.release();
  }

  #changedTasks(shown: Map<string, string>, closing: boolean): Task[] {
    return this.reply.tasks(closing).filter((task) => {
      const look = `${task.status} ${task.title}`;
      const changed = shown.get(task.id) !== look;
      shown.set(task.id, look);
      return changed;
    });
  }
}
