import { laneBeside, objectIn, partsOfLane, type Changes, type Json, type Request, type Thread } from './shapes.js';
import { migrateWork } from './values.js';
import { migrateEntry } from './writes.js';

const isUndo = ({ body }: Request): boolean => body.kind === 'undo';

/** Format 1 kept only the restore point of a running turn. Its calls were not noted, so it counts as not fully seen. */
function inheritedWork({ current, postings = {} }: Thread, guard: Json | undefined): Json[] {
  const reply = postings[current?.turn?.replyId ?? '']?.panel;
  if (
    !guard ||
    !current ||
    !reply ||
    ['queued', 'held', 'preparing', 'ended'].includes(String(objectIn(reply.status).state))
  )
    return [];
  const { body, by, principal } = current.request;
  const reference = String(reply.id).split('/').at(-1);
  const targets = ((body.targets ?? []) as string[]).map((name) => name.replace(/^projects\/.*?\/apps\/[^/]+\/?/, ''));
  const approval = objectIn(body.answer).confirmed ? { approver: by, card: { tool: body.tool, targets } } : {};
  const { asker, startedAt } = reply;
  return [{ ...guard, ...approval, key: reference, reference, asker, principal, startedAt, isUnseen: true }];
}

/** Format 1 kept a confirmed Undo in the thread's queue. It becomes an order for the app's owner. */
function queuedUndos(thread: Thread, lane: string, restore: Changes['restore']): { id: string; entry: Json }[] {
  const { current, queue = [], postings = {}, link } = thread;
  const { channel, id: root } = partsOfLane(lane);
  return [...(current ? [current.request] : []), ...queue].filter(isUndo).flatMap((request) => {
    const preview = postings[String(request.body.previewId)]?.panel;
    if (!preview || preview.attempt || objectIn(preview.state).stage !== 'waiting') return [];
    const { id, point, head, count } = preview;
    const where = { lane, channel, root, session: link?.session };
    const sent = request === current?.request ? restore : undefined;
    return [{ id: String(id), entry: { kind: 'undo', id, cause: request, where, point, head, count, sent } }];
  });
}

/** The authors of words that somebody else sent had a list of their own. */
function migrateApprovals({ involved = [], authors = [], ...state }: Json): Json {
  return { ...state, involved: [...new Set([involved, authors].flat())] };
}

export function migrateThread(thread: Thread, lane: string): Thread {
  const { parts = {}, queue = [], current, link } = thread;
  const { works = [], shown = [], orders = [], inherited, restore } = parts.changes ?? {};
  const owner = laneBeside(lane, 'app', '', link?.app);
  return {
    ...thread,
    queue: queue.filter((request) => !isUndo(request)),
    current: current && isUndo(current.request) ? undefined : current,
    kept: shown,
    outbox: [...orders, ...queuedUndos(thread, lane, restore)].map(({ id, entry }) => ({
      id,
      lane: owner,
      entry: migrateEntry(entry),
    })),
    parts: {
      ...parts,
      approvals: migrateApprovals(parts.approvals ?? {}),
      changes: { works: [...works.map(migrateWork), ...inheritedWork(thread, inherited)] },
    },
  };
}
