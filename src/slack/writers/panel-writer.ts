import { Bell, sleep } from '../../process/wait.js';
import type { Priority } from '../budget.js';
import { SlackError } from '../error.js';
import { FORMS, type Form, type Message } from '../message.js';
import { Outage } from '../outage.js';
import { explainRefusal } from '../refusals.js';
import { LiveWriter } from './live-writer.js';
import { hashOf, Messages } from './messages.js';
import { DELETED, THREAD_GONE, type Posting, type Slot, type Surface } from './posting.js';
import { remedyFor } from './remedy.js';
import type { View } from './view.js';
import { isRefused, stateOf, type WriterState } from './writer-state.js';

export interface Neighbours {
  /** Resolves when the thread's earlier panels have made their posts. */
  earlierPosts(signal: AbortSignal): Promise<void>;
  /** This writer's `owesPosts`, `behind`, `hasBegun` or `showsPhase` changed. */
  moved(): void;
  /** Slack took a new message, so the thread is open to the bot. */
  posted(): void;
  /** Slack takes this panel's content in no form. */
  unshowable(code: string): void;
}

/** Brings Slack to match one panel, skipping what it had no budget for. It takes one step for each `WriterState`. */
export class PanelWriter {
  /** It has a finished message still to post, so later panels wait to keep the thread in order. */
  owesPosts = false;
  /** Slack does not yet show the latest state. */
  behind = true;
  /** It has made its first move, whatever came of that. */
  hasBegun = false;
  readonly #messages: Messages;
  readonly #outage: Outage;
  readonly #changed = new Bell();
  #live?: LiveWriter;
  /** Slack answered another call after this writer's last failure. */
  #wasSlackWell = false;
  #shownPhase?: string;
  #version = 0;
  #savedVersion = -1;
  #priority: Priority = 'urgent';
  /** Aborts a wait that a new change has made pointless. */
  #patience = new AbortController();
  #rendered?: { key: string; messages: Message[] };

