import { z } from 'zod';
import { parseApp } from '../google/names.js';

// Values that both the environment and arc.yml hold.

const APP_FORM = "projects/PROJECT/locations/LOCATION/apps/APP, or the app's address in the CX Agent Studio console";

/** Other keyboards, chats and web pages bring wide letters, odd spaces and marks that nobody sees. */
export function asItLooks(text: string): string {
  return text
    .normalize('NFKC')
    .replaceAll('、', ',')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '');
}

export function required(fix: string): z.ZodString {
  return z.string({ error: `is missing. ${fix}` });
}

export const app = required(`Set it to ${APP_FORM}.`).transform((text, context) => {
  const name = parseApp(asItLooks(text));
  if (!name) context.addIssue(`holds "${text}", which names no app. Use ${APP_FORM}.`);
  return name ?? z.NEVER;
});

export const words = z.string().transform((text) =>
  asItLooks(text)
    .split(/[\s,;\p{Quotation_Mark}]+/u)
    .filter(Boolean),
);

/** Accepts ids as people paste them: bare, as a mention, or inside a Slack link. */
export function ids(pattern: RegExp, fix: string): z.ZodType<string[], string> {
  return words.transform((items, context) =>
    items.map((item) => {
      const pasted = /^(?:<[@#]|<!subteam\^|https:\/\/.+\/(?:archives|team|client\/\w+)\/)(\w+)/i.exec(item);
      const id = (pasted?.[1] ?? item).toUpperCase();
      // A lower-case word without a digit is a name such as "general", which only looks like an id.
      const isName = /^[a-z]{3,}$/.test(item);
      if (isName || !pattern.test(id)) context.addIssue(`holds "${item}", which is not an id. ${fix}`);
      return id;
    }),
  );
}

export const people = ids(
  /^(\*|[UWS][A-Z0-9]{2,})$/,
  'Use member ids (profile > Copy member ID), user-group ids (S…) or *, separated by commas.',
);

export const places = ids(
  /^(\*|DM|[CGD][A-Z0-9]{2,})$/,
  'Use channel ids (channel details > Channel ID), dm or *, separated by commas.',
);
