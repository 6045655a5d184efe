import { Bell } from '../../process/wait.js';
import type { Priority } from '../budget.js';
import { isDm } from '../place.js';
import { PanelWriter } from './panel-writer.js';
import { THREAD_GONE, type Posting, type Surface } from './posting.js';
import type { Panel, View } from './view.js';
import { isRefused } from './writer-state.js';

export interface DisplayHost {
  /** Part of the thread's record, so that a change and what it shows are stored in one write. */
  postings: Record<string, Posting>;
  /** Keeps the panels that have left the record. */
  archive: { get(id: string): Promise<Posting | undefined>; put(posting: Posting): Promise<void> };
  viewOf(panel: Panel): View;
  /** Has the lane's next owner compare a panel with what Slack shows. It never rejects. */
  askRepair(panelId: string): Promise<void>;
  spawn(name: string, task: () => Promise<void>): void;
  /** Slack takes this panel's content in no form, though the thread is open. */
  unshowable(panel: Panel, code: string): void;
}

/** Everything that the bot shows in one thread. Callers change a panel and say `show`; nothing here makes them wait. */
export class Display {
  readonly #writers = new Map<string, PanelWriter>();
  /** Lets a caller show a panel again that has meanwhile left the record. */
  readonly #known = new WeakMap<Panel, Posting>();
  readonly #refusals = new WeakMap<Panel, string>();
  /** Callers that look for a panel at once get the same copy, or one's change would undo the other's. */
  readonly #fetching = new Map<string, Promise<Posting | undefined>>();
  readonly #moved = new Bell();

  constructor(
    private readonly surface: Surface,
    private readonly host: DisplayHost,
  ) {}

  /** Takes up what an earlier process left unfinished. Its last writes may or may not have landed. */
  resume(): void {
    for (const posting of Object.values(this.host.postings)) {
      this.#known.set(posting.panel, posting);
      if (posting.clean) continue;
      for (const slot of posting.slots) slot.hash = undefined;
      for (const slot of posting.slots) if (slot.streaming) this.surface.streams.add(slot);
      // A process that found the thread gone has posted nothing since.
      if (posting.refusal !== THREAD_GONE) posting.doubt = true;
      this.show(posting.panel);
    }
  }

