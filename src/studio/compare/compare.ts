import { isDeepStrictEqual } from 'node:util';
import { resourceDiff } from '../diff/diff.js';
import { contentOf, labelsIn, mapGently, type Resource } from './snapshot.js';

/** Google's largest instruction is far shorter. */
const MOST_DIFF_CHARS = 1_000_000;
const ORDER = ['App', 'Agent', 'Guardrail', 'Tool', 'Toolset', 'Example'];

/** One resource that differs between two states of an app. Secrets in its diff are masked. */
export interface Difference extends Pick<Resource, 'path' | 'type' | 'name'> {
  action: 'Create' | 'Update' | 'Delete';
  diff: string;
}

/** The later state of each earlier resource: by id, and then by name, since an import makes every resource anew. */
function match(before: Resource[], after: Resource[]): Map<Resource, Resource> {
  const pairs = new Map<Resource, Resource>();
  for (const keyOf of [({ path }: Resource) => path, ({ type, name }: Resource) => `${type} ${name}`]) {
    const taken = new Set(pairs.values());
    const free = new Map(after.filter((each) => !taken.has(each)).map((each) => [keyOf(each), each]));
    for (const old of before.filter((each) => !pairs.has(each))) {
      const found = free.get(keyOf(old));
      if (found) pairs.set(old, found);
      free.delete(keyOf(old));
    }
  }
  return pairs;
}

export async function compare(app: string, before: Resource[], after: Resource[]): Promise<Difference[]> {
  const pairs = match(before, after);
  const [own, labels] = [labelsIn(before), labelsIn(after)];
  // Under its later name, or a renamed tool would show as a change of every agent that uses it.
  const oldLabels = new Map(
    before.map((old) => [old.path, labels.get(pairs.get(old)?.path ?? '?') ?? `${own.get(old.path)} (deleted)`]),
  );
  const earlier = new Map([...pairs].map(([old, current]) => [current, old]));
  const sides: { shown: Resource; old?: Resource; current?: Resource }[] = [
    ...after.map((current) => ({ shown: current, old: earlier.get(current), current })),
    ...before.filter((old) => !pairs.has(old)).map((old) => ({ shown: old, old })),
  ];
  const found = await mapGently(sides, ({ shown: { path, type, name }, old, current }): Difference[] => {
    const [was, is] = [old && contentOf(app, old, oldLabels), current && contentOf(app, current, labels)];
    if (isDeepStrictEqual(was, is)) return [];
    const action = !old ? 'Create' : current ? 'Update' : 'Delete';
    return [{ path, type, name, action, diff: resourceDiff(was, is, MOST_DIFF_CHARS) }];
  });
  return found.flat().toSorted(byType);
}

export function byType(a: { type: string }, b: { type: string }): number {
  return ORDER.indexOf(a.type) - ORDER.indexOf(b.type);
}