  constructor(
    private readonly surface: Surface,
    private readonly posting: Posting,
    readonly view: View,
    private readonly neighbours: Neighbours,
  ) {
    this.#outage = new Outage(surface.api.timing);
    this.#messages = new Messages(surface, posting, (method) => {
      this.#outage.end();
      this.#wasSlackWell = false;
      if (method === 'chat.postMessage' || method === 'chat.startStream') neighbours.posted();
    });
  }

  get showsPhase(): boolean {
    return !this.behind || this.#shownPhase === this.view.growing?.phase();
  }

  touch(priority: Priority): void {
    const wasCalm = !this.behind || this.#priority === 'tidy';
    // A change never lowers the priority of one that is still unwritten.
    if (this.#version === 0 || wasCalm) this.#priority = priority;
    if (wasCalm) this.#patience.abort();
    this.#version++;
    this.behind = true;
    this.owesPosts = !this.view.growing?.isLive() && !this.posting.delivered;
    this.#changed.ring();
  }

  /** Until Slack shows the finished panel, or cannot. */
  async run(): Promise<void> {
    const { posting } = this;
    const { signal } = this.surface;
    const giveUp = (): void => this.#patience.abort();
    signal.addEventListener('abort', giveUp);
    while (!posting.clean && !isRefused(posting) && !signal.aborted) {
      if (this.#patience.signal.aborted) this.#patience = new AbortController();
      const patience = this.#patience.signal;
      // Stands if the view itself throws.
      let state: WriterState = { name: 'storing' };
      try {
        state = this.#state();
        await this.#step(state, patience);
      } catch (error) {
        if (!patience.aborted || error instanceof SlackError) await this.#recover(error, state);
      }
    }
    signal.removeEventListener('abort', giveUp);
    this.#caughtUp();
    // A reservation that cannot be released lapses by itself.
    void this.#live?.release().catch(() => undefined);
  }

  #wanted = (): Message[] => {
    const key = `${this.#version} ${this.posting.form}`;
    if (this.#rendered?.key !== key) this.#rendered = { key, messages: this.view.messages(this.posting.form) };
    return this.#rendered.messages;
  };

  #state(): WriterState {
    const { growing } = this.view;
    return stateOf(this.posting, {
      growth: growing && { isLive: growing.isLive(), isStreamOpen: !!this.#live?.stream.isOpen },
      isStored: this.#savedVersion === this.#version,
      wanted: this.#wanted,
    });
  }

  async #step(state: WriterState, patience: AbortSignal): Promise<void> {
    const { posting, surface } = this;
    const version = this.#version;
    switch (state.name) {
      case 'searching':
        return this.#messages.survey('urgent');
      case 'closing':
        return this.#liveWriter()?.stream.close(state.slot);
      case 'growing':
        return this.#grow(version);
      case 'storing':
        await surface.save();
        this.#savedVersion = version;
        return undefined;
      case 'trimming':
        return this.#messages.abandonFrom(state.keep);
      case 'posting':
        return (await this.#abandonsForWantOfEdit(state.stale)) ? undefined : this.#post(patience);
      case 'editing':
        return (await this.#abandonsForWantOfEdit(state.stale)) ? undefined : this.#edit(state, patience);
      case 'deleting':
        await this.#settle();
        await surface.budget.acquire('chat.delete', posting.refusal ? 'urgent' : 'live', patience);
        return this.#messages.deleteLeftover(state.ts, 'active');
      case 'rechecking':
        await this.#settle();
        await sleep(surface.api.timing.recheckMs, patience);
        await this.#messages.survey('tidy');
        if (version === this.#version) posting.doubt = false;
        return undefined;
      case 'done':
        posting.clean = true;
        return this.#settle();
      case 'shutOut':
        return undefined;
      default:
        return state satisfies never;
    }
  }

  #liveWriter(): LiveWriter | undefined {
    const { growing } = this.view;
    return (this.#live ??=
      growing && new LiveWriter(this.surface, this.posting, growing, this.#messages, this.#wanted));
  }

  async #grow(version: number): Promise<void> {
    const { posting, surface } = this;
    const live = this.#liveWriter();
    if (posting.slots.length === 0) await this.neighbours.earlierPosts(surface.signal);
    const [leftover] = posting.leftovers;
    if (leftover && (await surface.budget.take('chat.delete', 'live')).granted)
      await this.#messages.deleteLeftover(leftover, 'processing');
    if (!live || !this.view.growing?.isLive()) return;
    const waitMs = await live.step(version);
    if (this.#shownPhase !== live.shownPhase) {
      this.#shownPhase = live.shownPhase;
      this.neighbours.moved();
    }
    this.#begin();
    if (waitMs > 0 && version === this.#version) await this.#changed.wait(surface.signal, waitMs);
  }

  /** With no edit in hand, a finished answer does not wait for one: it is posted anew and the old message goes. */
  async #abandonsForWantOfEdit(stale: number | undefined): Promise<boolean> {
    const live = this.#live;
    if (stale === undefined || !live || this.posting.delivered) return false;
    if ((await live.edit.obtain('urgent')) || !live.post.hold) return false;
    this.#messages.abandonFrom(stale);
    return true;
  }

  async #post(patience: AbortSignal): Promise<void> {
    const { budget, place } = this.surface;
    const reserved = this.#live?.post;
    await this.neighbours.earlierPosts(patience);
    await budget.acquirePost(place.channel, reserved ? 'urgent' : this.#priority, patience, reserved?.hold);
    reserved?.spent();
    const message = this.#wanted()[this.posting.slots.length];
    if (message) await this.#messages.post(message);
  }

  async #edit({ slot, stale }: { slot: Slot; stale: number }, patience: AbortSignal): Promise<void> {
    const { budget } = this.surface;
    this.owesPosts = false;
    this.neighbours.moved();
    await (this.#live?.edit.spend(this.#priority, patience) ?? budget.acquire('chat.update', this.#priority, patience));
    const message = this.#wanted()[stale];
    if (message) await this.#messages.update(slot, message);
  }

  /** Slack shows the finished panel. Only tidying is left, and nobody waits for that. */
  async #settle(): Promise<void> {
    if (!this.posting.refusal) this.posting.delivered = true;
    this.#caughtUp();
    await this.#live?.release();
  }

  async #recover(error: unknown, state: WriterState): Promise<void> {
    const { posting } = this;
    const remedy = remedyFor(error, this.#outage.failures + 1, state, posting);
    const slot = state.name === 'editing' ? state.slot : posting.slots.at(-1);
    if (remedy.name !== 'wait-for-budget')
      this.surface.api.log.warn({ err: error, panel: posting.panel.id, next: remedy.name }, 'a write to Slack failed');
    switch (remedy.name) {
      case 'wait-for-budget':
        return undefined;
      case 'wait-for-token':
      case 'retry':
        return this.#pause();
      case 'simplify':
        posting.form = this.#firstChanged(remedy.form);
        return undefined;
      case 'close-stream':
        if (slot) slot.streaming = true;
        return undefined;
      case 'post-anew':
        return this.#postAnew();
      case 'post-anew-if-well':
        if (this.#wasSlackWell) return this.#postAnew();
        this.#wasSlackWell = await this.#messages.isSlackWell();
        return this.#pause();
      case 'leave-deleted':
        if (slot) slot.ts = DELETED;
        return undefined;
      case 'stop-looking':
        posting.doubt = false;
        this.#messages.dropUnposted();
        return this.#pause();
      case 'shutOut':
        return this.#shutOut(remedy.code);
      case 'drop':
        return this.#drop(remedy.code);
      default:
        return remedy satisfies never;
    }
  }

  /** A form that changes nothing would be refused just the same. */
  #firstChanged(from: Form): Form {
    const refused = this.#wanted().map(hashOf).join();
    const differs = (form: Form): boolean => this.view.messages(form).map(hashOf).join() !== refused;
    return FORMS.slice(FORMS.indexOf(from)).find(differs) ?? 'text';
  }

  /** What it showed before goes too, or a reply would seem to work on for good. */
  async #drop(code: string): Promise<void> {
    const { posting, surface } = this;
    // Its buttons would stand under something that is no longer true.
    if (posting.delivered && this.view.isOpen()) this.#messages.abandonFrom(0);
    posting.clean = true;
    this.neighbours.unshowable(code);
    const { api, place, signal } = surface;
    for (const ts of posting.leftovers.splice(0))
      await api.attempt('chat.delete', { channel: place.channel, ts }, { signal });
  }

  #postAnew(): void {
    if (this.#live) this.#live.muted = true;
    this.#wasSlackWell = false;
    this.#messages.abandonFrom(0);
  }

  async #pause(): Promise<void> {
    this.#begin();
    // It rejects only when the thread is lost, which ends the run.
    if (!(await this.#outage.pause(this.surface.signal).catch(() => true))) this.#shutOut('no_answer');
  }

  #shutOut(code: string): void {
    const { posting } = this;
    this.#outage.end();
    if (posting.refusal === THREAD_GONE) {
      // Not even a stray post can be found and deleted.
      posting.leftovers = [];
      posting.doubt = false;
    } else {
      posting.refusal = code;
      const { api, place } = this.surface;
      api.log.warn({ channel: place.channel, code, advice: explainRefusal(code) }, 'cannot write here');
    }
  }

  #begin(): void {
    if (this.hasBegun) return;
    this.hasBegun = true;
    this.neighbours.moved();
  }

  #caughtUp(): void {
    this.owesPosts = false;
    this.behind = false;
    this.hasBegun = true;
    this.neighbours.moved();
  }
}
