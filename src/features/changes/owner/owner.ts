import type { AuditRecord } from '../../../access/audit.js';
import type { Principal } from '../../../google/accounts.js';
import type { Chore } from '../../../runtime/context.js';
import type { LaneRecord } from '../../../runtime/lane-record.js';
import { Lane, type Opening } from '../../../runtime/lane.js';
import { addressOf } from '../../../runtime/mail.js';
import { SESSION_LIFE_MS } from '../../../process/timing.js';
import { reach, type App } from '../app.js';
import { newsSchema, type News } from '../news.js';
import { STATUSES, type Status } from '../status.js';
import type { OwnerRecord } from './record.js';

/** Longer than a restore point lives, so that the owner is still there to delete the last one. */
const LIFE_MS = 2 * SESSION_LIFE_MS;

/**
 * The lane of one app. A thread sees only its own turns, but changes, restores and versions belong to the app, so this
 * lane keeps the ledger, carries out Undo and Roll back, and deletes old restore points.
 */
export class Owner extends Lane<OwnerRecord & LaneRecord> {
  readonly appName = addressOf(this.name).id;
  #ledgerWork: Promise<unknown> = Promise.resolve();
  #publishing: Promise<unknown> = Promise.resolve();

  constructor(
    opening: Opening<OwnerRecord & LaneRecord>,
    private readonly duties: (owner: Owner) => Chore[],
  ) {
    super(opening, { channel: '' });
  }

  protected get lifeMs(): number {
    return LIFE_MS;
  }

  appInUse(): Promise<{ app: string; of: 'thread' }> {
    return Promise.resolve({ app: this.appName, of: 'thread' });
  }

  app(principal: Principal): App {
    return reach(this, this.appName, principal);
  }

  override chores(): Chore[] {
    const { outbox, published } = this.record;
    return [
      ...this.duties(this),
      ...(outbox.length > 0 ? [{ key: 'outbox', run: () => this.#sendOutbox() }] : []),
      ...(published === JSON.stringify(this.#status) ? [] : [{ key: 'status', run: () => this.publishStatus() }]),
    ];
  }

  /** Work on the ledger waits between its steps, so only one piece runs at a time. */
  withLedger<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#ledgerWork.then(work);
    this.#ledgerWork = result.catch(() => undefined);
    return result;
  }

  /** Has a thread told, once what led to it is stored. */
  tell(lane: string, news: News): void {
    this.record.outbox.push({ id: crypto.randomUUID(), lane, news });
  }

  /** Has an audit record written, once what it says is stored. */
  attest(audit: AuditRecord): void {
    this.record.outbox.push({ audit: { ...audit, app: this.appName } });
  }

  /** Resolves once every turn that begins will see the status as it is now. */
  publishStatus(): Promise<void> {
    const publishing = this.#publishing.then(async () => {
      const status = this.#status;
      if (this.record.published === JSON.stringify(status)) return;
      // Cleared first, so that a crash between the two writes has the status written again.
      this.record.published = undefined;
      await this.save();
      await this.persist(() => STATUSES.set(this.lease.records, this.appName, status, LIFE_MS));
      this.record.published = JSON.stringify(status);
    });
    this.#publishing = publishing.catch(() => undefined);
    return publishing;
  }

  get #status(): Status {
    const { undo, closedBy, undos, ledger, versions } = this.record;
    const cursor = ledger.from === undefined ? undefined : ledger.cursor;
    const ended = undo && undo.step.stage !== 'waiting' ? undos - 1 : undos;
    return { closedBy: undo?.cause.by.name ?? closedBy, undos: ended, cursor, versions: versions.count };
  }

  async #sendOutbox(): Promise<void> {
    const { record, services } = this;
    const letters = [...record.outbox];
    await this.save();
    for (const letter of letters) {
      if ('audit' in letter) this.audit(letter.audit);
      else await this.persist(() => services.mail.send(newsSchema, letter.lane, letter.id, letter.news));
    }
    record.outbox.splice(0, letters.length);
    if (record.outbox.length === 0 && record.reports.every((report) => report.listed)) record.closedBy = undefined;
  }
}

/** When something is due. A time that is further off than it could have been set means that the clock went back. */
export function dueBy(dueAt: number, longestMs: number): number {
  return dueAt - Date.now() > longestMs ? 0 : dueAt;
}
