import { z } from 'zod';
import type { Unknown } from '../process/unknowns.js';
import { anyJson, isJson, type Json } from './json.js';

// A survey walks an answer beside its schema, and reports where they differ. Paths are built from the schema, so they
// hold nobody's data: it never enters a free-form object or an unknown field, and writes a map's keys as `*`.

export type Report = (kind: Unknown['kind'], path: string, type: string) => void;
type Walk = (raw: unknown, path: string, report: Report) => void;

/** As Google spells a field. Any other key may be data. */
const FIELD_NAME = /^(?=.{1,48}$)[a-z]+(?:\d{0,2}(?:[A-Z]|_[a-z])[a-z]*)*$/;

const walks = new WeakMap<z.core.$ZodType, Walk>();
/** The names of all of a message's fields. */
const published = new WeakMap<z.core.$ZodType, Set<string>>();

export function typeOf(raw: unknown): string {
  if (raw === undefined) return 'absent';
  return raw === null ? 'null' : Array.isArray(raw) ? 'array' : typeof raw;
}

export function survey(schema: z.core.$ZodType, raw: unknown, path: string, report: Report): void {
  let walk = walks.get(schema);
  if (!walk) walks.set(schema, (walk = walkOf(schema)));
  walk(raw, path, report);
}

function walkOf(schema: z.core.$ZodType): Walk {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault)
    return (raw, path, report) => raw === undefined || survey(schema.unwrap(), raw, path, report);
  if (schema instanceof z.ZodCatch) return (raw, path, report) => survey(schema.unwrap(), raw, path, report);
  if (schema instanceof z.ZodPipe) return (raw, path, report) => survey(schema.in, raw, path, report);
  if (schema instanceof z.ZodObject) return fieldsWalk(schema);
  return (raw, path, report) => {
    if (schema instanceof z.ZodArray && Array.isArray(raw))
      for (const item of raw) survey(schema.element, item, `${path}[]`, report);
    else if (schema instanceof z.ZodRecord && isJson(raw))
      for (const item of Object.values(raw)) survey(schema.valueType, item, `${path}.*`, report);
    else if (!z.safeParse(schema, raw).success) report('unreadable', path, typeOf(raw));
  };
}

function fieldsWalk(schema: z.ZodObject): Walk {
  const fields = new Map<string, z.core.$ZodType>(Object.entries(schema.shape));
  const required = [...fields].filter(([, field]) => !z.safeParse(field, undefined).success).map(([key]) => key);
  const known = published.get(schema);
  return (raw, path, report) => {
    if (!isJson(raw)) return report('unreadable', path, typeOf(raw));
    for (const key in raw) {
      const field = fields.get(key);
      if (field) survey(field, raw[key], `${path}.${key}`, report);
      else if (known && !known.has(key) && key !== '@type')
        report('new', `${path}.${FIELD_NAME.test(key) ? key : '*'}`, typeOf(raw[key]));
    }
    for (const key of required) if (!(key in raw)) report('unreadable', `${path}.${key}`, 'absent');
  };
}

/** One of Google's messages. `unused` names its other published fields; any further one is new. */
export function message<Shape extends z.ZodRawShape>(shape: Shape, unused = ''): z.ZodObject<Shape> {
  const schema = z.object(shape);
  published.set(schema, new Set([...Object.keys(shape), ...unused.split(' ').filter(Boolean)]));
  return schema;
}

/**
 * An enum that may gain values. A new one is passed on as it is, and reported without its name. It comes as a number
 * from a server that has no name for it yet.
 */
export function choice(values: string): z.ZodType<string> {
  const schema = z.union([z.string(), z.int().transform((number) => (number ? String(number) : ''))]);
  const known = new Set(values.split(' '));
  walks.set(schema, (raw, path, report) => {
    const value = schema.safeParse(raw).data;
    if (value === undefined) report('unreadable', path, typeOf(raw));
    else if (value && !known.has(value) && !value.endsWith('_UNSPECIFIED')) report('new', path, 'enum value');
  });
  return schema.default('');
}

/** The fields of a `google.protobuf.Struct`, which, unlike a message, may write null for one that is not set. */
export function struct<T>(schema: z.ZodType<T>): z.ZodType<T> {
  const withoutNulls = (raw: unknown): unknown =>
    isJson(raw) ? Object.fromEntries(Object.entries(raw).filter(([, value]) => value !== null)) : raw;
  const tolerant = z.preprocess(withoutNulls, schema);
  walks.set(tolerant, (raw, path, report) => survey(schema, withoutNulls(raw), path, report));
  return tolerant;
}

/** Has `schema` surveyed as another one, which may depend on what came. */
export function surveyedAs<Schema extends z.ZodType>(schema: Schema, pick: (raw: unknown) => z.ZodType): Schema {
  walks.set(schema, (raw, path, report) => survey(pick(raw), raw, path, report));
  return schema;
}

/** An object that must fit `schema`, and is kept as it came. */
export function whole(schema: z.ZodType): z.ZodType<Json> {
  return surveyedAs(
    z.custom<Json>((raw) => schema.safeParse(raw).success),
    () => schema,
  );
}

/** A tree of `node`s, kept as it came. It is walked with no recursion, so that no depth can exhaust the stack. */
export function tree(node: z.ZodType, childrenKey: string): z.ZodType<Json> {
  const schema = anyJson.clone();
  walks.set(schema, (root, path, report) => {
    for (const stack = [root]; stack.length > 0;) {
      const raw = stack.pop();
      survey(node, raw, raw === root ? path : `${path}.${childrenKey}[]`, report);
      const children = isJson(raw) && raw[childrenKey];
      if (Array.isArray(children)) for (const child of children) if (isJson(child)) stack.push(child);
    }
  });
  return schema;
}
