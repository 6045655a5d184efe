import { isJson, type Json } from '../../google/json.js';
import { withoutMark } from '../../google/restore-mark.js';
import type { Changelog } from '../../google/studio.js';
import { resourceDiff } from '../diff/diff.js';

// The one place that tells an edit from bookkeeping. It goes by the resource's path, because the spelling of
// `resourceType` is not settled, and it needs no entry's bodies.

/**
 * `edit`: it changed the draft. `beside`: it changed something that no version holds, such as a deployment. `lock`: it
 * only locked or unlocked the app. `bookkeeping`: it is nobody's change, such as a saved version or a run.
 */
export type EntryKind = 'edit' | 'beside' | 'lock' | 'bookkeeping';

/** Any other type counts as an edit, so that a new one cannot slip past a restore point. */
const KINDS = new Map<string, EntryKind>([
  ['Version', 'bookkeeping'],
  ['Conversation', 'bookkeeping'],
  ['EvaluationRun', 'bookkeeping'],
  ['EvaluationResult', 'bookkeeping'],
  ['Deployment', 'beside'],
  ['Evaluation', 'beside'],
  ['EvaluationDataset', 'beside'],
  ['EvaluationExpectation', 'beside'],
  ['ScheduledEvaluationRun', 'beside'],
]);
const NOT_THE_AGENT = new Set(['locked', 'metadata', 'etag', 'update_time']);

const RESOURCE = /(?:^|\/)locations\/[^/]+\/apps\/[^/]+(?:\/([^/]+)(?:\/[^/]+\/([^/]+))?)?/;

const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** In one spelling, such as `Agent` or `EvaluationRun`. Only an entry that names no resource goes by `resourceType`. */
export function typeOf({ resource, resourceType }: Pick<Changelog, 'resource' | 'resourceType'>): string {
  const [found, collection = 'apps', inner] = RESOURCE.exec(resource) ?? [];
  if (found) return inner === 'results' ? 'EvaluationResult' : capital(collection).replace(/s$/, '');
  const words = /[a-z]/.test(resourceType) ? [resourceType] : resourceType.toLowerCase().split('_');
  return words.map(capital).join('').replace('AppVersion', 'Version') || 'Resource';
}

/** The app's fields that an update names. Undefined if it does not say. */
function fieldsIn(description: string): string[] | undefined {
  return /^Update app fields: (.*)/is.exec(description)?.[1]?.match(/\w[\w.]*/g) ?? undefined;
}

function agentPartOf(app: Json): Json {
  return { ...withoutMark(app), locked: undefined, metadata: undefined };
}

/** The bodies decide where there are both. An update that says nothing of itself counts as an edit. */
function appUpdateKind({ originalResource: before, newResource: after, description }: Changelog): EntryKind {
  const fields = fieldsIn(description)?.map((field) => field.split('.', 1)[0] ?? '');
  const hasBodies = isJson(before) && isJson(after);
  const isEdit = hasBodies
    ? resourceDiff(agentPartOf(before), agentPartOf(after)) !== ''
    : (fields?.some((field) => !NOT_THE_AGENT.has(field)) ?? true);
  if (isEdit) return 'edit';
  const isLock = hasBodies ? !before.locked !== !after.locked : fields?.includes('locked');
  return isLock ? 'lock' : 'bookkeeping';
}

export function kindOf(entry: Changelog): EntryKind {
  const type = typeOf(entry);
  if (type === 'App' && /^(update.*)?$/i.test(entry.action)) return appUpdateKind(entry);
  return KINDS.get(type) ?? 'edit';
}
