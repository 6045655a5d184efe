import { z } from 'zod';

export type Json = Record<string, unknown>;

export function isJson(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined for what is not JSON; the parser's own error would quote the text. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

// Google leaves defaults out, so an absent field reads as its default. One of another type is unknown, and fails.

export const text = z.string().default('');
export const maybeText = z
  .string()
  .transform((given) => given || undefined)
  .optional();
export const flag = z.boolean().default(false);
/** An int64 comes as a string. */
export const count = z
  .custom<number | string>((given) => typeof given === 'number' || (typeof given === 'string' && /^-?\d+$/.test(given)))
  .transform(Number)
  .default(0);
export const time = z
  .string()
  .refine((stamp) => !Number.isNaN(Date.parse(stamp)))
  .default('');
/** Free-form: its keys are people's data, so nothing looks inside. */
export const anyJson = z.custom<Json>(isJson);
export const json = anyJson.default(() => ({}));

export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(item).default(() => []);
}

// These leave out what they cannot read. They are for facts on which nothing rests, and for what a model wrote.

export const looseText = text.catch('');
export const looseMaybeText = maybeText.catch(undefined);
export const looseJson = json.catch(() => ({}));

export function loose<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.optional().catch(undefined);
}

export function looseList<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return list(loose(item))
    .transform((items) => items.filter((each) => each !== undefined))
    .catch(() => []);
}
