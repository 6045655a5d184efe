import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { isMissed, table, type Result } from './figure.js';
import { publish } from './page.js';
import type { Subject } from './program.js';
import { endurance, hundredth, length } from './scenarios/growth.js';
import { idle, start } from './scenarios/rest.js';
import { measureRow, rowResult, ROWS } from './scenarios/rows.js';
import { scale } from './scenarios/scale.js';
import { steady } from './scenarios/steady.js';
import { stop } from './scenarios/stop.js';

/** By then Arc has written every answer, and a peer that is not done only waits for Slack's next minute. */
const BUSY_MS = 30_000;

const OTHERS = { steady, stop, start, idle, length, hundredth, endurance, scale };
const NAMES = [...Object.keys(ROWS), ...Object.keys(OTHERS)];

const { values: flags } = parseArgs({
  options: { only: { type: 'string' }, 'no-peers': { type: 'boolean' }, write: { type: 'boolean' } },
});
const chosen = flags.only?.split(',') ?? NAMES;
const unknown = chosen.filter((name) => !NAMES.includes(name));
if (unknown.length > 0) {
  console.error(`No such scenario: ${unknown.join(', ')}. Choose from ${NAMES.join(',')}`);
  process.exit(2);
}
const peers: Subject[] = flags['no-peers'] ? [] : ['Bolt', 'Chat SDK'];
const results: Record<string, Result> = {};
const failed: string[] = [];

/** A scenario that fails does not cost the others their figures. */
async function record(name: string, measuring: Promise<Result>): Promise<void> {
  try {
    results[name] = await measuring;
    console.log(`${table([results[name]])}\n`);
  } catch (error) {
    failed.push(name);
    console.error(`${name} failed:`, error);
  }
}

async function run(...names: (keyof typeof OTHERS)[]): Promise<void> {
  for (const name of names) if (chosen.includes(name)) await record(name, OTHERS[name]());
}

// Whatever measures a delay runs by itself, beside nothing but waits. Whatever fills the cores comes last.
await run('start');
const waits = [run('steady'), run('idle')];
await run('stop');
const rows = Object.entries(ROWS)
  .filter(([name]) => chosen.includes(name))
  .map(([name, row]) => ({ name, row, runs: [] as ReturnType<typeof measureRow>[] }));
const turnsOf = (subjects: Subject[]) => rows.flatMap((each) => subjects.map((subject) => ({ ...each, subject })));
for (const { row, runs, subject } of [...turnsOf(['arc-slack']), ...turnsOf(peers)]) {
  console.log(`${row.title}: ${subject}`);
  const measuring = measureRow(row, subject);
  runs.push(measuring);
  const ended = measuring.catch(() => undefined);
  await (subject === 'arc-slack' ? ended : Promise.race([ended, sleep(BUSY_MS, undefined, { ref: false })]));
}
for (const { name, row, runs } of rows) {
  const result = Promise.all(runs).then((measured) => rowResult(row, ['arc-slack', ...peers], measured));
  waits.push(record(name, result));
}
await run('hundredth', 'length');
await Promise.all(waits);
await run('endurance', 'scale');

// The page holds the figures of one whole run.
if (flags.write && peers.length > 0 && !flags.only && failed.length === 0) {
  const bot = Object.keys(OTHERS).filter((name) => name !== 'scale');
  publish(results, { rows: Object.keys(ROWS), bot, scale: ['scale'] });
}
const missed = Object.values(results).flatMap(({ title, figures }) =>
  figures.filter(isMissed).map(({ label }) => `${title}: ${label}`),
);
for (const line of missed) console.log(`Missed: ${line}`);
console.log(`${missed.length} missed, ${failed.length} failed, in ${(performance.now() / 60_000).toFixed(1)} minutes.`);
process.exitCode = failed.length > 0 ? 1 : 0;
