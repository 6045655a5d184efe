import { isDeepStrictEqual } from 'node:util';
import { diffArrays } from 'diff';
import { isSecretName, MASK, maskSecrets } from './secrets.js';

type Fields = Record<string, unknown>;

/** A line as it is compared and as it is shown: a changed secret differs in the first only. */
interface Entry {
  raw: string;
  shown: string;
}

const IGNORED = new Set(['updateTime', 'createTime', 'etag', '@type']);
const NAME_FIELDS = ['name', 'displayName', 'key', 'id'];
const VALUE_FIELDS = new Set(['value', 'values', 'default', 'defaultValue', 'stringValue']);
const CONTEXT_LINES = 2;
/** Bounds the time, which grows with the square of this. Unlike a time-out, it gives the same diff on every run. */
const MAX_EDITS = 600;

/** What differs between two states of a resource, for a `diff` fence. Empty if nothing does. */
export function resourceDiff(before: unknown, after: unknown): string {
  return compare('', withoutNoise(before), withoutNoise(after), false).join('\n');
}

function withoutNoise(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNoise);
  if (!isFields(value)) return value ?? undefined;
  const kept = Object.entries(value).filter(([key, field]) => !IGNORED.has(key) && field !== null);
  return Object.fromEntries(kept.map(([key, field]) => [key, withoutNoise(field)]));
}

function compare(path: string, before: unknown, after: unknown, secret: boolean): string[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (before !== undefined && after !== undefined && shapeOf(before) !== shapeOf(after)) {
    return [...compare(path, before, undefined, secret), ...compare(path, undefined, after, secret)];
  }
  const either = before ?? after;
  if (isFields(either)) {
    // An empty message can be a setting in itself, such as the choice of an action.
    if (path && Object.keys(either).length === 0 && !(before && after)) return [`${before ? '-' : '+'} ${path}: {}`];
    return compareFields(path, isFields(before) ? before : {}, isFields(after) ? after : {}, secret);
  }
  if (Array.isArray(either)) {
    return compareLists(path, Array.isArray(before) ? before : [], Array.isArray(after) ? after : [], secret);
  }
  if (!secret && [before, after].some((value) => typeof value === 'string' && value.includes('\n'))) {
    return [`@@ ${path || 'value'} @@`, ...compareEntries(textLines(before), textLines(after), CONTEXT_LINES)];
  }
  const entries = (value: unknown): Entry[] => (value === undefined ? [] : [scalar(path, value, secret)]);
  return compareEntries(entries(before), entries(after), 0);
}

function compareFields(path: string, before: Fields, after: Fields, secret: boolean): string[] {
  const names = [before.name, before.key, after.name, after.key];
  const namesSecret = names.some((name) => typeof name === 'string' && isSecretName(name));
  const own = (fields: Fields, key: string): unknown => (Object.hasOwn(fields, key) ? fields[key] : undefined);
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) => {
    // A variable keeps its value one level down, in its schema.
    const hidden = secret || isSecretName(key) || (namesSecret && (VALUE_FIELDS.has(key) || key === 'schema'));
    return compare(path ? `${path}.${label(key)}` : label(key), own(before, key), own(after, key), hidden);
  });
}

function compareLists(path: string, before: unknown[], after: unknown[], secret: boolean): string[] {
  if ([...before, ...after].every((item) => shapeOf(item) === 'scalar')) {
    const entries = (list: unknown[]): Entry[] => list.map((item) => scalar(`${path}[]`, item, secret));
    return compareEntries(entries(before), entries(after), 0);
  }
  for (const field of NAME_FIELDS) {
    const [old, current] = [byName(before, field), byName(after, field)];
    if (old && current) return compareNamed(path, old, current, secret);
  }
  // Without names, set aside the equal ends, so that one insertion does not show as a change to every later item.
  const [head, tail] = equalEnds(before, after, isDeepStrictEqual);
  const [old, current] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  return Array.from({ length: Math.max(old.length, current.length) }, (_, index) =>
    compare(`${path}[${head + index}]`, old[index], current[index], secret),
  ).flat();
}

