import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { z } from 'zod';
import { parseApp } from './google/names.js';

/** Something that the person who runs the bot must fix. It is printed as it stands, without a stack. */
export class SetupError extends Error {}

const APP_FORM = "projects/PROJECT/locations/LOCATION/apps/APP, or the app's address in the CX Agent Studio console";

function required(fix: string): z.ZodString {
  return z.string({ error: `is missing. ${fix}` });
}

function token(prefix: string, fix: string): z.ZodString {
  return required(fix).regex(new RegExp(`^${prefix}[\\w.-]+$`), `must be one word that begins with ${prefix}. ${fix}`);
}

const app = required(`Set it to ${APP_FORM}.`).transform((text, context) => {
  const name = parseApp(text);
  if (!name) context.addIssue(`holds "${text}", which names no app. Use ${APP_FORM}.`);
  return name ?? z.NEVER;
});

const words = z.string().transform((text) => text.split(/[\s,;"']+/).filter(Boolean));

/** Accepts ids as people paste them: bare, as a mention, or inside a Slack link. */
function ids(pattern: RegExp, fix: string): z.ZodType<string[], string> {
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

const people = ids(
  /^(\*|[UWS][A-Z0-9]{2,})$/,
  'Use member ids (profile > Copy member ID), user-group ids (S…) or *, separated by commas.',
);

function choice<const T extends readonly [string, ...string[]]>(values: T): z.ZodType<T[number], string> {
  return z
    .string()
    .toLowerCase()
    .pipe(z.enum(values, `must be one of: ${values.join(', ')}.`));
}

function number(least: number, most: number, step = 1): z.ZodType<number> {
  const error = `must be a ${step === 1 ? 'whole ' : ''}number from ${least} to ${most}.`;
  return z.coerce.number({ error }).min(least, error).max(most, error).multipleOf(step, error);
}

const endpoint = z
  .string()
  .refine((text) => {
    const url = URL.parse(text);
    const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url?.hostname ?? '');
    return url?.protocol === 'https:' || (url?.protocol === 'http:' && loopback);
  }, 'must be an https:// address; plain http:// is for loopback only.')
  .transform((text) => text.replace(/\/+$/, ''));

const settings = z.object({
  SLACK_BOT_TOKEN: token('xoxb-', "Copy the Bot User OAuth Token from your Slack app's OAuth & Permissions page."),
  SLACK_APP_TOKEN: token(
    'xapp-',
    'Make one with connections:write under Basic Information > App-Level Tokens.',
  ).optional(),
  SLACK_SIGNING_SECRET: z.string().optional(),
  ARC_APP: app,
  ARC_APPS: words.pipe(z.array(app)).default([]),
  ARC_TRANSPORT: choice(['stream', 'poll']).default('stream'),
  ARC_STREAMING: choice(['auto', 'edit']).default('auto'),
  ARC_EDITORS: people.default([]),
  ARC_USERS: people.default(['*']),
  ARC_CHANNELS: ids(
    /^(\*|DM|[CGD][A-Z0-9]{2,})$/,
    'Use channel ids (channel details > Channel ID), dm or *, separated by commas.',
  ).default(['*']),
  ARC_BUCKET: z
    .string()
    .toLowerCase()
    .transform((text) => text.replace(/^gs:\/\/|\/+$/g, ''))
    .pipe(z.string().regex(/^[a-z0-9][\w.-]+[a-z0-9]$/, 'must be the name of a bucket, without a path.'))
    .optional(),
  ARC_RESTORE_POINTS: z.stringbool({ error: 'must be true or false.' }).default(true),
  ARC_MAX_TURNS: number(1, 10_000).default(200),
  ARC_DATA_DIR: z.string().default('./data'),
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: 'must begin with redis:// or rediss://.' }).optional(),
  GOOGLE_ACCESS_TOKEN: z
    .string()
    .regex(/^[\w.~+/=-]+$/, 'must be the token alone, as `gcloud auth print-access-token` prints it.')
    .optional(),
  SLACK_RATE_FACTOR: number(0.1, 10_000, 0.01).default(1),
  SLACK_API_URL: endpoint.default('https://slack.com/api'),
  ARC_API_URL: endpoint.default('https://ces.googleapis.com'),
  ARC_STORAGE_URL: endpoint.default('https://storage.googleapis.com'),
  PORT: number(0, 65_535).default(3000),
  LOG_LEVEL: choice(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']).default('info'),
});

export type Config = z.output<typeof settings>;
export type Environment = Record<string, string | undefined>;

export const SETTING_NAMES = Object.keys(settings.shape);

/** Docker's --env-file keeps quotes and spaces, and an empty value means "not set". */
function tidy(environment: Environment): Environment {
  const entries = SETTING_NAMES.map((name): [string, string | undefined] => [
    name,
    environment[name]
      ?.trim()
      .replace(/^["'“‘]([^"']*)["'”’]$/, '$1')
      .trim(),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

function refuse(problems: string[]): never {
  const list = problems.map((problem) => `  - ${problem}`).join('\n');
  throw new SetupError(`Fix these settings, in the environment or in .env:\n${list}`);
}

function problemsOf(error: z.ZodError | undefined): string[] {
  return [...new Set(error?.issues.map((issue) => `${String(issue.path[0])} ${issue.message}`))];
}

export function parseConfig(environment: Environment): Config {
  const given = tidy(environment);
  const { data, error } = settings.safeParse(given);
  const problems = problemsOf(error);
  if (!given.SLACK_APP_TOKEN && !given.SLACK_SIGNING_SECRET) {
    problems.push(
      'SLACK_APP_TOKEN is missing. Make one with connections:write under Basic Information > App-Level Tokens, ' +
        'or set SLACK_SIGNING_SECRET to use HTTP mode.',
    );
  }
  if (data?.ARC_TRANSPORT === 'poll' && data.ARC_EDITORS.length === 0) {
    problems.push('ARC_EDITORS is missing. Only editors may ask with ARC_TRANSPORT=poll, which has no approval cards.');
  }
  return data && problems.length === 0 ? data : refuse(problems);
}

export function parsePort(environment: Environment): number {
  const { data, error } = settings.pick({ PORT: true }).safeParse(tidy(environment));
  return data?.PORT ?? refuse(problemsOf(error));
}

/** Adds the file's settings to the process's own, where libraries find theirs (credentials, proxies) too. */
export function loadEnvFile(path: string, environment: Environment): void {
  if (!existsSync(path)) return;
  for (const [name, value] of Object.entries(parseEnv(new TextDecoder().decode(readFileSync(path))))) {
    environment[name.trim().toUpperCase()] ||= value;
  }
}
