import type { AuditRecord } from '../../access/audit.js';
import type { Principal, Urgency } from '../../google/accounts.js';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import { Serial } from '../../process/wait.js';
import type { LaneRecord } from '../../runtime/lane-record.js';
import { Lane } from '../../runtime/lane.js';
import { reach, type App } from '../app.js';
import { receiptNews, type ReceiptNews } from '../news.js';
import { STATUSES, type Status } from '../status.js';
import { isRestore, type OwnerRecord } from './record.js';

/** Longer than a restore point lives, so that the owner is still there to delete the last one. */
export const OWNER_LIFE_MS = 2 * SESSION_LIFE_MS;

/**
 * The lane of one app, whose name is its id. A thread sees only its own turns, but changes, restores and versions belong
 * to the app, so this lane keeps the ledger, carries out confirmed writes, and deletes old restore points.
 */
export class Owner extends Lane<OwnerRecord & LaneRecord> {
  /** The reading of gaps that nobody waits for. */
  readonly backlogWork = new Serial();
  readonly #ledgerWork = new Serial();
  readonly #publishing = new Serial();

  app(principal: Principal, urgency?: Urgency): App {
    return reach(this, this.id, principal, urgency);
  }

  /** Work on the ledger waits between its steps, so only one piece runs at a time. */
  withLedger<T>(work: () => Promise<T>): Promise<T> {
    return this.#ledgerWork.run(work);
  }

  /** Has a thread told, once what led to it is stored. */
  tell(lane: string, news: ReceiptNews): void {
    this.post(receiptNews, lane, news);
  }

  override attest(audit: AuditRecord): void {
    super.attest({ ...audit, app: this.id });
  }

  get isPublished(): boolean {
    return this.record.published === JSON.stringify(this.#status);
  }

  /** Resolves once every turn that begins will see the status as it is now. */
  publishStatus(): Promise<void> {
    return this.#publishing.run(async () => {
      if (this.isPublished) return;
      const status = this.#status;
      // Cleared first, so that a crash between the two writes has the status written again.
      this.record.published = undefined;
      await this.save();
      await this.persist(() => STATUSES.set(this.lease.records, this.id, status, OWNER_LIFE_MS));
      this.record.published = JSON.stringify(status);
    });
  }

  get #status(): Status {
    const { jobs, closedBy, undos, ledger } = this.record;
    const restore = jobs.find(isRestore);
    const cursor = ledger.from === undefined ? undefined : ledger.cursor;
    const isCounted = ledger.writes.some(({ id }) => id === restore?.id);
    return {
      closedBy: restore?.cause.by.name ?? closedBy,
      undos: undos - Number(isCounted),
      cursor,
    };
  }
}
