import { diffChars } from 'diff';
import { z } from 'zod';
import { pathInApp } from '../google/names.js';
import { app, ids, people, places } from './config-values.js';

// What arc.yml may hold. Each message follows the name of its key.

const SHORT_NAME = /^\p{L}[\p{L}\p{N} _.-]{0,39}$/u;
const MEMBER_ID = /^[UW][A-Z0-9]{2,}$/;
const DEPLOYMENT = /^(?:projects\/[^/]+\/locations\/[^/]+\/apps\/[^/]+\/deployments\/)?(\w[\w.-]*)$/;

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A check of a mapping that runs even if its values are wrong, so that all mistakes are reported together. */
function eachKey(
  mistake: (key: string, mapping: Record<string, unknown>) => string | undefined,
): z.core.$ZodCheck<unknown> {
  const check = (mapping: unknown, context: z.RefinementCtx): void => {
    if (!isMapping(mapping)) return;
    for (const key of Object.keys(mapping)) {
      const message = mistake(key, mapping);
      if (message) context.addIssue({ code: 'custom', path: [key], message });
    }
  };
  return z.superRefine(check, { when: () => true });
}

function isTypoOf(typed: string, key: string): boolean {
  const changes = diffChars(typed.toLowerCase(), key).filter(({ added, removed }) => added || removed);
  return changes.reduce((sum, { count }) => sum + count, 0) <= key.length / 2;
}

/** A misspelt key would silently drop a rule, so it is a mistake. */
function onlyKeys(shape: object, of: string, hint = ''): z.core.$ZodCheck<unknown> {
  const known = Object.keys(shape);
  return eachKey((key) => {
    if (known.includes(key)) return undefined;
    const meant = known.find((each) => isTypoOf(key, each));
    return `is not a key of ${of}. ${meant ? `Did you mean ${meant}?` : `Use ${known.join(', ')}.${hint}`}`;
  });
}

const NO_VALUE = 'has no value. Give one, or remove the line. A # begins a comment, so write a channel by its id.';

/** A YAML list, or one line with commas. */
function list(item: z.ZodType<string[], string>, example = 'U0123ABCD, U0456EFGH'): z.ZodType<string[]> {
  const text = z.string(`must be a list of ids, as in [${example}].`).min(1, NO_VALUE);
  return z
    .preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(text.pipe(item)))
    .transform((lists) => [...new Set(lists.flat())]);
}

const channelIds = list(ids(/^[CG][A-Z0-9]{2,}$/, "Use a channel's id (channel details > Channel ID)."));

/** Only commas separate them, so that a display name such as "Web preview" is not taken for two ids. */
const deploymentIds = z.string().transform((text, context) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean)
    .map((item) => {
      const id = DEPLOYMENT.exec(item)?.[1];
      if (!id)
        context.addIssue(
          `holds "${item}", which is not a deployment's id. Use its resource name, or the part after "deployments/". Separate several by commas.`,
        );
      return id ?? item;
    }),
);

const appShape = {
  app,
  production: z.stringbool({ error: 'must be true or false.' }).optional(),
  editors: list(people).optional(),
  users: list(people).optional(),
  listeners: list(people).optional(),
  channels: list(places)
    .refine((channels) => channels.length > 0, 'is empty, so the app could be used nowhere. Name one, or remove it.')
    .optional(),
  home: channelIds.optional(),
  approvals: channelIds
    .refine((channels) => channels.length === 1, 'must be one channel.')
    .transform(([channel]) => channel)
    .optional(),
  previews: list(deploymentIds, 'web-preview, staging').optional(),
};

const oneApp = z
  .looseObject(
    appShape,
    'must have its settings below it, further indented, beginning with "app: projects/…". If it is a setting of the app above, indent it further.',
  )
  .check(onlyKeys(appShape, 'an app'));

/** Two entries for one app would give it two sets of rules. */
function clash(name: string, apps: Record<string, unknown>): string | undefined {
  if (!SHORT_NAME.test(name))
    return 'cannot be a short name. Begin with a letter, and use up to 40 letters, digits, spaces, dots, - and _.';
  const resourceOf = (key: string): string => {
    const entry = apps[key];
    return isMapping(entry) && typeof entry.app === 'string' ? entry.app : '';
  };
  const names = Object.keys(apps);
  for (const earlier of names.slice(0, names.indexOf(name))) {
    if (earlier.toLowerCase() === name.toLowerCase()) return `differs from ${earlier} only in case. Rename one.`;
    if (pathInApp(resourceOf(earlier), resourceOf(name)) === '')
      return `is the same app as ${earlier}. Keep one, or if they do differ, name both projects by id.`;
  }
  return undefined;
}

const NOT_EMAIL = 'must be a Google address, as in someone@example.com.';

/** A heading with nothing below it. */
function orEmpty<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => value || {}, schema).prefault({});
}

const fileShape = {
  apps: orEmpty(
    z
      .record(z.string(), oneApp, 'must hold short names, as in "prod:", with no dash before them.')
      .check(eachKey(clash)),
  ),
  accounts: orEmpty(
    z
      .record(
        z.string(),
        z.string(NOT_EMAIL).trim().toLowerCase().pipe(z.email(NOT_EMAIL)),
        'must hold lines such as "U0123ABCD: someone@example.com", with no dash before them.',
      )
      .check(eachKey((id) => (MEMBER_ID.test(id) ? undefined : 'is not a member id. Use profile > Copy member ID.'))),
  ),
};

export const fileSchema = z
  .looseObject(fileShape, 'must begin with "apps:".')
  .check(onlyKeys(fileShape, 'the file', ' If it belongs to the lines above, indent it.'))
  .transform(({ apps, accounts }) => ({
    apps: Object.entries(apps).map(
      ([shortName, { app: name, production, editors, users, listeners, channels, home, approvals, previews }]) => ({
        name,
        shortName,
        production,
        editors,
        users,
        listeners,
        channels,
        home,
        approvals,
        previews,
      }),
    ),
    accounts,
  }));

export type AppFile = z.output<typeof fileSchema>;
