import { z } from 'zod';
import { parseApp } from '../google/names.js';
import { normalise } from '../ui/normalise.js';

// Values that both the environment and arc.yml hold.

const APP_FORM = "projects/PROJECT/locations/LOCATION/apps/APP, or the app's address in the CX Agent Studio console";

export function required(fix: string): z.ZodString {
  return z.string({ error: `is missing. ${fix}` });
}

export const app = required(`Set it to ${APP_FORM}.`).transform((text, context) => {
  const name = parseApp(normalise(text));
  if (!name) context.addIssue(`holds "${text}", which names no app. Use ${APP_FORM}.`);
  return name ?? z.NEVER;
});

export const words = z.string().transform((text) =>
  normalise(text)
    .split(/[\s,;\p{Quotation_Mark}]+/u)
    .filter(Boolean),
);

/** A name that stands where an id belongs. */
export interface Name {
  of: 'channel' | 'person or group';
  typed: string;
}

const PASTED = /^(?:<[@#]|<!subteam\^|https:\/\/.+\/(?:archives|team|client\/\w+)\/)(\w+)/i;
const LIKE_ID = /^(\*|DM|[CDGSUW][A-Z0-9]{2,})$/i;

/** A word such as "general", "Sam" or "dev2" only looks like an id. */
function isName(word: string): boolean {
  if (PASTED.test(word) || word.includes('://')) return false;
  return !LIKE_ID.test(word) || (/[a-z]/.test(word) && /^[a-z]{3,}\d*$/i.test(word));
}

/** Spaces part ids too, but not the words of a person's name. */
function itemsOf(text: string, of: Name['of']): string[] {
  return normalise(text)
    .split(/[,;"\n]/)
    .flatMap((part) => {
      const items: string[] = [];
      for (const word of words.parse(part)) {
        const last = items.at(-1);
        const goesOn = of !== 'channel' && last && isName(last) && isName(word) && !word.includes('@');
        items.push(goesOn ? `${items.pop()} ${word}` : word);
      }
      return items;
    });
}

/** Accepts ids as people paste them: bare, as a mention, or inside a Slack link. */
export function ids(pattern: RegExp, fix: string, of: Name['of'] = 'channel'): z.ZodType<string[], string> {
  return z.string().transform((text, context) =>
    itemsOf(text, of).map((item) => {
      const id = (PASTED.exec(item)?.[1] ?? item).toUpperCase();
      const refusal = `holds "${item}", which is not an id. ${fix}`;
      // Names change and can be taken over, so rules hold ids.
      if (isName(item)) context.addIssue(`${refusal} \`arc-slack doctor\` finds the id of this ${of}.`);
      else if (!pattern.test(id)) context.addIssue(refusal);
      return id;
    }),
  );
}

const REFUSED_NAME = /(holds "([^"]+)", which is not an id\.).* `arc-slack doctor` finds the id of this (.+?)\./g;

/** The names that a refusal of the settings lists, and that refusal without its pointers to doctor. */
export function refusedNames(refusal: string): { names: Name[]; rest: string } {
  const names = [...refusal.matchAll(REFUSED_NAME)].map(([, , typed, of]) => ({ of, typed }) as Name);
  return { names, rest: refusal.replace(REFUSED_NAME, '$1') };
}

export const people = ids(
  /^(\*|[UWS][A-Z0-9]{2,})$/,
  'Use member ids (profile > Copy member ID), user-group ids (S…) or *, separated by commas.',
  'person or group',
);

export const places = ids(
  /^(\*|DM|[CGD][A-Z0-9]{2,})$/,
  'Use channel ids (channel details > Channel ID), dm or *, separated by commas.',
);
