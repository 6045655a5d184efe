import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { z } from 'zod';
import type { AppRules } from '../access/rules.js';
import { SetupError } from '../process/setup-error.js';
import { closedApps, rulesOf } from './config-access.js';
import { appProblems, appsOf } from './config-apps.js';
import { readAppFile } from './config-file.js';
import { identityProblems, publicUrl, secretKeys } from './config-identity.js';
import { quoteNamesInEnv } from './config-names.js';
import type { AppFile } from './config-schema.js';
import { app, people, places, required, words } from './config-values.js';

function token(prefix: string, fix: string): z.ZodString {
  return required(fix).regex(new RegExp(`^${prefix}[\\w.-]+$`), `must be one word that begins with ${prefix}. ${fix}`);
}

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
  ARC_CONFIG: z.string().optional(),
  ARC_APP: app,
  ARC_APPS: words.pipe(z.array(app)).default([]),
  ARC_TRANSPORT: choice(['stream', 'poll']).default('stream'),
  ARC_STREAMING: choice(['auto', 'edit']).default('auto'),
  ARC_EDITORS: people.default([]),
  ARC_USERS: people.optional(),
  ARC_CHANNELS: places
    .refine(
      (channels) => channels.length > 0,
      'names no place, so the bot would answer nowhere. Name one, or remove it.',
    )
    .default(['*']),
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
  ARC_IDENTITY: choice(['shared', 'personal']).default('shared'),
  GOOGLE_CLIENT_ID: z.string().optional(),
  GOOGLE_CLIENT_SECRET: z.string().optional(),
  ARC_SECRET_KEY: secretKeys.optional(),
  ARC_PUBLIC_URL: publicUrl(endpoint).optional(),
  GOOGLE_OAUTH_URL: endpoint.optional(),
  ARC_READS_PER_MINUTE: number(10, 10_000_000, 1).default(600),
  SLACK_RATE_FACTOR: number(0.1, 10_000, 0.01).default(1),
  SLACK_API_URL: endpoint.default('https://slack.com/api'),
  ARC_API_URL: endpoint.default('https://ces.googleapis.com'),
  ARC_STORAGE_URL: endpoint.default('https://storage.googleapis.com'),
  PORT: number(0, 65_535).default(3000),
  METRICS_PORT: number(0, 65_535).optional(),
  LOG_LEVEL: choice(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']).default('info'),
});

const appSettings = settings.pick({
  ARC_APPS: true,
  ARC_TRANSPORT: true,
  ARC_EDITORS: true,
  ARC_USERS: true,
  ARC_CHANNELS: true,
  ARC_IDENTITY: true,
});

export interface Config extends z.output<typeof settings> {
  /** Every app, from arc.yml and the environment. The default, ARC_APP, comes first. */
  apps: AppRules[];
  /** Google addresses in lower case, by Slack user id. */
  accounts: Record<string, string>;
  /** What arc.yml itself says, without defaults. */
  file?: AppFile;
}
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

function listed(heading: string, problems: string[]): string[] {
  return problems.length > 0 ? [heading, ...problems.map((problem) => `  - ${problem}`)] : [];
}

function refuse(problems: string[], inFile: string[] = []): never {
  const lines = [...listed('Fix these settings, in the environment or in .env:', problems), ...inFile];
  throw new SetupError(lines.join('\n'));
}

function problemsOf(error: z.ZodError | undefined): string[] {
  return [...new Set(error?.issues.map((issue) => `${String(issue.path[0])} ${issue.message}`))];
}

/** Judges the apps even while a token or ARC_APP is wrong, so that a first start lists all that it lacks. */
function judgeApps(given: Environment, file: AppFile | undefined): { ofSettings: string[]; ofFile: string[] } {
  const { data } = appSettings.extend({ ARC_APP: app.catch(file?.apps[0]?.name ?? '') }).safeParse(given);
  if (!data) return { ofSettings: [], ofFile: [] };
  const apps = appsOf(data, file);
  const { ofSettings, ofFile } = closedApps(rulesOf(data, apps));
  return { ofSettings: [...appProblems(apps, data.ARC_TRANSPORT), ...ofSettings], ofFile };
}

