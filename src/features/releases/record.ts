import type { Actor } from '../../access/policy.js';
import type { Thread } from '../../conversation/thread.js';
import { DRAFT } from '../../google/studio.js';
import { referenceOf } from '../../slack/writers/view.js';
import { noteInJournal, type JournalEntry } from '../../studio/journal/entry.js';
import { resourceName } from '../../studio/ledger/change.js';
import type { Request } from './spec.js';

// What is recorded of a request.

export function journal(thread: Thread, { plan }: Request, entry: Omit<JournalEntry, 'at'>): void {
  const { asker, deployment, version, live, note } = plan;
  noteInJournal(thread, thread.link.app, {
    at: Date.now(),
    asker,
    resource: { path: `deployments/${deployment.id}`, name: deployment.name },
    version: { id: version.id, name: version.label },
    previous: { id: live.id, name: live.id === DRAFT ? 'the draft' : live.label },
    note,
    where: { channel: thread.place.channel, root: thread.root },
    ...entry,
  });
}

/** For the audit record and the journal. Only the journal keeps words. */
export function noteDecision(
  thread: Thread,
  request: Request,
  what: string,
  by?: Actor,
  { reason, percent }: Pick<JournalEntry, 'reason' | 'percent'> = {},
): void {
  const { deployment, version } = request.plan;
  const paths = [`deployments/${deployment.id}`, `versions/${version.id}`];
  thread.audit({
    kind: 'decision',
    user: by?.id ?? '',
    reference: referenceOf(request.id),
    outcome: `release ${what}`,
    resources: paths.map((path) => resourceName(thread.link.app, path)),
    hasReason: reason ? true : undefined,
    percent,
  });
  journal(thread, request, { id: crypto.randomUUID(), kind: 'decision', what, by, reason, percent });
}
