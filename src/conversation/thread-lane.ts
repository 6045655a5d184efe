import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { AuditRecord } from '../access/audit.js';
import type { Actor } from '../access/policy.js';
import { sessionName } from '../google/names.js';
import { Refused, type Action, type Cause, type Visitor } from '../runtime/action.js';
import type { Chore } from '../runtime/context.js';
import { commonEntry } from '../runtime/entries.js';
import { Lane, type Opening } from '../runtime/lane.js';
import type { ButtonRef, Use } from '../runtime/panels.js';
import { defineSpec, type Spec } from '../runtime/spec.js';
import { noteInterrupted } from '../runtime/store-life.js';
import type { Kinds } from '../runtime/stored.js';
import { say } from '../ui/answers.js';
import { oneLine, plural } from '../ui/blocks.js';
import type { Backlog } from './backlog.js';
import type { Command, Word } from './command.js';
import type { ConfirmedWrite } from './confirmed/write.js';
import type { Help } from './help.js';
import type { Hooks, Listener, Ongoing, Steps } from './hooks.js';
import { KeptPanels } from './kept-panels.js';
import { hintSchema } from './near-miss.js';
import { isStoppable, type Stop } from './reply/machine.js';
import { hasUnanswered, isLive, replySchema, type Reply } from './reply/panel.js';
import { activityOf } from './reply/view.js';
import type { RequestKind } from './request-kind.js';
import { comesFrom, ownBody, textBodyOf, type Body, type Request, type TakenFrom } from './request.js';
import { memorySchema, type ThreadRecord } from './thread-record.js';
import type { Link, Thread, ThreadPart } from './thread.js';
import type { Turn } from './turn.js';
import { WaitingRequests } from './waiting-requests.js';

export const SESSION_PREFIX = 'slack-';
const ASKERS_KEPT = 20;
const MOST_NOTES = 5;

export const CONVERSATION = defineSpec({
  name: 'conversation',
  uses: [],
  panel: z.discriminatedUnion('type', [replySchema, hintSchema]),
  request: ownBody,
});

/** What is plugged into every thread. */
export interface Registry {
  hooks: Hooks[];
  steps: Steps[];
  requests: Kinds<RequestKind<Body, ThreadLane>>;
  words: Word<ThreadLane>[];
  commands: Command[];
  writes: ConfirmedWrite[];
  help: Help;
  backlog: Backlog;
  stopping(thread: ThreadLane, visitor: Visitor, scope: { panelId: string }): Action;
}

/** A thread while this process works on it. Features see it as a `Thread`. */
export abstract class ThreadLane extends Lane<ThreadRecord> implements Thread {
  readonly root = this.id;
  abstract readonly registry: Registry;
  /** The conversation's own part: replies, and the requests that people type. */
  readonly own: ThreadPart<typeof CONVERSATION>;
  turn: (Turn & { reply: Reply; seconds: number; stop(stop: Omit<Stop, 'cancel'>): void }) | undefined;
  readonly kept = new KeptPanels(this.record, this.panels);
  readonly #waiting: WaitingRequests = new WaitingRequests(this);

  constructor(opening: Opening<ThreadRecord>) {
    super(opening);
    this.own = this.part(CONVERSATION);
    if (this.record.published.status === 'processing' || this.record.current) this.doubtSlack();
  }

  get link(): Link {
    if (!this.record.link) throw new Error('the thread has no session yet');
    return this.record.link;
  }

  get title(): string | undefined {
    return this.record.memory.title;
  }

  get requestor(): string | undefined {
    return this.record.memory.requestor;
  }

  get isBusy(): boolean {
    return !!this.record.current;
  }

  get queue(): readonly Request[] {
    return this.record.queue;
  }

  get aside(): readonly Request[] {
    return this.record.aside;
  }

  get isUsed(): boolean {
    return this.record.memory.used;
  }

  get isShutOut(): boolean {
    return this.panels.display.isShutOut;
  }

  get ongoing(): Ongoing[] {
    return this.record.link ? this.registry.hooks.flatMap((hooks) => hooks.ongoing?.(this) ?? []) : [];
  }

