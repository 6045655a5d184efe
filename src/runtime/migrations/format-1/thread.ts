import { changesPart } from './changes.js';
import { bodyOf, migratePosting } from './panels.js';
import { principal, type Actor, type Json, type Request, type Thread } from './shapes.js';

/** One flat record becomes the conversation's own fields and a part for each feature. */
export function migrateThread(old: Thread, channel: string, root: string): Json {
  const { postings = {}, queue = [], current, watches = [], deliveries = [] } = old;
  // Format 1 did not note when a request was made. The thread's latest is the best guess.
  const causeOf = (by: Actor): Json => ({ by, principal, channel, at: old.lastAskedAt ?? 0 });
  const requestOf = (request: Request): Json => ({
    ...causeOf(request.by),
    body: bodyOf(request),
    marked: request.marked,
  });
  return {
    handled: old.handled,
    postings: Object.fromEntries(Object.entries(postings).map(([id, each]) => [id, migratePosting(each, current)])),
    link: old.link,
    generation: old.generation,
    lastAskedAt: old.lastAskedAt,
    published: old.published,
    // Parsing keeps of these only the fields that belong there.
    memory: { ...old, requestor: old.ownIdentity, titleTs: root },
    talk: old,
    queue: queue.map(requestOf),
    current: current && { request: requestOf(current.request), turn: current.replyId ? current : undefined },
    parts: {
      files: {
        deliveries: deliveries.map((each) => ({ ...each, source: { ...each.source, principal } })),
        artifacts: old.artifacts,
        revisions: old.revisions,
      },
      evaluations: { watches: watches.map((each) => ({ ...each, cause: causeOf(each.by) })), followed: old.followed },
      changes: changesPart(old),
    },
  };
}