function compareNamed(
  path: string,
  before: Map<string, Fields>,
  after: Map<string, Fields>,
  secret: boolean,
): string[] {
  const changes = [...new Set([...before.keys(), ...after.keys()])].flatMap((name) =>
    compare(`${path}[${label(name)}]`, before.get(name), after.get(name), secret),
  );
  // Callbacks and rules run in order, so a move is a change.
  const order = (of: Map<string, Fields>): string[] =>
    [...of.keys()].filter((name) => before.has(name) && after.has(name)).map(label);
  return [...changes, ...compare(`${path} (order)`, order(before).join(', '), order(after).join(', '), false)];
}

function byName(list: unknown[], field: string): Map<string, Fields> | undefined {
  const named = new Map<string, Fields>();
  for (const item of list) {
    if (!isFields(item)) return undefined;
    const name = item[field];
    if (typeof name !== 'string' || named.has(name)) return undefined;
    named.set(name, item);
  }
  return named;
}

function compareEntries(before: Entry[], after: Entry[], context: number): string[] {
  const lines = align(before, after);
  const near = (index: number): boolean =>
    lines.slice(Math.max(0, index - context), index + context + 1).some(({ sign }) => sign !== ' ');
  const removed = new Map(lines.filter(({ sign }) => sign === '-').map(({ shown, raw }) => [shown, raw]));
  return lines.flatMap(({ sign, shown, raw }, index) => {
    if (!near(index)) return context > 0 && index > 0 && near(index - 1) ? ['  …'] : [];
    const onlySecret = sign === '+' && (removed.get(shown) ?? raw) !== raw;
    return [`${sign} ${shown}${onlySecret ? ' (secret changed)' : ''}`];
  });
}

function align(before: Entry[], after: Entry[]): (Entry & { sign: string })[] {
  const same = (a: Entry | undefined, b: Entry | undefined): boolean => a?.raw === b?.raw;
  const signed = (sign: string, entries: Entry[]): (Entry & { sign: string })[] =>
    entries.map((entry) => ({ ...entry, sign }));
  const [head, tail] = equalEnds(before, after, same);
  const [old, current] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const changes = diffArrays(old, current, { comparator: same, maxEditLength: MAX_EDITS });
  const middle = changes?.flatMap(({ added, removed, value }) => signed(added ? '+' : removed ? '-' : ' ', value));
  return [
    ...signed(' ', after.slice(0, head)),
    ...(middle ?? [...signed('-', old), ...signed('+', current)]),
    ...signed(' ', after.slice(after.length - tail)),
  ];
}

/** How many items are equal at the start, and how many more at the end. */
function equalEnds<T>(a: T[], b: T[], same: (a: T | undefined, b: T | undefined) => boolean): [number, number] {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && same(a[head], b[head])) head++;
  while (head + tail < shorter && same(a.at(-1 - tail), b.at(-1 - tail))) tail++;
  return [head, tail];
}

function textLines(value: unknown): Entry[] {
  if (value === undefined) return [];
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  const shown = maskSecrets(text).split('\n');
  return text.split('\n').map((raw, index) => ({ raw, shown: shown[index] ?? MASK }));
}

function scalar(path: string, value: unknown, secret: boolean): Entry {
  const raw = JSON.stringify(value ?? null);
  const masked = typeof value === 'string' ? JSON.stringify(maskSecrets(value)) : raw;
  return { raw, shown: `${path || 'value'}: ${secret && typeof value !== 'boolean' ? MASK : masked}` };
}

/** A key or name in a path. The last part of a resource name is enough to tell it from its siblings. */
function label(name: string): string {
  return maskSecrets(name.replace(/^projects\/.*\//, '')).replace(/\s+/g, ' ');
}

function shapeOf(value: unknown): 'list' | 'fields' | 'scalar' {
  return Array.isArray(value) ? 'list' : isFields(value) ? 'fields' : 'scalar';
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