  get listener(): Listener | undefined {
    return this.record.link && this.registry.hooks.flatMap((hooks) => hooks.listener?.(this) ?? [])[0];
  }

  override part<S extends Spec>(spec: S): ThreadPart<S> {
    return super.part(spec) as ThreadPart<S>;
  }

  protected override newPart(spec: Spec): object {
    return {
      ...super.newPart(spec),
      enqueue: (body: Body, cause: Cause) => this.enqueue(body, cause),
      own: ({ body }: Request) => (this.registry.requests.get(body.kind)?.schema === spec.request ? body : undefined),
    };
  }

  override chores(): Chore[] {
    this.#waiting.count();
    return super.chores();
  }

  override ownerNamed(user: string): Actor | undefined {
    const { turn } = this;
    return turn && isStoppable(turn.status) && turn.asker.id === user ? turn.asker : undefined;
  }

  override get hasReplies(): boolean {
    const { talk, memory, kept } = this.record;
    const isSpokenIn = [...talk.addressed, talk.chatterTs].some((ts) => ts > this.root);
    return isSpokenIn || memory.seen > 0 || kept.length > 0 || super.hasReplies;
  }

  protected override isSeenBy(user: string): boolean {
    return this.record.askers.includes(user);
  }

  override doubtSlack(): void {
    this.record.published.doubt = true;
  }

  override released(): void {
    this.#waiting.count(false);
    if (this.signal.aborted && (this.isBusy || this.queue.length > 0)) noteInterrupted(this.services.store, this.name);
  }

  override audit(record: AuditRecord): void {
    super.audit({ thread: this.root, app: this.record.link?.app, session: this.record.link?.session, ...record });
  }

  kindOf({ kind: name }: Body): RequestKind<Body, ThreadLane> {
    const kind = this.registry.requests.get(name);
    if (!kind) throw new Error(`no feature handles requests of the kind ${name}`);
    return kind;
  }

  typedAt({ body }: Pick<Request, 'body'>): string | undefined {
    return this.kindOf(body).typed?.ts(body);
  }

  askerOf({ body, by, author = by }: Request): Actor {
    const kind = this.kindOf(body);
    return (kind.runs === 'turn' && kind.asker?.(body)) || { id: author.id, name: author.name };
  }

  /** Every replica arrives at the same name, and a new generation never revives a forgotten session. */
  freshSession(app: string): string {
    const hash = createHash('sha256').update(this.name).digest('hex').slice(0, 20);
    return sessionName(app, `${SESSION_PREFIX}${hash}-${this.record.generation}`);
  }

  describe({ body, by, author = by }: Request): string {
    return this.kindOf(body).describe(this, body, author);
  }

  ensureRoom(user = ''): void {
    this.#waiting.ensureRoom(user);
  }

  stepAside(request: Request): string {
    return this.#waiting.stepAside(request);
  }

  bringBack(request: Request, cause?: Cause): void {
    if (this.#waiting.leaveAside(request)) this.#insert({ ...request, ...cause });
  }

  enqueue(body: Body, cause: Cause, takenFrom?: TakenFrom): void {
    this.#insert({ ...cause, at: cause.at || Date.now(), body, marked: undefined, id: undefined, takenFrom });
  }

  #insert(request: Request): void {
    const { record } = this;
    record.lastAskedAt = Date.now();
    // Whoever decides from a copy may not be able to see this thread, so their lists must not name it.
    if (request.channel === this.place.channel && !record.askers.includes(request.by.id))
      record.askers = [...record.askers, request.by.id].slice(-ASKERS_KEPT);
    this.#waiting.insert(request);
    this.#showWaiting();
    this.tasks.stirred.ring();
  }

  withdraw(isWithdrawn: (request: Request) => boolean): Request[] {
    const gone = this.#waiting.withdraw(isWithdrawn);
    this.#showWaiting();
    return gone;
  }

  get isOpened(): boolean {
    return !!this.record.link;
  }

  open(starter: string, app: string, title: string, how?: 'forTalk'): void {
    if (how && !this.record.link) this.record.talk.crowded = true;
    if (how) this.record.lastAskedAt ??= Date.now();
    this.record.link ??= { starter, app, session: this.freshSession(app) };
    this.record.memory.title ??= oneLine(title, 80) || undefined;
  }

