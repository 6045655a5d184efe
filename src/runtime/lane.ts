import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import type { AuditRecord } from '../access/audit.js';
import type { Actor } from '../access/policy.js';
import type { GoogleClients, Principal, Urgency } from '../google/accounts.js';
import type { Log } from '../process/log.js';
import { DAY_MS } from '../process/timing.js';
import { backoffMs, sleep } from '../process/wait.js';
import type { Audience } from '../slack/audience.js';
import type { Message } from '../slack/message.js';
import type { Place } from '../slack/place.js';
import { explainRefusal } from '../slack/refusals.js';
import type { Panel } from '../slack/writers/view.js';
import type { Lease } from '../store/store.js';
import type { AppLabel } from '../ui/app-label.js';
import { Arrivals } from './arrivals.js';
import { awaitedChores } from './awaited.js';
import type { AppInUse, Chore, Copies, Envelope, LaneContext } from './context.js';
import { answerEntry, answersLane } from './deferred-answers.js';
import { plainName } from './damage.js';
import { LanePanels } from './lane-panels.js';
import type { LaneRecord, LaneStorage } from './lane-record.js';
import { LaneTasks } from './lane-tasks.js';
import { addressOf } from './mail.js';
import { addLetter, outboxChores } from './outbox.js';
import type { Notice, PanelKind } from './panels.js';
import { park } from './parking.js';
import type { Services } from './services.js';
import type { Part, Spec } from './spec.js';
import type { Kinds } from './stored.js';
import { sendTidings } from './tidings.js';

/** What the runtime hands to a kind of lane, to make a lane from. */
export interface Opening<R> {
  services: Services;
  lease: Lease;
  record: R;
  storage: LaneStorage<R>;
  panelKinds: Kinds<PanelKind<never>>;
  place: Place;
  habits: Habits<never>;
}

/**
 * What a lane has lost: its record, which is now an empty one, an entry, something that it has published, or the whole
 * store while it was at work.
 */
export type Loss = 'record' | 'entry' | 'published' | 'store';

/** What each kind of lane declares about its lanes. */
export interface Habits<L> {
  /** How long the record is kept; 0 while there is nothing worth keeping. */
  lifeMs(lane: L): number;
  /** Without it, the lane's id is the name of its app. */
  appInUse?(lane: L): Promise<AppInUse>;
  /** The work that the record calls for. */
  chores?(lane: L): Chore[];
  /** Whether it may yet change this finished panel, for the life of a session. */
  keeps?(lane: L, panelId: string): boolean;
  /** Goes on safely from damage, and tells whom it concerns. A lane without this has nothing to make up for. */
  recover?(lane: L, loss: Loss): void | Promise<void>;
}

/**
 * One process's hold on a lane: the lane's record, which nobody else writes, and the tasks that work on it. A lane is
 * anything that has an inbox and does one thing after another: a thread, or a single command.
 */
export class Lane<R extends LaneRecord = LaneRecord> implements LaneContext {
  /** The last part of its name, such as an app or a thread's `ts`. */
  readonly id: string;
  readonly place: Place;
  readonly services: Services;
  readonly lease: Lease;
  readonly record: R;
  readonly signal: AbortSignal;
  readonly log: Log;
  readonly tasks = new LaneTasks(this);
  readonly arrivals = new Arrivals();
  readonly panels: LanePanels;
  /** The latest person whom the router has heard, since this process took the lane. */
  lastAct?: Audience;
  readonly #storage: LaneStorage<R>;
  readonly #habits: Habits<Lane<R>>;
  readonly #parts = new Map<Spec, object>();
  #saving: Promise<unknown> = Promise.resolve();
  #nextSave?: Promise<void>;

  constructor(opening: Opening<R>) {
    this.id = addressOf(opening.lease.lane).id;
    this.place = opening.place;
    this.#habits = opening.habits as Habits<Lane<R>>;
    this.services = opening.services;
    this.lease = opening.lease;
    this.record = opening.record;
    this.#storage = opening.storage;
    this.signal = opening.lease.signal;
    this.log = opening.services.log.child({ lane: this.name });
    this.panels = new LanePanels(this, opening.storage.archive, opening.panelKinds);
  }

  /** Once something has awaited a sign-in here, the record is kept, or its end would not be stored. */
  get #lifeMs(): number {
    return Math.max(this.#habits.lifeMs(this), this.record.awaited ? this.services.timing.signInWaitMs + DAY_MS : 0);
  }

  appInUse(): Promise<AppInUse> {
    return this.#habits.appInUse?.(this) ?? Promise.resolve({ app: this.id, of: 'channel' });
  }

