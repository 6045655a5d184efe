import { lastSegment } from '../../google/names.js';
import type { Changelog } from '../../google/studio.js';
import { resourceDiff } from '../../view/diff.js';
import type { Change } from '../../view/panel.js';

/** Saving a version or running an evaluation is logged, but changes nothing. */
const BOOKKEEPING = /^(App)?Version$|^Evaluation(Run|Result)$/i;
const OUTSIDE_VERSIONS = /Deployment|Evaluation/i;

/** Whether a restore would take the entry back. */
export function changesDraft(entry: Changelog): boolean {
  return !BOOKKEEPING.test(entry.resourceType) && !OUTSIDE_VERSIONS.test(entry.resourceType);
}

/** Undefined for an entry that changed nothing. */
export function describeChange(entry: Changelog): (Change & { diff: string }) | undefined {
  if (BOOKKEEPING.test(entry.resourceType)) return undefined;
  const { originalResource: before, newResource: after } = entry;
  const diff = resourceDiff(before, after);
  if (before && after && !diff) return undefined;
  return {
    action: entry.action ? entry.action.charAt(0).toUpperCase() + entry.action.slice(1).toLowerCase() : 'Change',
    type: entry.resourceType || 'resource',
    name: entry.displayName || lastSegment(entry.resource),
    author: entry.author,
    at: entry.createTime,
    diff,
    restorable: changesDraft(entry),
  };
}