  show(panel: Panel, priority: Priority = 'urgent'): void {
    const fresh = (): Posting => ({
      panel,
      slots: [],
      leftovers: [],
      form: 'rich',
      createdAt: Date.now(),
      clean: false,
      // A post to a deleted thread would land in the channel.
      ...(this.shutOut === THREAD_GONE && { refusal: THREAD_GONE }),
    });
    const posting = this.#known.get(panel) ?? fresh();
    this.#known.set(panel, posting);
    this.host.postings[panel.id] = posting;
    posting.clean = false;
    if (isRefused(posting)) return;
    const running = this.#writers.get(panel.id);
    const writer = running ?? this.#createWriter(posting);
    writer.touch(priority);
    if (!running) this.host.spawn('write', () => this.#write(writer, posting));
  }

  /** Why nothing can be written in this thread, as when the bot was removed. Its panels then wait and cost no call. */
  get shutOut(): string | undefined {
    const codes = Object.values(this.host.postings).flatMap((posting) => posting.refusal ?? []);
    return codes.includes(THREAD_GONE) ? THREAD_GONE : codes[0];
  }

  get isShutOut(): boolean {
    return this.shutOut !== undefined;
  }

  /** Takes up the panels that were shut out, for when the bot may be back. If it is not, each costs one call. */
  mend(): void {
    if (!this.isShutOut || this.shutOut === THREAD_GONE) return;
    this.surface.api.forgetLacks(this.surface.place.channel);
    for (const posting of Object.values(this.host.postings)) {
      if (!posting.refusal) continue;
      posting.refusal = undefined;
      this.show(posting.panel);
    }
  }

  /** The panels that are still in the record, oldest first. */
  panels(): Panel[] {
    return Object.values(this.host.postings).map((posting) => posting.panel);
  }

  /** Any panel of this thread. One from the archive is a fresh copy, so find it again after a wait. */
  async find(id: string): Promise<Panel | undefined> {
    const inRecord = (): Posting | undefined =>
      Object.hasOwn(this.host.postings, id) ? this.host.postings[id] : undefined;
    const stored = inRecord() ?? (await this.#fetch(id));
    const posting = inRecord() ?? stored;
    if (posting) this.#known.set(posting.panel, posting);
    return posting?.panel;
  }

  /** Compares a panel with what Slack really shows, and mends the difference. */
  async repair(id: string): Promise<void> {
    const panel = await this.find(id);
    const posting = panel && this.#known.get(panel);
    if (!posting) return;
    posting.doubt = true;
    this.show(posting.panel);
  }

  /** Resolves to the `ts` of the panel's first message once Slack shows its latest state. */
  async written(panel: Panel): Promise<string | undefined> {
    await this.#moved.until(() => !this.#writers.get(panel.id)?.behind, this.surface.signal);
    this.surface.signal.throwIfAborted();
    return this.#known.get(panel)?.slots[0]?.ts;
  }

  /** Resolves once Slack has taken or refused the panel's first write. */
  begun(panel: Panel): Promise<void> {
    return this.#moved.until(() => this.#writers.get(panel.id)?.hasBegun ?? true, this.surface.signal);
  }

  /** Resolves once Slack shows the phase that a growing panel is in. Where the budget is spent, that can take long. */
  announced(panel: Panel): Promise<void> {
    return this.#moved.until(() => this.#writers.get(panel.id)?.showsPhase ?? true, this.surface.signal);
  }

  /** Why Slack will not show the panel, where that is known. */
  refusal(panel: Panel): string | undefined {
    const refusal = this.#known.get(panel)?.refusal ?? this.#refusals.get(panel);
    return refusal ?? this.surface.api.tokenRefusal;
  }

  /** Resolves once every finished panel has its messages, so that a file comes after them. */
  posted(): Promise<void> {
    return this.#moved.until(
      () => [...this.#writers.values()].every((writer) => !writer.owesPosts),
      this.surface.signal,
    );
  }

  #fetch(id: string): Promise<Posting | undefined> {
    const fetching = this.#fetching.get(id) ?? this.host.archive.get(id).finally(() => this.#fetching.delete(id));
    this.#fetching.set(id, fetching);
    return fetching;
  }

  #createWriter(posting: Posting): PanelWriter {
    const earlier = [...this.#writers.values()].filter((writer) => writer.owesPosts);
    const view = this.host.viewOf(posting.panel);
    const { channel } = this.surface.place;
    const budget = this.surface.budget.of(view.person ?? (isDm(channel) ? channel : undefined));
    const writer = new PanelWriter({ ...this.surface, budget }, posting, view, {
      earlierPosts: (signal) => this.#moved.until(() => earlier.every((each) => !each.owesPosts), signal),
      moved: () => this.#moved.ring(),
      posted: () => this.mend(),
      unshowable: (code) => {
        const isNews = !this.#refusals.has(posting.panel);
        this.#refusals.set(posting.panel, code);
        if (isNews) this.host.unshowable(posting.panel, code);
      },
    });
    this.#writers.set(posting.panel.id, writer);
    return writer;
  }

  async #write(writer: PanelWriter, posting: Posting): Promise<void> {
    const { panel } = posting;
    try {
      while (!posting.clean && !isRefused(posting)) {
        await writer.run();
        this.surface.signal.throwIfAborted();
        if (posting.clean && !writer.view.isOpen()) await this.#archive(posting);
      }
    } finally {
      this.#writers.delete(panel.id);
    }
    await this.surface.save();
  }

  async #archive(posting: Posting): Promise<void> {
    const { panel } = posting;
    for (let attempt = 0; ; attempt++) {
      const stored = await this.host.archive.put(posting).then(
        () => true,
        () => false,
      );
      if (stored) break;
      await this.surface.api.pause(attempt, this.surface.signal);
    }
    if (posting.clean) delete this.host.postings[panel.id];
  }
}
