import { undefinedIfGone } from '../../google/error.js';
import type { App } from '../../studio/app.js';
import { outlineOf, type Outline } from '../../studio/compare/states.js';
import { changesSince } from '../../studio/ledger/history.js';
import { readLedger, type Ledger } from '../../studio/ledger/ledger.js';
import { discardedBy, undosAmong } from '../../studio/ledger/own-writes.js';
import type { Row } from '../../studio/ledger/row.js';
import { readInventory } from '../../studio/versions/inventory.js';
import type { Saved } from './spec.js';

// The draft's edits around two versions, from the ledger and the changelog. All times are by Google's clock.

const MOST_WITNESSES = 4;

export interface Timeline {
  ledger: Ledger;
  /** Oldest first. */
  edits: Row[];
  /** It has every logged edit from this time on. */
  from: number;
  /** The app's versions, oldest first. */
  versions: { id: string; at: number }[];
}

export async function readTimeline(app: App, since: number): Promise<Timeline> {
  const ledger = await readLedger(app);
  const [{ rows, isCut }, { versions }] = await Promise.all([
    changesSince(app, ledger, since - app.google.clock.offsetMs),
    readInventory(app),
  ]);
  return {
    ledger,
    edits: rows.filter(({ inDraft }) => inDraft),
    from: isCut ? (rows[0]?.at ?? Infinity) : since,
    versions: versions.map(({ id, createTime }) => ({ id, at: Date.parse(createTime) })),
  };
}

/**
 * The edits that led from one version to the other, by the path of each resource that they changed. An Undo and what it
 * discarded cancel out, unless it went back beyond the earlier version.
 */
export function editsBetween({ edits, ledger }: Timeline, live: Saved, version: Saved): Map<string, Row[]> {
  const undos = undosAmong(ledger.writes);
  const before = edits.filter(({ at }) => at >= live.equalAt && at <= version.equalAt);
  // A later Undo takes nothing out of a version.
  const done = undos.filter(({ sentAt, startShiftMs = 0 }) => sentAt + startShiftMs <= version.equalAt);
  const isCancelled = (row: Row): boolean => {
    const { source } = row;
    if (source.kind !== 'undo') return !!discardedBy(row, done);
    return (undos.find(({ id }) => id === source.id)?.point.savedAt ?? 0) >= live.equalAt;
  };
  const byPath = new Map<string, Row[]>();
  for (const row of before.filter((each) => !isCancelled(each)))
    for (const path of [row.path, ...row.dependents.map((each) => each.path)])
      if (!byPath.get(path)?.push(row)) byPath.set(path, [row]);
  return byPath;
}

/** Whether a resource was left as the version has it. An entry that does not say is believed. */
export function leaves(row: Row, path: string, { fingerprints }: Outline): boolean {
  if (row.path !== path) return true;
  return row.action === 'Delete' ? !fingerprints[path] : !row.fingerprint || row.fingerprint === fingerprints[path];
}

/** Whether each edit began where the one before had ended, the first at the live version. A restore may log nothing. */
export function isUnbroken(rows: Row[], path: string, live: Outline | undefined): boolean {
  const NONE = '';
  let left = live && (live.fingerprints[path] ?? NONE);
  return rows.every((row) => {
    const isOwn = row.path === path;
    const found = isOwn ? (row.action === 'Create' ? NONE : row.was) : undefined;
    const fits = found === undefined || left === undefined || found === left;
    left = isOwn ? (row.action === 'Delete' ? NONE : row.fingerprint) : undefined;
    return fits;
  });
}

/** Whether the edits between a moment and the version left every resource as it was. */
function cancelOut(between: Row[], isEarlier: boolean, { fingerprints }: Outline): boolean {
  const nearest = new Map((isEarlier ? between.toReversed() : between).map((row) => [row.path, row]));
  const isEqual = ({ path, action, was, fingerprint }: Row): boolean => {
    if (action === (isEarlier ? 'Create' : 'Delete')) return !fingerprints[path];
    return !!fingerprints[path] && (isEarlier ? was : fingerprint) === fingerprints[path];
  };
  return between.every(({ dependents }) => dependents.length === 0) && [...nearest.values()].every(isEqual);
}

/** Whether the draft equalled a version when a run began. `lastChangeAt` is that of the newest entry that it tested. */
export async function draftEqualled(
  app: App,
  { edits, from, versions }: Timeline,
  version: Saved & { outline: Outline },
  { startedAt, lastChangeAt }: { startedAt: number; lastChangeAt: number },
): Promise<boolean> {
  const { equalAt, outline } = version;
  if (!(Math.min(startedAt, equalAt) >= from)) return false;
  const inRun = ({ at }: Row): boolean => at <= lastChangeAt;
  const between = edits.filter((row) => inRun(row) !== row.at <= equalAt);
  if (!cancelOut(between, !between.some(inRun), outline)) return false;
  // A restore may log nothing. It shows in a version that differs although no edit lies between that and the run.
  const [after, before] = [edits.findLast(inRun)?.at ?? from, edits.find((row) => !inRun(row))?.at ?? Infinity];
  const witnesses = versions
    .filter(({ id, at }) => id !== version.id && at > after && at < before)
    .filter(({ at }) => at <= Math.max(startedAt, equalAt))
    .slice(-MOST_WITNESSES);
  for (const { id } of witnesses) {
    const other = await outlineOf(app, id).catch(undefinedIfGone);
    if (other && other.digest !== outline.digest) return false;
  }
  return true;
}
