import { invalid } from './errors.js';
import type { Json } from './wire.js';

/** A field maps to `true` where all of it is wanted. */
interface Mask extends Map<string, Mask | true> {}

/** Reads `a,b/c,d(e,f)`. */
function parseMask(text: string): Mask {
  const tokens = text.replaceAll(' ', '').match(/[(),/.]|[^(),/.]+/g) ?? [];
  const refuse = (): never => {
    throw invalid(`Invalid field selection ${text}`);
  };
  function field(into: Mask): void {
    const name = tokens.shift() ?? '';
    if (!/^\w+$/.test(name)) refuse();
    if (!['(', '/', '.'].includes(tokens[0] ?? '')) return void into.set(name, true);
    const earlier = into.get(name);
    const inner: Mask = earlier instanceof Map ? earlier : new Map();
    if (earlier !== true) into.set(name, inner);
    if (tokens.shift() !== '(') return field(inner);
    fields(inner);
    if (tokens.shift() !== ')') refuse();
  }
  function fields(into: Mask): void {
    do field(into);
    while (tokens[0] === ',' && tokens.shift());
  }
  const mask: Mask = new Map();
  fields(mask);
  return tokens.length > 0 ? refuse() : mask;
}

function select(value: unknown, mask: Mask | true): unknown {
  if (mask === true || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => select(item, mask));
  const kept = Object.entries(value).flatMap(([key, field]) => {
    const inner = mask.get(key);
    return inner ? [[key, select(field, inner)]] : [];
  });
  return Object.fromEntries(kept);
}

/** A partial response, as the `fields` parameter asks for. */
export function onlyFields(answer: Json, fields: string | null): unknown {
  return fields ? select(answer, parseMask(fields)) : answer;
}