export function parseConfig(environment: Environment): Config {
  const given = tidy(environment);
  const { file, problems: inFile = [] } = given.ARC_CONFIG ? readAppFile(given.ARC_CONFIG) : {};
  // ARC_APP may be a short name, or be left to the file.
  const wanted = given.ARC_APP?.toLowerCase();
  const chosen = file?.apps.find(({ shortName }) => !wanted || shortName.toLowerCase() === wanted);
  given.ARC_APP = chosen?.name ?? given.ARC_APP;
  const { data, error } = settings.safeParse(given);
  const problems = problemsOf(error).filter((problem) => inFile.length === 0 || !problem.startsWith('ARC_APP '));
  if (!given.SLACK_APP_TOKEN && !given.SLACK_SIGNING_SECRET) {
    problems.push(
      'SLACK_APP_TOKEN is missing. Make one with connections:write under Basic Information > App-Level Tokens, ' +
        'or set SLACK_SIGNING_SECRET to use HTTP mode.',
    );
  }
  problems.push(...identityProblems(given));
  const ports = settings.pick({ PORT: true, METRICS_PORT: true }).safeParse(given).data;
  if (ports?.METRICS_PORT && ports.METRICS_PORT === ports.PORT)
    problems.push(`METRICS_PORT is ${ports.PORT}, and so is PORT. Give the metrics a port of their own, such as 9464.`);
  if (inFile.length === 0) {
    const { ofSettings, ofFile } = judgeApps(given, file);
    problems.push(...ofSettings);
    inFile.push(...ofFile);
  }
  if (!data || problems.length + inFile.length > 0) refuse(problems, listed(`Fix ${given.ARC_CONFIG}:`, inFile));
  return { ...data, apps: appsOf(data, file), accounts: file?.accounts ?? {}, file };
}

/** Each setting by itself, for when they are wrong as a whole: which are given, and the values that are sound. */
export function eachSetting(environment: Environment): { given: string[]; sound: Partial<Config> } {
  const given = tidy(environment);
  const sound = Object.entries(settings.shape).map(([name, schema]) => [name, schema.safeParse(given[name]).data]);
  return { given: Object.keys(given), sound: Object.fromEntries(sound) };
}

export function isPersonal(environment: Environment): boolean {
  return tidy(environment).ARC_IDENTITY?.toLowerCase() === 'personal';
}

export function parsePort(environment: Environment): number {
  const { data, error } = settings.pick({ PORT: true }).safeParse(tidy(environment));
  return data?.PORT ?? refuse(problemsOf(error));
}

/** For `backup` and `restore`, which need no other setting. */
export function parseStorePlace(environment: Environment): { dataDir: string; redisUrl?: string } {
  const { data, error } = settings.pick({ ARC_DATA_DIR: true, REDIS_URL: true }).safeParse(tidy(environment));
  return data ? { dataDir: data.ARC_DATA_DIR, redisUrl: data.REDIS_URL } : refuse(problemsOf(error));
}

/** Adds the file's settings to the process's own, where libraries find theirs (credentials, proxies) too. */
export function loadEnvFile(path: string, environment: Environment): void {
  if (!existsSync(path)) return;
  for (const [name, value] of Object.entries(parseEnv(quoteNamesInEnv(new TextDecoder().decode(readFileSync(path)))))) {
    const key = name.trim().toUpperCase();
    if (!environment[key]?.trim()) environment[key] = value;
  }
}

/** Without ARC_CONFIG, the folder's arc.yml counts. Its other spelling does too, or its rules would go unheeded. */
export function findAppFile(folder: string, environment: Environment): void {
  const found = ['arc.yml', 'arc.yaml'].map((name) => join(folder, name)).find((path) => existsSync(path));
  if (found && !tidy(environment).ARC_CONFIG) environment.ARC_CONFIG = found;
}
