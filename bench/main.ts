import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { isMissed, table, type Result } from './figure.js';
import { publish } from './page.js';
import type { Subject } from './program.js';
import { backlog, largeEntries } from './scenarios/backlog.js';
import { calls } from './scenarios/calls.js';
import { changelog } from './scenarios/changelog.js';
import { distance } from './scenarios/distance.js';
import { evaluations } from './scenarios/evaluations.js';
import { flood } from './scenarios/flood.js';
import { endurance, hundredth, length } from './scenarios/growth.js';
import { inputs } from './scenarios/inputs.js';
import { longSession } from './scenarios/long-session.js';
import { release } from './scenarios/release.js';
import { idle, start } from './scenarios/rest.js';
import { CROWDS, measureRow, rowResult, ROWS } from './scenarios/rows.js';
import { scale } from './scenarios/scale.js';
import { steady, steadyInChannels } from './scenarios/steady.js';
import { stop } from './scenarios/stop.js';
import { catches, falseAlarms } from './scenarios/verdicts.js';
import { manyVersions, slowSave } from './scenarios/versions.js';

/** By then Arc has written every answer, and a peer that is not done only waits for Slack's next minute. */
const BUSY_MS = 30_000;

const BESIDE_PEERS = { flood, 'steady-channels': steadyInChannels, distance };
const ALONE = { steady, stop, start, idle, length, hundredth, inputs, changelog, endurance };
const LARGE = {
  versions: manyVersions,
  'slow-save': slowSave,
  'large-entries': largeEntries,
  evaluations,
  'long-session': longSession,
  backlog,
};
const OTHERS = { ...BESIDE_PEERS, ...ALONE, ...LARGE, release, calls, 'false-alarms': falseAlarms, catches, scale };
const NAMES = Object.keys({ ...ROWS, ...CROWDS, ...OTHERS });

const { values: flags } = parseArgs({
  options: { only: { type: 'string' }, 'no-peers': { type: 'boolean' }, write: { type: 'boolean' } },
});
const chosen = flags.only?.split(',') ?? NAMES;
const unknown = chosen.filter((name) => !NAMES.includes(name));
if (unknown.length > 0) {
  console.error(`No such scenario: ${unknown.join(', ')}. Choose from ${NAMES.join(',')}`);
  process.exit(2);
}
if (flags.write && (flags.only || flags['no-peers'])) {
  console.error('The page holds one whole run, so --write goes with neither --only nor --no-peers.');
  process.exit(2);
}
const peers: Subject[] = flags['no-peers'] ? [] : ['Bolt', 'Chat SDK'];
const subjects: Subject[] = ['arc-slack', ...peers];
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
  for (const name of names) if (chosen.includes(name)) await record(name, OTHERS[name](subjects));
}

// Whatever measures a delay runs by itself, beside nothing but waits. Whatever fills the cores comes last.
await run('start');
const waits = [run('steady'), run('steady-channels'), run('idle')];
// Until the programs of those have started.
if (chosen.length > 1) await sleep(5_000);
await run('stop', 'distance', 'flood');
// The longest first, so that the wait for them passes while the others run.
const rows = Object.entries({ ...ROWS, ...CROWDS })
  .filter(([name]) => chosen.includes(name))
  .map(([name, row]) => ({ name, row, runs: [] as ReturnType<typeof measureRow>[] }))
  .toSorted((a, b) => b.row.count - a.row.count);
// The peers use little CPU, so both run at once.
for (const group of [subjects.slice(0, 1), peers].filter(({ length }) => length > 0)) {
  for (const { row, runs } of rows) {
    console.log(`${row.title}: ${group.join(' and ')}`);
    const measuring = group.map((subject) => measureRow(row, subject));
    runs.push(...measuring);
    await Promise.race([Promise.allSettled(measuring), sleep(BUSY_MS, undefined, { ref: false })]);
  }
}
for (const { name, row, runs } of rows) {
  const result = Promise.all(runs).then((measured) => rowResult(row, subjects, measured));
  waits.push(record(name, result));
}
await run('hundredth', 'length');
await Promise.all(waits);
await run(
  'inputs',
  'changelog',
  ...(Object.keys(LARGE) as (keyof typeof LARGE)[]),
  'release',
  'calls',
  'endurance',
  'false-alarms',
  'catches',
  'scale',
);

const ordered = Object.fromEntries(NAMES.flatMap((name) => (results[name] ? [[name, results[name]]] : [])));
writeFileSync(new URL('results.json', import.meta.url), JSON.stringify(ordered));
if (flags.write && failed.length === 0) publish(ordered, Object.keys(ROWS));
const missed = Object.values(results).flatMap(({ title, figures }) =>
  figures.filter(isMissed).map(({ label }) => `${title}: ${label}`),
);
for (const line of missed) console.log(`Missed: ${line}`);
console.log(`${missed.length} missed, ${failed.length} failed, in ${(performance.now() / 60_000).toFixed(1)} minutes.`);
process.exitCode = failed.length > 0 ? 1 : 0;
