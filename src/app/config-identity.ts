import { z } from 'zod';
import { KEY_BYTES } from '../google/sign-in/vault.js';
import { words } from './config-values.js';

// The settings of ARC_IDENTITY=personal.

export const CALLBACK_PATH = '/google/callback';

/** Nothing listens there. The browser shows an error, and its address holds what the person then pastes. */
const PASTED_ORIGIN = 'http://127.0.0.1:53917';

const MAKE_KEY = 'Make one with `openssl rand -base64 32`.';

const key = z
  .string()
  .refine(
    (text) => /^[\w+/-]+=?$/.test(text) && Buffer.from(text, 'base64').length === KEY_BYTES,
    `must be ${KEY_BYTES} bytes in base64, or several such keys with commas between them. ${MAKE_KEY}`,
  )
  .transform((text) => Buffer.from(text, 'base64'));

export const secretKeys = words.pipe(z.tuple([key], key));

/** The address may be given without its scheme, or as the whole redirect URI. */
export function publicUrl(endpoint: z.ZodType<string, string>): z.ZodType<string, string> {
  return z
    .string()
    .transform((text) => (text.includes('://') ? text : `https://${text}`))
    .pipe(endpoint)
    .refine((text) => !/[?#]/.test(text), 'must be an address without ? or #.')
    .transform((text) => text.replace(/\/(google\/callback|slack\/events)$/, ''));
}

/** What must be registered with the OAuth client. */
export function redirectUriOf(config: { ARC_PUBLIC_URL?: string }): string {
  return `${config.ARC_PUBLIC_URL ?? PASTED_ORIGIN}${CALLBACK_PATH}`;
}

export function identityProblems(given: Record<string, string | undefined>): string[] {
  if (given.ARC_IDENTITY?.toLowerCase() !== 'personal') return [];
  const client = 'Copy it from your OAuth client, under Google Auth Platform > Clients.';
  const fixes = { GOOGLE_CLIENT_ID: client, GOOGLE_CLIENT_SECRET: client, ARC_SECRET_KEY: MAKE_KEY };
  return Object.entries(fixes).flatMap(([name, fix]) =>
    given[name] ? [] : [`${name} is missing, and ARC_IDENTITY=personal needs it. ${fix}`],
  );
}
