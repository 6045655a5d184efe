import { isDeepStrictEqual } from 'node:util';
import { align, equalEnds } from './align.js';
import { clip } from '../../ui/blocks.js';
import { isSecretField, MASK, maskPrivateKeys, maskSecrets } from './secrets.js';
import { markWords } from './word-diff.js';

type Fields = Record<string, unknown>;

/** A line as it is compared and as it is shown: a changed secret differs in the first only. */
interface Entry {
  raw: string;
  /** Masking is the costly part, so only lines that are shown pay for it. */
  show: () => string;
}

/** `mostChars` bounds the whole diff, and `secret` says that all below this field is hidden. */
interface Scope {
  mostChars: number;
  secret: boolean;
  /** See `exactDiff`. */
  isExact?: boolean;
}

const IGNORED = new Set(['updateTime', 'createTime', 'etag', '@type']);
const NAME_FIELDS = ['name', 'displayName', 'key', 'id'];
/** The same before every name in an app, and longer than the part that tells them apart. */
const APP_PREFIX = /^projects\/[^/]+\/locations\/[^/]+\/apps\/[^/]+\//;
const CONTEXT_LINES = 2;
const LONG_LINE_CHARS = 240;
const MOST_LINE_EDITS = 400;
const MOST_MARKED_LINES = 50;
const MOST_LINE_CHARS = 100_000;
const MOST_DIFF_CHARS = 100_000;
const CUT = '@@ the rest is too long to show @@';

/** What differs between two states of a resource, for a `diff` fence. Empty if nothing does. */
export function resourceDiff(before: unknown, after: unknown, mostChars = MOST_DIFF_CHARS): string {
  return bounded(before, after, { mostChars, secret: false });
}

/** A diff that can be applied: no changed line is shortened or masked. So both states must be free of secrets. */
export function exactDiff(before: unknown, after: unknown, mostChars: number): string {
  return bounded(before, after, { mostChars, secret: false, isExact: true });
}

function bounded(before: unknown, after: unknown, scope: Scope): string {
  const { mostChars } = scope;
  const diff = compare('', withoutNoise(before), withoutNoise(after), scope).join('\n');
  const [whole = '', cut] = diff.split(`\n${CUT}`, 2);
  return cut === undefined && whole.length <= mostChars ? whole : `${clip(whole, mostChars)}\n${CUT}`;
}

/** Google sets these on every resource. A schema's property of the same name is no string, and counts. */
export function isNoise(key: string, value: unknown): boolean {
  return value === null || (IGNORED.has(key) && typeof value === 'string');
}

function withoutNoise(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNoise);
  if (!isFields(value)) return value ?? undefined;
  const kept = Object.entries(value).filter(([key, field]) => !isNoise(key, field));
  return Object.fromEntries(kept.map(([key, field]) => [key, withoutNoise(field)]));
}

function compare(path: string, before: unknown, after: unknown, scope: Scope): string[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (before !== undefined && after !== undefined && shapeOf(before) !== shapeOf(after)) {
    return [...compare(path, before, undefined, scope), ...compare(path, undefined, after, scope)];
  }
  const either = before ?? after;
  if (isFields(either)) {
    // An empty message can be a setting in itself, such as the choice of an action.
    if (path && Object.keys(either).length === 0 && !(before && after)) return [`${before ? '-' : '+'} ${path}: {}`];
    return compareFields(path, isFields(before) ? before : {}, isFields(after) ? after : {}, scope);
  }
  if (Array.isArray(either)) {
    return compareLists(path, Array.isArray(before) ? before : [], Array.isArray(after) ? after : [], scope);
  }
  if (!scope.secret && [before, after].some((value) => typeof value === 'string' && value.includes('\n'))) {
    return [
      `@@ ${path || 'value'} @@`,
      ...compareEntries(textLines(before, scope), textLines(after, scope), CONTEXT_LINES, scope),
    ];
  }
  const entries = (value: unknown): Entry[] => (value === undefined ? [] : [scalar(path, value, scope)]);
  return compareEntries(entries(before), entries(after), 0, scope);
}

function compareFields(path: string, before: Fields, after: Fields, scope: Scope): string[] {
  const own = (fields: Fields, key: string): unknown => (Object.hasOwn(fields, key) ? fields[key] : undefined);
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) => {
    const secret = !scope.isExact && (scope.secret || isSecretField(key, before, after));
    return compare(path ? `${path}.${label(key)}` : label(key), own(before, key), own(after, key), {
      ...scope,
      secret,
    });
  });
}

function compareLists(path: string, before: unknown[], after: unknown[], scope: Scope): string[] {
  if ([...before, ...after].every((item) => shapeOf(item) === 'scalar')) {
    const entries = (list: unknown[]): Entry[] => list.map((item) => scalar(`${path}[]`, item, scope));
    return compareEntries(entries(before), entries(after), 0, scope);
  }
  for (const field of NAME_FIELDS) {
    const [old, current] = [byName(before, field), byName(after, field)];
    if (old && current) return compareNamed(path, old, current, scope);
  }
  // Without names, set aside the equal ends, so that one insertion does not show as a change to every later item.
  const [head, tail] = equalEnds(before, after, isDeepStrictEqual);
  const [old, current] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  return Array.from({ length: Math.max(old.length, current.length) }, (_, index) =>
    compare(`${path}[${head + index}]`, old[index], current[index], scope),
  ).flat();
}

