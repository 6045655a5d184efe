import type { Message } from '../../view/blocks.js';
import { FORMS, inForm } from '../../view/fallback.js';
import { Pager } from '../../view/markdown/pager.js';
import { isLive } from '../../view/panel.js';
import { render } from '../../view/render.js';
import { Bell, sleep } from '../../wait.js';
import type { Priority } from './budget.js';
import { SlackError } from './error.js';
import { LiveWriter } from './live-writer.js';
import { hashOf, Messages } from './messages.js';
import type { Posting, Slot, Surface } from './posting.js';

const BAD_CONTENT = /^(invalid_blocks|msg_blocks_|msg_too_long|block_mismatch|invalid_arguments|no_text|http_413)/;
const UNEDITABLE = new Set(['message_not_found', 'cant_update_message', 'edit_window_closed']);
const CLOSED =
  /^(is_archived|channel_not_found|not_in_channel|thread_not_found|cannot_reply_to_message|restricted_action)/;
/** Tries before a refusal that we do not know counts as lasting. */
const UNKNOWN_REFUSALS = 3;
/** About a day of pauses. */
const MOST_FAILURES = 8_000;

/** Stands in the place of a message that somebody deleted after reading it. */
const DELETED = 'deleted';

export interface Neighbours {
  /** Resolves when the thread's earlier panels have made their posts. */
  earlierPosts(signal: AbortSignal): Promise<void>;
  /** This writer's `posting` or `behind` changed. */
  moved(): void;
  /** Nothing can be written to this thread. */
  unreachable(code: string, isLasting: boolean): void;
}

/** Brings Slack to match one panel, skipping the states that it had no budget for. */
export class PanelWriter {
  /** It has a finished message still to post, so later panels wait to keep the thread in order. */
  owesPosts = false;
  /** Slack does not yet show the latest state. */
  behind = true;
  /** It has made its first move, whatever came of that. */
  hasBegun = false;
  readonly #messages: Messages;
  readonly #pager = new Pager();
  readonly #changed = new Bell();
  #live?: LiveWriter;
  #version = 0;
  #savedVersion = -1;
  #priority: Priority = 'urgent';
  #patience = new AbortController();
  #editing?: Slot;
  #rendered?: { key: string; messages: Message[] };

  constructor(
    private readonly surface: Surface,
    private readonly posting: Posting,
    private readonly neighbours: Neighbours,
  ) {
    this.#messages = new Messages(surface, posting);
  }