  ensureUnpressed(button: ButtonRef, user: string): void {
    // A press that waits for its own person, as for their sign-in, keeps nobody else from the button.
    const own = this.aside.filter(({ by }) => by.id === user);
    const earlier = [...this.#waiting.onTheirWay, ...own].find((request) => comesFrom(request, button));
    if (earlier) throw new Refused(say(`${earlier.by.name} has already pressed this, and it counts once.`));
  }

  ask(text: string, cause: Cause, button: ButtonRef, may?: 'edit'): void {
    this.ensureUnpressed(button, cause.by.id);
    this.ensureRoom(cause.by.id);
    this.own.enqueue({ kind: 'text', text, button, may }, cause);
  }

  isAsking(panelId: string): boolean {
    return this.#waiting.onTheirWay.some((request) => textBodyOf(request)?.button?.panelId === panelId);
  }

  async lend(replyId: string, lent: Reply['lent']): Promise<void> {
    const reply = await this.own.find('reply', replyId);
    if (reply) this.own.update(reply, { lent });
  }

  async use(button: ButtonRef, use: Omit<Use, 'verb' | 'index'>): Promise<void> {
    if (button.lane) this.post(commonEntry, button.lane, { kind: 'used', button, ...use }, { id: use.resultId });
    else await this.panels.use(button, use);
  }

  dropped({ body, by }: Request): void {
    this.kindOf(body).dropped?.(this, body);
    this.audit({ kind: 'request', user: by.id, outcome: 'dropped' });
  }

  join(cause: Cause): void {
    this.own.enqueue({ kind: 'join' }, cause);
  }

  stopping(visitor: Visitor, panelId: string): Action {
    return this.registry.stopping(this, visitor, { panelId });
  }

  tellArc(note: string, how?: 'beside'): void {
    const { memory } = this.record;
    memory.notes = [...new Set([...(how ? memory.notes : []), note])].slice(-MOST_NOTES);
  }

  posted(): Promise<void> {
    return this.panels.display.posted();
  }

  statusLines(): string[] {
    const { turn, queue } = this;
    return [
      turn &&
        isLive(turn.reply) &&
        `Running for ${turn.seconds} s, asked by ${turn.asker.name}: ${activityOf(turn.reply)}.`,
      turn?.status.state === 'stopping' && 'Waiting for a stopped turn to end.',
      queue.length > 0 && `${plural(queue.length, 'request')} waiting.`,
      ...this.ongoing.map(({ status }) => status),
    ].filter((line) => typeof line === 'string');
  }

  adopt(link: Link, known: { title?: string; seen: number }): void {
    const { record } = this;
    record.link = link;
    record.memory = { ...record.memory, ...known, used: true };
    record.talk.heardTs = this.root;
    record.lastAskedAt = Date.now();
  }

  forget(): void {
    const { record, link } = this;
    for (const hooks of this.registry.hooks) hooks.forgotten?.(this);
    this.retireOffers();
    for (const reply of this.own.panels('reply').filter(hasUnanswered))
      this.own.update(reply, { retry: undefined, setAside: [] });
    record.forgottenAt = Date.now();
    record.kept = [];
    record.generation++;
    link.session = this.freshSession(link.app);
    record.memory = memorySchema.parse({ requestor: this.requestor });
    // The new session is not handed the old discussion as background.
    record.talk.heardTs = (Date.now() / 1000).toFixed(6);
    record.lastAskedAt = record.queue.length > 0 ? Date.now() : undefined;
  }

  /** A new turn makes earlier suggestions out of date. Retry stays, because its request is still unanswered. */
  retireOffers(exceptId?: string): void {
    for (const reply of this.own.panels('reply')) {
      if (reply.id !== exceptId && (reply.suggestions.length > 0 || reply.dismissable))
        this.own.update(reply, { suggestions: [], dismissable: false }, 'tidy');
    }
  }

  #showWaiting(): void {
    for (const reply of this.own.panels('reply').filter(isLive)) this.own.update(reply, { waiting: this.queue.length });
  }
}
