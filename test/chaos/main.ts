import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError, Option } from 'commander';
import { passes, report } from './report.js';
import { run, type Plan, type Result } from './run.js';
import { SABOTAGES, sabotagedCopy } from './sabotage.js';

const STORES = ['sqlite', 'redis'] as const;

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

const options = new Command('npm run chaos --')
  .option('--seed <text>', 'decides what people ask, what Arc answers and the order of faults', '1')
  .option('--turns <count>', 'the least number of turns on each store (1000, or 100 with --short)', count)
  .addOption(new Option('--store <name>', 'only this store').choices(STORES))
  .option('--short', 'both stores at once, in about a minute')
  .addOption(new Option('--sabotage <name>', 'break a copy of the bot on purpose').choices(Object.keys(SABOTAGES)))
  .parse()
  .opts<{ seed: string; turns?: number; store?: Plan['store']; short?: boolean; sabotage?: string }>();

// Exit handlers end the child processes, and a signal alone would not run them.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));

const root = fileURLToPath(new URL('../..', import.meta.url));
const sabotage = options.sabotage ? SABOTAGES[options.sabotage] : undefined;
const cli = sabotage ? sabotagedCopy(root, sabotage) : join(root, 'dist', 'cli.js');
const { seed, short, turns = short ? 100 : 1_000 } = options;

async function runOn(store: Plan['store']): Promise<Result> {
  const result = await run({ store, seed, turns, people: short ? 10 : 24, cli });
  console.log(report(result));
  return result;
}

const stores = options.store ? [options.store] : STORES;
const results: Result[] = [];
if (short) results.push(...(await Promise.all(stores.map(runOn))));
else for (const store of stores) results.push(await runOn(store));

if (sabotage) {
  const isCaught = results.some(({ violations }) => violations.some(({ kind }) => kind === sabotage.shows));
  console.log(`\nThe sabotage was ${isCaught ? 'caught' : 'NOT caught'}: ${sabotage.shows}.`);
}
process.exit(results.every(passes) ? 0 : 1);
