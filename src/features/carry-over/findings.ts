import { hashOf } from '../../studio/compare/snapshot.js';
import type { Setting } from '../../studio/compare/stage-settings.js';
import { STAND_IN } from '../../studio/compare/stage-text.js';
import type { Stage, Staged } from '../../studio/compare/stages.js';
import { MASK } from '../../studio/diff/secrets.js';
import type { Findings, Item, Marks, Verdict } from './spec.js';

// What a fresh read of the second app says of the chosen differences. Arc's own word counts for nothing here.

function markOf(setting: Setting | undefined): string | undefined {
  const values = setting?.values.filter((value) => !value.includes(STAND_IN)) ?? [];
  return values.length > 0 ? hashOf(JSON.stringify(values)).slice(0, 12) : undefined;
}

/** Nothing tells resources of one name apart, so they have one mark for each field. */
function marksIn(resources: Staged[]): Record<string, string> {
  const fields = new Set(resources.flatMap(({ settings }) => [...settings.keys()]));
  const marks = [...fields].map((field) => [
    field,
    resources
      .flatMap(({ settings }) => markOf(settings.get(field)) ?? [])
      .toSorted()
      .join(),
  ]);
  return Object.fromEntries(marks.filter(([, mark]) => mark));
}

export function marksOf(stage: Stage, keys: Iterable<string> = stage.keys()): Marks {
  const marks = [...keys].map((key) => [key, marksIn(stage.get(key) ?? [])] as const);
  return Object.fromEntries(marks.filter(([, fields]) => Object.keys(fields).length > 0));
}

function verdictOn({ now, wanted }: Item, [found, twin]: Staged[], moved: string[]): Verdict {
  if (twin) return 'doubled';
  // Masked, a secret and its mask are alike, so the digest cannot tell.
  if (moved.some((field) => found?.settings.get(field)?.values.some((value) => value.includes(MASK)))) return 'masked';
  const digest = found?.digest ?? '';
  return digest === wanted ? 'arrived' : digest === now ? 'differs' : 'altered';
}

/** Without `stage`, the app could not be read. Without `before`, the request has not left. */
export function findingsOf(
  items: Item[],
  stage: Stage | undefined,
  before: { from: Marks; to: Marks } | undefined,
): Findings {
  const after = stage ? marksOf(stage) : {};
  const movedIn = (key: string): string[] => {
    const [was = {}, is = {}] = [before?.to[key], after[key]];
    return before ? Object.keys({ ...was, ...is }).filter((field) => was[field] !== is[field]) : [];
  };
  const verdicts = items.map((item) => {
    const { type, name, action, path } = item;
    return {
      type,
      name,
      action,
      verdict: stage ? verdictOn(item, stage.get(path) ?? [], movedIn(path)) : ('unread' as const),
    };
  });
  const moved = [...(stage ?? [])].flatMap(([key, [resource]]) => {
    if (!resource) return [];
    const { type, name } = resource;
    const expected = items.find(({ path }) => path === key)?.toSet ?? [];
    const isExpected = (field: string): boolean => expected.includes(field) && !before?.to[key]?.[field];
    return movedIn(key)
      .filter((field) => !isExpected(field))
      .map((field) => ({ type, name, field }));
  });
  const owed = items.flatMap(({ type, name, path, now, toSet }) => {
    const [found] = stage?.get(path) ?? [];
    if (!found || found.digest === now) return [];
    return toSet.map((field): Findings['owed'][number] => {
      const mark = after[path]?.[field];
      const isUnset = !mark || found.settings.get(field)?.values.some((value) => value.includes(STAND_IN));
      return { type, name, field, state: isUnset ? 'unset' : mark === before?.from[path]?.[field] ? 'copied' : 'set' };
    });
  });
  return { verdicts, moved, owed };
}

export function hasArrived({ verdicts }: Findings): boolean {
  return verdicts.every(({ verdict }) => verdict === 'arrived');
}
