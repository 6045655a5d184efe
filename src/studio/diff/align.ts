import { diffArrays } from 'diff';

/** A stretch that two lists share, or one in which they differ. The two kinds alternate. */
export type Run<T> = { same: T[] } | { removed: T[]; added: T[] };

/**
 * Lines two lists up. The time grows with the square of `mostEdits`; past that many, all between the equal ends counts
 * as replaced. Unlike a time-out, this gives the same result on every run.
 */
export function align<T>(before: T[], after: T[], keyOf: (item: T) => string, mostEdits: number): Run<T>[] {
  const runs: Run<T>[] = [];
  let [from, to] = [0, 0];
  const takeChanges = (nextFrom: number, nextTo: number): void => {
    if (nextFrom > from || nextTo > to)
      runs.push({ removed: before.slice(from, nextFrom), added: after.slice(to, nextTo) });
    [from, to] = [nextFrom, nextTo];
  };
  for (const [nextFrom, nextTo, length] of matches(before.map(keyOf), after.map(keyOf), mostEdits)) {
    if (length === 0) continue;
    takeChanges(nextFrom, nextTo);
    const last = runs.at(-1);
    const same = after.slice(to, to + length);
    if (last && 'same' in last) for (const item of same) last.same.push(item);
    else runs.push({ same });
    [from, to] = [from + length, to + length];
  }
  takeChanges(before.length, after.length);
  return runs;
}

type Match = [from: number, to: number, length: number];

function matches(before: string[], after: string[], mostEdits: number): Match[] {
  const [head, tail] = equalEnds(before, after, (a, b) => a === b);
  const [old, current] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  // An item that only one side has can match nothing. Leaving those out makes a rewrite as quick as a small edit.
  const [oldShared, currentShared] = [shared(old, current), shared(current, old)];
  const changes = diffArrays(
    oldShared.map(({ key }) => key),
    currentShared.map(({ key }) => key),
    { maxEditLength: mostEdits },
  );
  const middle: Match[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of changes ?? []) {
    for (let step = 0; step < count && !added && !removed; step++) {
      const [a, b] = [oldShared[from + step], currentShared[to + step]];
      if (a && b) middle.push([head + a.index, head + b.index, 1]);
    }
    if (!added) from += count;
    if (!removed) to += count;
  }
  return [[0, 0, head], ...middle, [before.length - tail, after.length - tail, tail]];
}

function shared(keys: string[], others: string[]): { key: string; index: number }[] {
  const known = new Set(others);
  return keys.map((key, index) => ({ key, index })).filter(({ key }) => known.has(key));
}

/** How many items are equal at the start, and how many more at the end. */
export function equalEnds<T>(a: T[], b: T[], same: (a: T | undefined, b: T | undefined) => boolean): [number, number] {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && same(a[head], b[head])) head++;
  while (head + tail < shorter && same(a.at(-1 - tail), b.at(-1 - tail))) tail++;
  return [head, tail];
}