function compareNamed(path: string, before: Map<string, Fields>, after: Map<string, Fields>, scope: Scope): string[] {
  const changes = [...new Set([...before.keys(), ...after.keys()])].flatMap((name) =>
    compare(`${path}[${label(name)}]`, before.get(name), after.get(name), scope),
  );
  // Callbacks and rules run in order, so a move is a change.
  const order = (of: Map<string, Fields>): string[] =>
    [...of.keys()].filter((name) => before.has(name) && after.has(name)).map(label);
  return [
    ...changes,
    ...compare(`${path} (order)`, order(before).join(', '), order(after).join(', '), { ...scope, secret: false }),
  ];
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

function compareEntries(before: Entry[], after: Entry[], context: number, { mostChars, isExact }: Scope): string[] {
  const runs = align(before, after, (entry) => entry.raw, MOST_LINE_EDITS);
  const unchanged = (entries: Entry[]): string[] => entries.map((entry) => `  ${clip(entry.show(), LONG_LINE_CHARS)}`);
  if (runs.every((run) => 'same' in run)) return [];
  // Bounds the text that is masked and marked. Marking shortens lines, so it is more than the longest diff.
  let roomChars = 2 * mostChars;
  const fitting = (entries: Entry[]): Entry[] => entries.filter(({ raw }) => (roomChars -= raw.length) > -raw.length);
  return runs.flatMap((run, index) => {
    if (roomChars <= 0) return [CUT];
    if (!('same' in run))
      return [...changedLines(fitting(run.removed), fitting(run.added), isExact), ...(roomChars > 0 ? [] : [CUT])];
    if (context === 0) return [];
    const lead = index > 0 ? run.same.slice(0, context) : [];
    const trail = index < runs.length - 1 ? run.same.slice(lead.length).slice(-context) : [];
    const isCut = index > 0 && lead.length + trail.length < run.same.length;
    return [...unchanged(lead), ...(isCut ? ['  …'] : []), ...unchanged(trail)];
  });
}

function changedLines(removed: Entry[], added: Entry[], isExact = false): string[] {
  const [old, current] = [removed.map((entry) => entry.show()), added.map((entry) => entry.show())];
  const rawOf = new Map(old.map((shown, index) => [shown, removed[index]?.raw]));
  const notes = current.map((shown, index) =>
    rawOf.has(shown) && rawOf.get(shown) !== added[index]?.raw ? ' (secret changed)' : '',
  );
  const [oldLong, currentLong] = [longLines(old), longLines(current)];
  for (const [pair, from] of oldLong.slice(0, isExact ? 0 : MOST_MARKED_LINES).entries()) {
    const to = currentLong[pair];
    const marked = to === undefined ? undefined : markWords(old[from] ?? '', current[to] ?? '');
    if (marked && to !== undefined) [old[from], current[to]] = marked;
  }
  return [...old.map((line) => `- ${line}`), ...current.map((line, index) => `+ ${line}${notes[index]}`)];
}

/** The positions of the lines in which a reader would have to search for the change. */
function longLines(lines: string[]): number[] {
  return lines.flatMap((line, index) => (line.length > LONG_LINE_CHARS / 2 ? [index] : []));
}

function textLines(value: unknown, { isExact }: Scope): Entry[] {
  if (value === undefined) return [];
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (isExact) return text.split('\n').map((raw) => ({ raw, show: () => raw }));
  const keyless = maskPrivateKeys(text).split('\n');
  return text.split('\n').map((raw, index) => ({ raw, show: () => masked(keyless[index] ?? MASK) }));
}

function masked(line: string): string {
  return maskSecrets(line.slice(0, MOST_LINE_CHARS)) + (line.length > MOST_LINE_CHARS ? '…' : '');
}

function scalar(path: string, value: unknown, { secret, isExact }: Scope): Entry {
  const raw = JSON.stringify(value ?? null);
  const shown = (): string =>
    typeof value === 'string' && !isExact ? JSON.stringify(masked(value.replace(APP_PREFIX, ''))) : raw;
  return { raw, show: () => `${path || 'value'}: ${secret && typeof value !== 'boolean' ? MASK : shown()}` };
}

/** A key or name in a path. The last part of a resource name is enough to tell it from its siblings. */
function label(name: string): string {
  return maskSecrets(name.slice(0, 1_000).replace(/^projects\/.*\//, '')).replace(/\s+/g, ' ');
}

function shapeOf(value: unknown): 'list' | 'fields' | 'scalar' {
  return Array.isArray(value) ? 'list' : isFields(value) ? 'fields' : 'scalar';
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