  touch(priority: Priority): void {
    const wasCalm = !this.behind || this.#priority === 'tidy';
    // A change never lowers the priority of one that is still unwritten.
    if (this.#version === 0 || wasCalm) this.#priority = priority;
    if (wasCalm) this.#patience.abort();
    this.#version++;
    this.behind = true;
    this.owesPosts = !isLive(this.posting.panel) && !this.posting.delivered;
    this.posting.clean = false;
    this.#changed.ring();
  }

  /** Until Slack shows the finished panel, or never can. */
  async run(): Promise<void> {
    const { api, signal } = this.surface;
    const giveUp = (): void => this.#patience.abort();
    signal.addEventListener('abort', giveUp);
    for (let failures = 0; !this.posting.clean && !signal.aborted;) {
      if (this.#patience.signal.aborted) this.#patience = new AbortController();
      const patience = this.#patience.signal;
      try {
        await this.#step(patience);
        failures = 0;
      } catch (error) {
        if (patience.aborted && !(error instanceof SlackError)) continue;
        if (error instanceof SlackError && error.outcome === 'limited') continue;
        if (!this.#mends(error, ++failures)) {
          api.log.warn({ err: error, panel: this.posting.panel.id }, 'a write to Slack failed and will be tried again');
          this.#begin();
          await api.pause(failures - 1, signal).catch(giveUp);
        }
      }
    }
    signal.removeEventListener('abort', giveUp);
    this.#caughtUp();
    // A reservation that cannot be released lapses by itself.
    void this.#live?.release().catch(() => undefined);
  }

  #wanted = (): Message[] => {
    const key = `${this.#version} ${this.posting.form}`;
    if (this.#rendered?.key !== key) {
      this.#rendered = { key, messages: inForm(this.posting.form, render(this.posting.panel, this.#pager)) };
    }
    return this.#rendered.messages;
  };

  async #step(patience: AbortSignal): Promise<void> {
    const { posting, surface } = this;
    const { panel } = posting;
    const version = this.#version;
    this.#editing = undefined;
    if (posting.slots.some((slot) => !slot.ts)) return this.#messages.survey('urgent');

    const streaming = posting.slots.find((slot) => slot.streaming);
    if (panel.type === 'reply' && (isLive(panel) || streaming)) {
      const live = (this.#live ??= new LiveWriter(surface, posting, panel, this.#messages, this.#pager, this.#wanted));
      if (streaming && !(isLive(panel) && live.stream.isOpen)) return live.stream.close(streaming);
      if (posting.slots.length === 0) await this.neighbours.earlierPosts(surface.signal);
      const [leftover] = posting.leftovers;
      if (leftover && (await surface.api.budget.take('chat.delete', 'live')).granted)
        await this.#messages.deleteLeftover(leftover);
      if (!isLive(panel)) return undefined;
      const waitMs = await live.step(version);
      this.#begin();
      if (waitMs > 0 && version === this.#version) await this.#changed.wait(surface.signal, waitMs);
      return undefined;
    }

    // What Slack shows as finished must also be what a restart finds.
    if (this.#savedVersion !== version) {
      await surface.save();
      this.#savedVersion = version;
    }
    if ((await this.#writeNext(patience)) || version !== this.#version) return undefined;
    posting.delivered = true;
    this.#caughtUp();
    return this.#tidy(version, patience);
  }

  /** Posts come before edits, so that a 429 on edits holds up nothing else. Resolves to whether there was any. */
  async #writeNext(patience: AbortSignal): Promise<boolean> {
    const { api, place } = this.surface;
    const { slots } = this.posting;
    const wanted = this.#wanted();
    this.#messages.abandonFrom(wanted.length);
    const index = slots.findIndex((slot, at) => slot.ts !== DELETED && wanted[at] && slot.hash !== hashOf(wanted[at]));

    // With no edit in hand, a finished answer does not wait for one: it is posted anew and the placeholder goes.
    const live = this.#live;
    if (index >= 0 && live && !this.posting.delivered && !(await live.edit.obtain('urgent')) && live.post.hold) {
      this.#messages.abandonFrom(index);
      return true;
    }
    if (slots.length < wanted.length) {
      await this.neighbours.earlierPosts(patience);
      await (live?.post.spend('urgent', patience) ?? api.budget.acquire('chat.postMessage', this.#priority, patience));
      await api.budget.paceChannel(place.channel, this.surface.signal);
      const message = this.#wanted()[slots.length];
      if (message) await this.#messages.post(message);
      return true;
    }
    this.owesPosts = false;
    this.neighbours.moved();
    const slot = slots[index];
    if (!slot) return false;
    await (live?.edit.spend(this.#priority, patience) ?? api.budget.acquire('chat.update', this.#priority, patience));
    const message = this.#wanted()[index];
    this.#editing = slot;
    if (message) await this.#messages.update(slot, message);
    return true;
  }

  async #tidy(version: number, patience: AbortSignal): Promise<void> {
    const { api } = this.surface;
    const { posting } = this;
    await this.#live?.release();
    const [leftover] = posting.leftovers;
    if (leftover) {
      await api.budget.acquire('chat.delete', 'live', patience);
      await this.#messages.deleteLeftover(leftover);
    } else if (posting.doubt) {
      await sleep(api.timing.recheckMs, patience);
      await this.#messages.survey('tidy');
      if (version === this.#version) posting.doubt = false;
    } else if (version === this.#version) {
      posting.clean = true;
    }
  }

  /** Draws the consequence of a failed write. False if that is to try the same again after a pause. */
  #mends(error: unknown, failures: number): boolean {
    if (failures > MOST_FAILURES) {
      this.#giveUp('no_answer');
      return true;
    }
    if (!(error instanceof SlackError)) return false;
    // With a dead token the panel stays unfinished, for a process with a new one.
    if (error.tokenIsDead) this.neighbours.unreachable(error.code, false);
    return error.outcome === 'refused' && !error.tokenIsDead && this.#refused(error, failures);
  }

  #refused({ code, method }: SlackError, failures: number): boolean {
    const { posting } = this;
    const next = FORMS[FORMS.indexOf(posting.form) + 1];
    const last = this.#editing ?? posting.slots.at(-1);
    this.surface.api.log.warn({ code, panel: posting.panel.id, form: posting.form }, 'Slack refused a write');
    if (BAD_CONTENT.test(code) && next) {
      posting.form = next;
    } else if (code === 'streaming_state_conflict' && last) {
      last.streaming = true;
    } else if (CLOSED.test(code)) {
      this.#giveUp(code);
    } else if (!UNEDITABLE.has(code) && failures < UNKNOWN_REFUSALS) {
      return false;
    } else if (method !== 'chat.update') {
      this.#giveUp(code);
    } else if (posting.delivered && last) {
      last.ts = DELETED;
    } else {
      this.#messages.abandonFrom(0);
      if (this.#live) this.#live.muted = true;
    }
    return true;
  }

  #begin(): void {
    if (this.hasBegun) return;
    this.hasBegun = true;
    this.neighbours.moved();
  }

  #giveUp(code: string): void {
    this.posting.clean = true;
    this.posting.slots = this.posting.slots.filter((slot) => slot.ts);
    this.neighbours.unreachable(code, true);
  }

  #caughtUp(): void {
    this.owesPosts = false;
    this.behind = false;
    this.hasBegun = true;
    this.neighbours.moved();
  }
}
