import { z } from 'zod';
import { Garbled } from '../store/garbled.js';
import { FORMAT_VERSION } from '../store/store.js';
import { migrate, unwrap } from './migrations/index.js';

/** A stored value that is damaged. */
export class Unreadable extends Error {
  override readonly name = 'Unreadable';
}

/** A value as it goes into the store: with the format that it is written in. */
export function seal(value: unknown): { format: number; value: unknown } {
  return { format: FORMAT_VERSION, value };
}

function migrated(name: string, stored: unknown, id: string): unknown {
  if (stored instanceof Garbled) throw new Unreadable(`this ${name} is not JSON`);
  const { format, value } = unwrap(stored);
  // It is whole, and a later release needs it as it is.
  if (format > FORMAT_VERSION) throw new Error(`this ${name} is in format ${format}, which needs a later release`);
  try {
    return migrate(name, value, format, id);
  } catch {
    throw new Unreadable(`this ${name} does not have the shape of format ${format}`);
  }
}

/** A value as it comes out: migrated to today's format, and parsed. `name` says what kind of thing it is. */
export function unseal<T>(name: string, schema: z.ZodType<T>, stored: unknown, id = ''): T {
  const parsed = schema.safeParse(migrated(name, stored, id));
  if (parsed.success) return parsed.data;
  // Only the places are named, because the values may be what people wrote.
  const places = parsed.error.issues.slice(0, 5).map((issue) => issue.path.join('.'));
  throw new Unreadable(`this ${name} cannot be read (at ${places.join(', ')})`);
}

/** Handlers by the name of their kind, each with the schema of the values that it handles. */
export type Kinds<Handler> = ReadonlyMap<string, Handler & { schema: z.ZodType }>;

/** Gathers the handlers of several owners. Two kinds of one name would take each other's stored values. */
export function kindsOf<Handler extends object>(
  ...owners: [schema: z.ZodType | undefined, handlers: Record<string, Handler> | undefined][]
): Kinds<Handler> {
  const kinds = new Map<string, Handler & { schema: z.ZodType }>();
  for (const [schema = z.never(), handlers = {}] of owners) {
    for (const [name, handler] of Object.entries(handlers)) {
      if (kinds.has(name)) throw new Error(`two kinds are named ${name}`);
      kinds.set(name, { ...handler, schema });
    }
  }
  return kinds;
}

/** The schema of a value of any of `kinds`, which it names in `field`. */
export function anyOf<T>(kinds: Kinds<object>, field: keyof T & string): z.ZodType<T> {
  return z.record(z.string(), z.unknown()).transform((value, context) => {
    const parsed = kinds.get(String(value[field]))?.schema.safeParse(value);
    if (parsed?.success) return parsed.data as T;
    for (const { path } of parsed?.error.issues ?? [{ path: [`${field}=${String(value[field]).slice(0, 40)}`] }])
      context.addIssue({ code: 'custom', path });
    return z.NEVER;
  });
}
