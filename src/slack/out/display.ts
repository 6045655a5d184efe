import type Keyv from 'keyv';
import { HOUR_MS, SESSION_LIFE_MS } from '../../timing.js';
import { hasLastingButton, isOpen, type Panel } from '../../view/panel.js';
import { Bell } from '../../wait.js';
import type { Priority } from './budget.js';
import { PanelWriter } from './panel-writer.js';
import type { Posting, Surface } from './posting.js';

export interface DisplayHost {
  /** Part of the thread's record, so that a change and what it shows are stored in one write. */
  postings: Record<string, Posting>;
  archive: Keyv;
  spawn(name: string, task: () => Promise<void>): void;
  unreachable(code: string): void;
}

/** Everything that the bot shows in one thread. Callers change a panel and say `show`; nothing here makes them wait. */
export class Display {
  readonly #writers = new Map<string, PanelWriter>();
  /** Lets a caller show a panel again that has meanwhile left the record. */
  readonly #known = new WeakMap<Panel, Posting>();
  readonly #refusals = new WeakMap<Panel, string>();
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
      posting.doubt = true;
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
    });
    const posting = this.#known.get(panel) ?? fresh();
    this.#known.set(panel, posting);
    this.host.postings[panel.id] = posting;
    const running = this.#writers.get(panel.id);
    const writer = running ?? this.#createWriter(posting);
    writer.touch(priority);
    if (!running) this.host.spawn('write', () => this.#write(writer, posting));
  }

  /** The panels that are still in the record, oldest first. */
  panels<T extends Panel['type']>(type: T): Extract<Panel, { type: T }>[] {
    const all = Object.values(this.host.postings).map((posting) => posting.panel);
    return all.filter((panel): panel is Extract<Panel, { type: T }> => panel.type === type);
  }

  /** Any panel of this thread, from the record or the archive. */
  async find(id: string): Promise<Panel | undefined> {
    const inRecord = (): Posting | undefined =>
      Object.hasOwn(this.host.postings, id) ? this.host.postings[id] : undefined;
    const stored = inRecord() ?? (await this.host.archive.get<Posting>(this.#archiveKey(id)));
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

  /** Why Slack will not show the panel, where that is known. */
  refusal(panel: Panel): string | undefined {
    return this.#refusals.get(panel) ?? (this.surface.api.tokenIsDead ? 'invalid_auth' : undefined);
  }

  /** Resolves once every finished panel has its messages, so that a file comes after them. */
  posted(): Promise<void> {
    return this.#moved.until(
      () => [...this.#writers.values()].every((writer) => !writer.owesPosts),
      this.surface.signal,
    );
  }

  #createWriter(posting: Posting): PanelWriter {
    const earlier = [...this.#writers.values()].filter((writer) => writer.owesPosts);
    const writer = new PanelWriter(this.surface, posting, {
      earlierPosts: (signal) => this.#moved.until(() => earlier.every((each) => !each.owesPosts), signal),
      moved: () => this.#moved.ring(),
      unreachable: (code, isLasting) => {
        if (isLasting) this.#refusals.set(posting.panel, code);
        this.host.unreachable(code);
      },
    });
    this.#writers.set(posting.panel.id, writer);
    return writer;
  }

  async #write(writer: PanelWriter, posting: Posting): Promise<void> {
    const { panel } = posting;
    try {
      while (!posting.clean) {
        await writer.run();
        this.surface.signal.throwIfAborted();
        if (!isOpen(panel)) await this.#archive(posting);
      }
    } finally {
      this.#writers.delete(panel.id);
    }
    await this.surface.save();
  }

  async #archive(posting: Posting): Promise<void> {
    const { panel } = posting;
    // Without a button it is kept only in case a replica that lost the thread writes over it.
    const lifeMs = hasLastingButton(panel) ? SESSION_LIFE_MS : HOUR_MS;
    for (let attempt = 0; ; attempt++) {
      const stored = await this.host.archive.set(this.#archiveKey(panel.id), posting, lifeMs).catch(() => false);
      if (stored) break;
      await this.surface.api.pause(attempt, this.surface.signal);
    }
    if (posting.clean) delete this.host.postings[panel.id];
  }

  #archiveKey(id: string): string {
    return `panel:${this.surface.place.channel}:${id}`;
  }
}
