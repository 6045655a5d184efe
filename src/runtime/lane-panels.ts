import { HOUR_MS, SESSION_LIFE_MS } from '../process/timing.js';
import type { Priority } from '../slack/budget.js';
import type { Message } from '../slack/message.js';
import type { Display, DisplayHost } from '../slack/writers/display.js';
import type { Panel } from '../slack/writers/view.js';
import type { Lease } from '../store/store.js';
import type { Origin } from './action.js';
import { valueFor } from './button-value.js';
import type { LaneContext } from './context.js';
import { LaneCopies } from './copies.js';
import { commonEntry } from './entries.js';
import type { Archived, LaneRecord } from './lane-record.js';
import { addressOf } from './mail.js';
import { copyOf, viewOf, type ButtonRef, type PanelKind, type Use } from './panels.js';
import type { RecordKind } from './records.js';
import type { Services } from './services.js';
import type { Kinds } from './stored.js';

const PRIVATE_LIFE_MS = 24 * HOUR_MS;

type Recipient = Pick<Origin, 'user' | 'channel'>;

interface Host extends LaneContext {
  services: Services;
  lease: Lease;
  record: LaneRecord;
  saveProgress(): Promise<void>;
  unshowable(panel: Panel, code: string): void;
  keeps(panelId: string): boolean;
}

function predates({ createdAt, keptAt = createdAt }: Archived, at: number): boolean {
  return keptAt < at;
}

/** A lane's panels: it gives the writers their views, keeps finished ones, and finds the one that a click is about. */
export class LanePanels {
  readonly display: Display;
  readonly copies: LaneCopies;

  /** The members that every feature's `Part` has. There they are typed by the feature's own panels. */
  readonly forFeatures = {
    show: (panel: Panel, priority?: Priority): void => this.#show(panel, priority),
    update: (panel: Panel, changes: object, priority?: Priority): void =>
      this.#show(Object.assign(panel, changes), priority),
    panels: (type: string): Panel[] => this.display.panels().filter((panel) => panel.type === type),
    find: async (type: string, id: string): Promise<Panel | undefined> => {
      const panel = await this.find(id);
      return panel?.type === type ? panel : undefined;
    },
    privately: (panel: Panel, reader: Recipient): Promise<Message> => this.#privately(panel, reader),
  };

  constructor(
    private readonly lane: Host,
    private readonly archive: RecordKind<Archived>,
    private readonly kinds: Kinds<PanelKind<never>>,
  ) {
    const { services, lease, place } = lane;
    const host: DisplayHost = {
      postings: lane.record.postings,
      archive: {
        get: async (id) => {
          const posting = await this.#archived(id);
          // Slack may show a later state of a panel that came with a backup.
          const { replacedAt = 0, restoredAt = 0 } = lane.record;
          return posting && predates(posting, Math.min(replacedAt, restoredAt)) ? undefined : posting;
        },
        put: (posting) => {
          // Without a button it is kept only in case a replica that lost the lane writes over it.
          const keepsButton = this.kindOf(posting.panel).keepsButton?.(posting.panel);
          return this.#keep(posting, keepsButton || lane.keeps(posting.panel.id) ? SESSION_LIFE_MS : HOUR_MS);
        },
      },
      viewOf: (panel) => viewOf(this.kindOf(panel), panel, this.valueOf(panel)),
      askRepair: (panelId) =>
        services.mail
          .send(commonEntry, lane.name, crypto.randomUUID(), { kind: 'repair', panelId })
          .catch((error: unknown) => lane.log.debug({ err: error }, 'could not ask for a repair')),
      spawn: (name, task) => lane.spawn(name, task),
      unshowable: (panel, code) => lane.unshowable(panel, code),
    };
    this.copies = new LaneCopies(lane, lane.record.copies, services.mail, (panel) =>
      copyOf(this.kindOf(panel), panel, valueFor(lane.name, panel.id)),
    );
    this.display = services.chat.display(place, lease, host, {
      save: () => lane.save(),
      saveProgress: () => lane.saveProgress(),
    });
  }

  /** Also finds one that has left the record. */
  find(id: string): Promise<Panel | undefined> {
    return this.lane.persist(() => this.display.find(id));
  }

  /** What a button led to has been sent, so its panel may use the button up. */
  async use(button: ButtonRef, use: Omit<Use, 'verb' | 'index'>): Promise<void> {
    const panel = await this.find(button.panelId);
    if (panel) (this.kindOf(panel) as PanelKind<Host>).used?.(this.lane, panel, { ...button, ...use });
  }

  newId(): string {
    return `${addressOf(this.lane.name).id}/${crypto.randomUUID().slice(0, 8)}`;
  }

  kindOf(panel: Panel): PanelKind<never> {
    const kind = this.kinds.get(panel.type);
    if (!kind) throw new Error(`this kind of lane has no panel of the type ${panel.type}`);
    return kind;
  }

  /** What the panel's buttons and forms carry. */
  valueOf(panel: Panel, channel = this.lane.place.channel): string {
    return this.lane.place.root && channel === this.lane.place.channel ? panel.id : valueFor(this.lane.name, panel.id);
  }

  /** Whom a private panel was made for, and where. */
  async readerOf(id: string): Promise<Recipient | undefined> {
    return this.lane.record.postings[id] ? undefined : (await this.lane.persist(() => this.#archived(id)))?.reader;
  }

  /** The panel that a click names, if it is this lane's and was shown to that person in that place. */
  async pressed(id: string, { user, channel }: Recipient): Promise<Panel | undefined> {
    const { lane } = this;
    if (!id.startsWith(`${addressOf(lane.name).id}/`)) return undefined;
    const archived = lane.record.postings[id] ? undefined : await lane.persist(() => this.#archived(id));
    // What it rests on went with the lane's damaged record.
    if (archived && predates(archived, lane.record.replacedAt ?? 0)) return undefined;
    const reader = archived?.reader;
    const wasShown = reader
      ? reader.user === user && reader.channel === channel
      : [lane.place.channel, this.copies.channelOf(id)].includes(channel);
    return wasShown ? this.find(id) : undefined;
  }

  #show(panel: Panel, priority?: Priority): void {
    this.display.show(panel, priority);
    this.copies.refresh(panel);
  }

  async #privately(panel: Panel, { user, channel }: Recipient): Promise<Message> {
    const reader = { user, channel };
    const posting: Archived = {
      panel,
      reader,
      slots: [],
      leftovers: [],
      form: 'rich',
      createdAt: Date.now(),
      clean: true,
    };
    await this.lane.persist(() => this.#keep(posting, PRIVATE_LIFE_MS));
    const [message] = viewOf(this.kindOf(panel), panel, valueFor(this.lane.name, panel.id)).messages('rich');
    if (!message) throw new Error(`the panel ${panel.type} shows nothing`);
    return message;
  }

  #archived(id: string): Promise<Archived | undefined> {
    return this.archive.get(this.lane.lease.records, `${this.lane.place.channel}:${id}`);
  }

  #keep(posting: Archived, lifeMs: number): Promise<void> {
    return this.archive.set(this.lane.lease.records, `${this.lane.place.channel}:${posting.panel.id}`, posting, lifeMs);
  }
}
