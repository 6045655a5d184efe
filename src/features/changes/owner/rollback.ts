import { sharesOf } from '../../../google/deployments.js';
import { GoogleError, hasStatus } from '../../../google/error.js';
import { lastSegment } from '../../../google/names.js';
import { Refused } from '../../../runtime/action.js';
import { ensureNotFrozen } from '../../../runtime/freezes.js';
import { checkAgain } from '../../../runtime/router.js';
import { commitToSending } from '../../../runtime/send-once.js';
import { referenceOf } from '../../../slack/writers/view.js';
import { failureOf } from '../../../ui/failure.js';
import { Frozen } from '../../../ui/freeze.js';
import type { App } from '../app.js';
import { resourceName } from '../ledger/change.js';
import { withReversal } from '../ledger/reversal.js';
import { checkRollback } from '../rollback/check.js';
import type { RollbackOutcome } from '../rollback/panel.js';
import { noteIdentity } from './look.js';
import type { Owner } from './owner.js';
import type { RollbackJob } from './record.js';

const CHECK_TRIES = 3;

function end(owner: Owner, job: RollbackJob, outcome: RollbackOutcome): void {
  const { record } = owner;
  const { id, cause, where, move } = job;
  record.rollbacks = record.rollbacks.filter((each) => each !== job);
  owner.tell(where.lane, { kind: 'rollback-ended', id, outcome });
  const about = { user: cause.by.id, channel: where.channel, thread: where.root, session: where.session };
  const resources = [move.path, `versions/${move.from}`].map((path) => resourceName(owner.appName, path));
  owner.attest({ kind: 'rollback', ...about, reference: referenceOf(id), outcome: outcome.kind, resources });
  const sent = record.ledger.reversals.find((each) => each.id === id);
  if (!sent) return;
  sent.endedAt = Date.now();
  record.look.dueAt = Date.now();
  record.look.reviewAt = Date.now() + owner.services.timing.lateLookMs;
}

async function send(owner: Owner, app: App, job: RollbackJob): Promise<void> {
  const { ledger } = owner.record;
  const { id, cause, where, move } = job;
  try {
    await checkAgain(owner, cause, 'decide');
    await ensureNotFrozen(owner, app.name, cause.by.id, 'change');
    noteIdentity(owner, await app.google.people.emailOf(app.principal));
    const deployment = await checkRollback(app, ledger, move);
    if (typeof deployment === 'string') return end(owner, job, { kind: deployment });
    await app.studio.moveDeployment(
      app.name,
      lastSegment(move.path),
      { versionId: move.from, etag: deployment.etag },
      owner.signal,
      () => {
        const sent = { id, by: cause.by, where, mark: Math.max(ledger.cursor, move.sequence), sentAt: Date.now() };
        ledger.reversals = withReversal(ledger.reversals, {
          ...sent,
          kind: 'rollback',
          path: move.path,
          to: move.from,
        });
        job.stage = 'sent';
        return commitToSending(owner);
      },
    );
    job.stage = 'accepted';
  } catch (error) {
    owner.signal.throwIfAborted();
    if (error instanceof Refused) return end(owner, job, { kind: 'not_allowed' });
    if (!(error instanceof Frozen)) owner.log.error({ err: error, app: app.name }, 'a roll back failed');
    if (job.stage === 'sent' && !(error instanceof GoogleError && error.outcome !== 'unknown')) return undefined;
    ledger.reversals = ledger.reversals.filter((each) => each.id !== id);
    end(owner, job, hasStatus(error, 'ABORTED') ? { kind: 'moved' } : { kind: 'failed', failure: failureOf(error) });
  }
  return undefined;
}

/** Whatever Google answered, only a fresh read says what the deployment serves. */
async function check(owner: Owner, { studio, name, timing }: App, job: RollbackJob): Promise<void> {
  const found = await studio.deployment(name, lastSegment(job.move.path), owner.signal).catch((error: unknown) => {
    owner.signal.throwIfAborted();
    owner.log.warn({ err: error }, 'a deployment could not be read after a roll back');
  });
  if (found && lastSegment(found.appVersion) === job.move.from && sharesOf(found).length === 0)
    return end(owner, job, { kind: 'rolled_back' });
  job.dueAt = Date.now() + timing.retryMs * 2 ** ++job.tries;
  if (job.tries < CHECK_TRIES) return undefined;
  return end(owner, job, { kind: job.stage === 'sent' ? 'in_doubt' : found ? 'no_effect' : 'unchecked' });
}

export function advanceRollback(owner: Owner, job: RollbackJob): Promise<void> {
  return (job.stage === 'waiting' ? send : check)(owner, owner.app(job.cause.principal), job);
}
