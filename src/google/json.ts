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

// The API is in beta and leaves defaults out, so a missing or odd field reads as its default.
export const text = z.string().catch('');
export const maybeText = z.string().min(1).optional().catch(undefined);
export const count = z.coerce.number().catch(0);
export const json = z.custom<Json>(isJson).catch(() => ({}));

export function maybe<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.optional().catch(undefined);
}

export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(maybe(item))
    .transform((items) => items.filter((each) => each !== undefined))
    .catch(() => []);
}
