import { accessSync, constants, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { release } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { AppRules } from '../../access/rules.js';
import { SetupError } from '../../process/setup-error.js';
import type { Unknowns } from '../../process/unknowns.js';
import { PACKAGE } from '../../process/version.js';
import { FORMAT_VERSION } from '../../store/store.js';
import { SETTING_NAMES, type Config, type eachSetting } from '../config.js';
import type { Finding } from './finding.js';
import { listedCause, listedUnknown } from './report-words.js';
import { readLeft, type Left } from './stored.js';

// People attach the report in public. So nothing is copied and then cleaned: each field is chosen here, and holds a
// number, a yes or no, or a word of the program's own.

/** What a run has learnt. It holds secrets. */
export interface Facts {
  settings: ReturnType<typeof eachSetting>;
  /** Absent if the settings are wrong. */
  config?: Config;
  /** `app` counts from 1, in the order of the settings. */
  findings: (Finding & { app?: number })[];
  /** What doctor's own calls met. */
  unknowns: Unknowns;
}

const LIBRARIES = [
  '@slack/bolt',
  '@slack/socket-mode',
  '@slack/web-api',
  'google-auth-library',
  'undici',
  'libsql',
  'ioredis',
  'bullmq',
];

/** Their values are numbers or one of a few fixed words. Of any other setting the report says only that it is set. */
const SHOWN = new Set([
  'ARC_TRANSPORT',
  'ARC_STREAMING',
  'ARC_IDENTITY',
  'ARC_RESTORE_POINTS',
  'ARC_MAX_TURNS',
  'ARC_READS_PER_MINUTE',
  'SLACK_RATE_FACTOR',
  'LOG_LEVEL',
]);

/** Not by `require`, as some libraries do not export their package.json. */
function versionOf(library: string): string | undefined {
  const folders = createRequire(import.meta.url).resolve.paths(library) ?? [];
  const file = folders.map((folder) => join(folder, library, 'package.json')).find((path) => existsSync(path));
  return file && JSON.parse(readFileSync(file, 'utf8')).version;
}

function sizeOf(list: unknown[] | undefined): number | 'all' | undefined {
  return list?.includes('*') ? 'all' : list?.length;
}

function settingsShape({ settings: { given, sound }, config }: Facts): object {
  const values: Record<string, unknown> = config ? { ...config } : sound;
  const shapeOf = (name: string): unknown => {
    const value = values[name];
    // ARC_APP may be a short name, which cannot be judged by itself.
    if (value === undefined) return name === 'ARC_APP' ? 'set' : 'wrong';
    if (Array.isArray(value)) return sizeOf(value);
    return SHOWN.has(name) ? value : 'set';
  };
  return Object.fromEntries(SETTING_NAMES.filter((name) => given.includes(name)).map((name) => [name, shapeOf(name)]));
}

function appShape(app: AppRules): object {
  const lists = ['editors', 'users', 'listeners', 'channels', 'home', 'previews'] as const;
  return {
    inFile: !!app.shortName,
    production: app.production,
    approvals: !!app.approvals,
    ...Object.fromEntries(lists.map((key) => [key, sizeOf(app[key])])),
  };
}

function reportOf(facts: Facts, left: Left): object {
  const { settings, config, findings, unknowns } = facts;
  return {
    versions: {
      'arc-slack': PACKAGE.version,
      node: process.versions.node,
      // What follows a kernel's number can name its owner.
      os: `${process.platform} ${/^[\d.]*/.exec(release())?.[0]} ${process.arch}`,
      ...Object.fromEntries(LIBRARIES.map((library) => [library, versionOf(library)])),
    },
    store: {
      kind: settings.given.includes('REDIS_URL') ? 'redis' : 'sqlite',
      format: 'format' in left ? left.format : undefined,
      formatOfProgram: FORMAT_VERSION,
    },
    settings: settingsShape(facts),
    apps: config?.apps.map(appShape),
    accounts: config && Object.keys(config.accounts).length,
    findings: findings.map(({ level, code, subject, cause, app }) => ({
      level,
      code,
      subject,
      app,
      cause: cause && listedCause(cause),
    })),
    unknown: {
      metByDoctor: unknowns.list().map(listedUnknown),
      metByBot: 'unknowns' in left ? left.unknowns.map(listedUnknown) : `not read (${left.notRead})`,
    },
  };
}

function unwritable(path: string, error: unknown): SetupError {
  const { code } = error as NodeJS.ErrnoException;
  return new SetupError(`The report cannot be written to ${path} (${code}). Name another file after --report.`);
}

/** The file that was named, or else the first free name in the working folder. */
export function reportPath(wanted: string | true): string {
  const isNamed = wanted !== true && wanted.trim() !== '';
  let path = resolve(isNamed ? wanted : 'arc-slack-report.json');
  if (isNamed && existsSync(path))
    throw new SetupError(`${path} exists already, and is left as it is. Name a new file after --report.`);
  for (let number = 2; existsSync(path); number++) path = resolve(`arc-slack-report-${number}.json`);
  try {
    accessSync(dirname(path), constants.W_OK);
  } catch (error) {
    throw unwritable(path, error);
  }
  return path;
}

export async function writeReport(path: string, facts: Facts): Promise<void> {
  const text = `${JSON.stringify(reportOf(facts, await readLeft(facts.settings)), undefined, 2)}\n`;
  try {
    writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    throw unwritable(path, error);
  }
}
