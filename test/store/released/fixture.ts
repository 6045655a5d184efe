import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { loadRedis, loadSqlite } from './dump.js';
import type { Names, Outside, Step } from './outside.js';

export const ENGINES = ['sqlite', 'redis'] as const;
export type Engine = (typeof ENGINES)[number];

/** The formats that have been released. */
export const FORMATS = [1, 2] as const;
export type Format = (typeof FORMATS)[number];

export interface Fixture {
  writtenAt: number;
  env?: Record<string, string>;
  /** The content of arc.yml. */
  config?: Record<string, unknown>;
  names: Names;
  /** When Google made each thing that it dates. */
  times?: number[];
  steps: Step[];
  /** The form that was open. */
  form?: any;
  dump: any[];
}

export function pathOf(format: Format, state: string, engine: Engine): string {
  return fileURLToPath(new URL(`../../fixtures/format-${format}/${state}.${engine}.json`, import.meta.url));
}

export function readFixture(format: Format, state: string, engine: Engine): Fixture {
  return JSON.parse(readFileSync(pathOf(format, state, engine), 'utf8'));
}

/** Long enough for the killed process's locks to lapse, so that nobody need wait for that. */
const LOCKS_LAPSE_MS = 10_000;

/** BullMQ scores a delayed job with its due time, times this. */
const DELAY_SCALE = 0x1000;

function moveClock(dump: any[], byMs: number): any[] {
  const moved = JSON.stringify(dump).replace(/(?<![\w.-])\d{13}(?![\w-])/g, (ms) => String(Number(ms) + byMs));
  const moveScore = (word: string) => (/^\d{16}$/.test(word) ? String(Number(word) + byMs * DELAY_SCALE) : word);
  return JSON.parse(moved).map((row: any) => (row[1] === 'arc-slack:jobs:delayed' ? row.map(moveScore) : row));
}

/** Brings fresh sandboxes and an empty store to where the release left them, `downtimeMs` ago. */
export async function restore(
  { writtenAt, names, times, steps, dump }: Fixture,
  outside: Outside,
  store: { dataDir: string; redisUrl: string | undefined },
  { downtimeMs = 0, isLocked = false } = {},
): Promise<void> {
  await outside.replay(steps, names);
  // The clock and the made-up names are moved to the present; nothing else changes.
  const ageMs = Date.now() - writtenAt - downtimeMs;
  if (times) outside.redate(times.map((ms) => ms + ageMs));
  const stored = outside.rename(moveClock(dump, ageMs), names);
  if (store.redisUrl) await loadRedis(store.redisUrl, stored, downtimeMs + (isLocked ? 0 : LOCKS_LAPSE_MS));
  else loadSqlite(store.dataDir, stored);
}
