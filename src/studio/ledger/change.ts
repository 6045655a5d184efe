import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { servedBy, SPLIT, stateOf } from '../../google/deployments.js';
import { isJson, json, type Json } from '../../google/json.js';
import { lastSegment, pathInApp } from '../../google/names.js';
import { withoutMark } from '../../google/restore-mark.js';
import { deployment, shareSchema, type Changelog } from '../../google/studio.js';
import { oneLine } from '../../ui/blocks.js';
import { resourceDiff } from '../diff/diff.js';
import { fingerprintOf } from '../versions/fingerprint.js';
import { kindOf, typeOf } from './entry-kind.js';

const MOST_NAME_CHARS = 200;
const MOST_DEPENDENTS = 100;
/** The type of a change that only locked or unlocked the app. */
const LOCK = 'App lock';

/** A changelog entry that changed something, without its resources, which can be large. */
export const changeSchema = z.object({
  sequence: z.number(),
  /** By Google's clock. */
  at: z.number(),
  author: z.string(),
  /** Such as `Update` and `Agent`. */
  action: z.string(),
  type: z.string(),
  name: z.string(),
  /** The resource's path in the app; empty for the app itself. */
  path: z.string(),
  /** It changed the draft, so a restore takes it back. */
  inDraft: z.boolean(),
  /** Of the resource afterwards. */
  fingerprint: z.string().optional(),
  /** Of the resource before. */
  was: z.string().optional(),
  /** Other resources that changed with it, such as the agents that lost a deleted tool. */
  dependents: z.array(z.object({ path: z.string(), name: z.string() })).default([]),
  /** Set if it did nothing but lock or unlock the app, and it is known which. */
  locked: z.boolean().optional(),
  /** The ids of the versions between which a deployment moved, or that a traffic split was involved. */
  move: z.union([z.object({ from: z.string(), to: z.string() }), z.literal('split')]).optional(),
  /** Where a split was involved: what callers got afterwards. */
  shares: z.array(shareSchema).optional(),
  /** What a deployment served on each side of the change, as `stateOf` gives it. Absent if the entry does not say. */
  serves: z.object({ before: z.string().optional(), after: z.string().optional() }).optional(),
});
export type Change = z.output<typeof changeSchema>;

export function changesDraft(entry: Changelog): boolean {
  return kindOf(entry) === 'edit';
}

/** 1 if the entry added a version to the app, -1 if it removed one. */
export function versionsAddedBy(entry: Changelog): number {
  if (typeOf(entry) !== 'Version') return 0;
  return /^create/i.test(entry.action) ? 1 : /^delete/i.test(entry.action) ? -1 : 0;
}

export function isDeployment({ type }: Pick<Change, 'type'>): boolean {
  return /^Deployment$/i.test(type);
}

/** It had a deployment serve something else, or does not say. */
export function mayHaveMoved(change: Change): boolean {
  return isDeployment(change) && change.action === 'Update' && (!!change.move || !change.fingerprint);
}

/** For a change of a deployment: it created or deleted it, or may have moved it. */
export function mayChangeServing(change: Change): boolean {
  return mayHaveMoved(change) || change.action !== 'Update';
}

/** It only locked or unlocked the app, which is shown but never counted as an edit. */
export function isLock({ type, locked }: Pick<Change, 'type' | 'locked'>): boolean {
  return type === LOCK || locked !== undefined;
}

/** The resource's full name, with the project as the settings spell it. */
export function resourceName(app: string, path: string): string {
  return path ? `${app}/${path}` : app;
}

function servesOf(...sides: [unknown, unknown]): Change['serves'] {
  const [before, after] = sides.map((side) => (isJson(side) && stateOf(deployment.parse(side))) || undefined);
  return before || after ? { before, after } : undefined;
}

function moveOf({ before: from, after: to }: Change['serves'] = {}): Change['move'] {
  if (from && to && [from, to].includes(SPLIT)) return 'split';
  return from && to && from !== to ? { from, to } : undefined;
}

/** The shape of a dependent resource is not published: it may be the resource, or an entry about it. */
function dependentOf(app: string, { name, resource, displayName }: Json): Change['dependents'] {
  const fullName = [resource, name].find((each) => typeof each === 'string') ?? '';
  const label = typeof displayName === 'string' && displayName ? displayName : lastSegment(fullName);
  return label
    ? [{ path: pathInApp(app, fullName) ?? (fullName || label), name: oneLine(label, MOST_NAME_CHARS) }]
    : [];
}

/** An evaluation that was made from a call holds that call, and its results hold conversations too. */
function evaluationDiff(before: unknown, after: unknown): string {
  const part = (resource: unknown, wanted: (field: string) => boolean): Json | undefined =>
    isJson(resource) ? Object.fromEntries(Object.entries(resource).filter(([field]) => wanted(field))) : undefined;
  const isScript = (field: string): boolean => /^(golden|scenario|simulation)$/.test(field);
  const isShown = (field: string): boolean => !isScript(field) && !/^last_?(completed|ten)_?results?$/i.test(field);
  const hasNewScript = !isDeepStrictEqual(part(before, isScript) ?? {}, part(after, isScript) ?? {});
  const diff = resourceDiff(part(before, isShown), part(after, isShown));
  return [diff, hasNewScript && '@@ conversation text left out @@'].filter(Boolean).join('\n');
}

/** Undefined for an entry that changed nothing. */
export function describeEntry(app: string, entry: Changelog): { change: Change; diff: string } | undefined {
  const kind = kindOf(entry);
  if (kind === 'bookkeeping') return undefined;
  const { action } = entry;
  const [before, after] = [withoutMark(entry.originalResource), withoutMark(entry.newResource)];
  const type = kind === 'lock' ? LOCK : typeOf(entry);
  const serves = isDeployment({ type }) ? servesOf(before, after) : undefined;
  const move = moveOf(serves);
  // A move is told by its versions' names, which two ids would only obscure.
  const shown = (side: unknown): unknown =>
    typeof move === 'object' ? { ...json.parse(side), appVersion: null } : side;
  const diff = type === 'Evaluation' ? evaluationDiff(before, after) : resourceDiff(shown(before), shown(after));
  const dependents = entry.dependentResources.slice(0, MOST_DEPENDENTS).flatMap((each) => dependentOf(app, each));
  if (before && after && !diff && !move && dependents.length === 0) return undefined;
  const change: Change = {
    sequence: entry.sequenceNumber,
    at: Date.parse(entry.createTime) || Date.now(),
    author: entry.author,
    action: action ? action.charAt(0).toUpperCase() + action.slice(1).toLowerCase() : 'Change',
    type,
    name: oneLine(entry.displayName || lastSegment(entry.resource), MOST_NAME_CHARS),
    path: pathInApp(app, entry.resource) ?? entry.resource,
    inDraft: kind === 'edit',
    locked: kind === 'lock' && isJson(after) ? !!after.locked : undefined,
    fingerprint: isJson(after) ? fingerprintOf(after) : undefined,
    was: kind === 'edit' && isJson(before) ? fingerprintOf(before) : undefined,
    dependents,
    move,
    shares: move === 'split' ? servedBy(deployment.parse(after)) : undefined,
    serves,
  };
  return { change, diff };
}
