import { isObject, objectIn, type Json, type LaneRecord } from './shapes.js';

// Undo and Roll back each had orders, jobs, panels and news of their own. Now they share those of any confirmed write.

function stateOf(state: unknown): Json {
  const old = objectIn(state);
  // Format 2 showed no difference between a Roll back that waited and one that was sent.
  return { ...old, stage: { restoring: 'sent', running: 'waiting' }[String(old.stage)] ?? old.stage };
}

export function undoPanel({
  receiptId,
  point,
  discards,
  stays,
  head,
  count,
  audience,
  rival,
  state,
  ...panel
}: Json): Json {
  const plan = { point, discards, stays, head, count, audience, rival };
  return { ...panel, from: { panelId: receiptId, verb: 'undo' }, plan, state: stateOf(state) };
}

export function rollbackPanel({ receiptId, move, state, ...panel }: Json): Json {
  return {
    ...panel,
    from: { panelId: receiptId, verb: 'rollback', index: objectIn(move).sequence },
    plan: move,
    state: stateOf(state),
  };
}

/** The owner never shows a plan, so the lists and labels that it lacked stay empty. */
export function undoOrder({ point, head, count, sent, ...order }: Json): Json {
  const { operation } = objectIn(sent);
  const step = operation ? { stage: 'following', operation } : { stage: sent ? 'sent' : 'waiting' };
  return { step, ...order, kind: 'write', write: 'undo', plan: { point, head, count, discards: [], stays: [] } };
}

function rollbackOrder({ move, stage = 'waiting', ...order }: Json): Json {
  const step = stage === 'accepted' ? { stage: 'checking', isDone: true } : { stage };
  return { ...order, kind: 'write', write: 'rollback', step, plan: { ...objectIn(move), fromLabel: '', toLabel: '' } };
}

export function migrateEntry(entry: Json): Json {
  switch (entry.kind) {
    case 'undo':
      return undoOrder(entry);
    case 'rollback':
      return rollbackOrder(entry);
    case 'cancel':
      return { ...entry, how: 'cancelled' };
    case 'undo-state':
      return { ...entry, kind: 'write-state', write: 'undo', state: stateOf(entry.state) };
    case 'rollback-ended': {
      const state = { stage: 'closed', outcome: entry.outcome };
      return { kind: 'write-state', id: entry.id, write: 'rollback', state, principal: 'shared' };
    }
    case 'freeze-news':
      return { ...entry, id: 'news', isAskers: true };
    case 'pass-on':
      return { ...entry, toldIn: [entry.toldIn] };
    default:
      return entry;
  }
}

interface Owner extends LaneRecord {
  undo?: Json;
  rollbacks?: Json[];
  reports?: Json[];
  ledger?: { reversals?: Json[] };
}

/** Of what a deployment had served, only the version before its latest move was kept. */
function servedOf({ previous }: Json): Json {
  const pasts = Object.entries(objectIn(previous)).map(([path, version]) => [
    path.replace('deployments/', ''),
    { stints: [{ version, at: 0 }] },
  ]);
  return Object.fromEntries(pasts);
}

export function migrateOwner({ undo, rollbacks = [], reports = [], outbox = [], ledger = {}, ...rest }: Owner): Json {
  const { reversals = [] } = ledger;
  // It kept the resources' full names.
  const resources = (undo?.resources as string[] | undefined)?.map((name) =>
    name.replace(/^projects\/.*?\/apps\/[^/]+\/?/, ''),
  );
  const rollbackJob = (job: Json): Json => {
    const { sequence: after, path, from: to } = objectIn(job.move);
    return { ...rollbackOrder(job), footprint: { after, path, to, resources: [path, `versions/${String(to)}`] } };
  };
  return {
    ...rest,
    deployments: { served: servedOf(objectIn(rest.versions)) },
    jobs: [
      ...(undo ? [{ ...undoOrder(undo), footprint: { after: undo.head, point: undo.point, resources } }] : []),
      ...rollbacks.map(rollbackJob),
    ],
    reports: reports.map((report) => ({ ...report, write: 'undo' })),
    outbox: outbox.map(({ news, ...letter }) => (isObject(news) ? { ...letter, entry: migrateEntry(news) } : letter)),
    ledger: {
      ...ledger,
      writes: reversals.map((each) =>
        each.kind === 'rollback' ? { ...each, kind: 'write', write: 'rollback', title: 'Roll back' } : each,
      ),
    },
  };
}