  chores(): Chore[] {
    return [...(this.#habits.chores?.(this) ?? []), ...awaitedChores(this), ...outboxChores(this)];
  }

  keeps(panelId: string): boolean {
    return this.#habits.keeps?.(this, panelId) ?? false;
  }

  async recover(loss: Loss): Promise<void> {
    await this.#habits.recover?.(this, loss);
    if (loss !== 'record') return;
    this.record.owesRecovery = undefined;
    if (this.#lifeMs > 0) await this.save();
    else await this.persist(() => this.#storage.records.delete(this.lease.records, this.name));
  }

  /** For a lane whose id is an app: has that app's editors told. `news` is given the app's name. */
  async tellEditors(news: (app: string) => string): Promise<void> {
    const { services, id } = this;
    await this.persist(() => sendTidings(services.mail, news(plainName(services, id)), { apps: [id] }));
  }

  /** For whatever must outlast a crash. On a lane that stores nothing, it would be lost or done twice. */
  ensureStored(what: string): void {
    if (this.#lifeMs === 0) throw new Error(`${what} needs a stored record, and ${this.name} has none`);
  }

  /** The person, if the work that runs here is theirs. They need no look-up to stop it. */
  ownerNamed(_user: string): Actor | undefined {
    return undefined;
  }

  /** A process that lost the lane may have called Slack since. */
  doubtSlack(): void {}

  /** Slack takes a panel's content in no form. A notice, which is as plain as can be, says so in its place. */
  unshowable(panel: Panel, code: string): void {
    if (panel.type !== 'notice') this.notice(`⚠️ Slack would not show a message here. ${explainRefusal(code)}`);
  }

  /** This process has let go of the lane. */
  released(): void {}

  get copies(): Copies {
    return this.panels.copies;
  }

  get name(): string {
    return this.lease.lane;
  }

  part<S extends Spec>(spec: S): Part<S> {
    if (!this.#parts.has(spec)) this.#parts.set(spec, this.newPart(spec));
    return this.#parts.get(spec) as Part<S>;
  }

  /** Made once for each feature: every look at the chores asks for all of them. */
  protected newPart(spec: Spec): object {
    const state = spec.state && (this.record.parts[spec.name] ??= spec.state.parse({}));
    const services = Object.fromEntries(spec.uses.map((name) => [name, this.services[name]]));
    return { state, services, ...this.panels.forFeatures };
  }

  /** The record of another lane of this kind, to read. */
  recordOf(lane: string): Promise<R | undefined> {
    return this.persist(() => this.#storage.records.get(this.services.store.records, lane));
  }

  google(principal: Principal, urgency?: Urgency): GoogleClients {
    return this.services.google.as(principal, urgency);
  }

  labelOf(app: string, principal: Principal): AppLabel {
    const { shortName, production } = this.services.policy.app(app);
    return {
      name: app,
      label: shortName ?? this.google(principal).appNames.of(app),
      ...(production && { production }),
    };
  }

  newPanelId(): string {
    return this.panels.newId();
  }

  notice(text: string, link?: Notice['link'], times?: number[]): void {
    const notice: Notice = { type: 'notice', id: this.newPanelId(), text, link, times };
    this.panels.display.show(notice);
  }

  /** Whether its thread is known to have a reply. */
  get hasReplies(): boolean {
    return Object.values(this.record.postings).some(({ slots }) => slots.some(({ ts }) => ts));
  }

  audienceOf({ by, channel, at }: { by: Pick<Actor, 'id'>; channel: string; at?: number }): Audience {
    const root = channel === this.place.channel ? this.place.root : undefined;
    return { user: by.id, channel, actedAt: at, root, isInThread: !!root && this.hasReplies };
  }

  lastActedAt(user: string): number | undefined {
    return this.lastAct?.user === user ? this.lastAct.actedAt : undefined;
  }

  whisperSoon(audience: Audience, message: Message): void {
    this.post(answerEntry, answersLane(this.services.mail, audience.user), { kind: 'answer', audience, message });
  }

  whisper(audience: Audience, message: Message): Promise<void> {
    return this.services.chat.whisper(audience, message, this.signal);
  }

  audit(record: AuditRecord): void {
    this.services.audit({ channel: this.place.channel || undefined, ...record });
  }

  /** Has an audit record written, once what it says is stored. */
  attest(audit: AuditRecord): void {
    this.ensureStored('an attested record');
    addLetter(this, { audit });
  }

  post<Entry>(schema: z.ZodType<Entry>, lane: string, entry: NoInfer<Entry>, envelope: Envelope = {}): void {
    this.ensureStored('a letter');
    addLetter(this, {
      id: crypto.randomUUID(),
      ...envelope,
      lane,
      entry: schema.parse(entry) as Record<string, unknown>,
    });
    this.tasks.stirred.ring();
  }

  spawn(name: string, task: () => Promise<void>): void {
    this.tasks.spawn(name, task);
  }

  save(): Promise<void> {
    this.tasks.stirred.ring();
    return this.saveProgress();
  }

  /** For a change that calls for no chore, such as more text in a reply. It spares a look at all of them. */
  saveProgress(): Promise<void> {
    this.#nextSave ??= this.#saving.then(async () => {
      await setImmediate();
      this.#nextSave = undefined;
      const lifeMs = this.#lifeMs;
      if (lifeMs > 0)
        await this.persist(() => this.#storage.records.set(this.lease.records, this.name, this.record, lifeMs));
    });
    this.#saving = this.#nextSave.catch(() => undefined);
    return this.#nextSave;
  }

  async persist<T>(call: () => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await call();
      } catch (error) {
        this.signal.throwIfAborted();
        this.log.warn({ err: error }, 'the store failed; trying again');
        await this.pause(attempt);
      }
    }
  }

  /** Has the lane woken when this person signs in. Resolves to false if they already have. */
  park(user: string): Promise<boolean> {
    return this.persist(() => park(this.services, this.name, user, this.isSeenBy(user) ? this.place : undefined));
  }

  /** Whether the person has asked in this lane's own place, so that a DM may link to it. */
  protected isSeenBy(_user: string): boolean {
    return false;
  }

  pause(attempt: number, signal = this.signal): Promise<void> {
    const { retryMs } = this.services.timing;
    return sleep(backoffMs(attempt, retryMs, retryMs * 20), signal);
  }
}
