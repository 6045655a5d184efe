import { createHash } from 'node:crypto';
import type { AuditRecord } from '../access/audit.js';
import { sessionName } from '../google/names.js';
import { SESSION_LIFE_MS } from '../timing.js';
import { newPanelId, type AppLabel, type NoticePanel } from '../view/panel.js';
import { Lane } from './lane.js';
import { publish } from './presence.js';
import type { ThreadRecord } from './record.js';
import type { Turn } from './turns/turn.js';

export const SESSION_PREFIX = 'slack-';

/** A Slack thread while this process works on it. */
export class Thread extends Lane<ThreadRecord> {
  /** The turn that runs now. */
  turn?: Turn;
  /** Ends the waiting for an operation, by its panel. */
  readonly watching = new Map<string, AbortController>();
  /** The latest change of a waiting mark. */
  marking = Promise.resolve();
  #counted = 0;

  get root(): string {
    return this.place.root ?? '';
  }

  get link(): NonNullable<ThreadRecord['link']> {
    if (!this.record.link) throw new Error('the thread has no session yet');
    return this.record.link;
  }

  get app(): AppLabel {
    return { name: this.link.app, label: this.services.appNames.of(this.link.app) };
  }

  /** Every replica arrives at the same name, and a new generation never revives a forgotten session. */
  freshSession(app: string): string {
    const hash = createHash('sha256').update(this.lease.lane).digest('hex').slice(0, 20);
    return sessionName(app, `${SESSION_PREFIX}${hash}-${this.record.generation}`);
  }

  newPanelId(): string {
    return newPanelId(this.root);
  }

  notice(text: string, link?: NoticePanel['link']): void {
    this.display.show({ type: 'notice', id: this.newPanelId(), text, link });
  }

  audit(record: Omit<AuditRecord, 'channel' | 'thread' | 'app' | 'session'>): void {
    const { app, session } = this.record.link ?? {};
    this.services.audit({ ...record, channel: this.place.channel, thread: this.root, app, session });
  }

  /** Keeps the process-wide count of waiting requests. */
  countWaiting(waiting: number): void {
    this.services.metrics.waiting.inc(waiting - this.#counted);
    this.#counted = waiting;
  }

  protected get lifeMs(): number {
    return this.record.link ? SESSION_LIFE_MS : 0;
  }

  protected override changed(): void {
    if (this.signal.aborted) return;
    this.countWaiting(this.record.queue.length);
    publish(this);
  }
}
