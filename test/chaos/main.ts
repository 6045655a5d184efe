import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError, Option } from 'commander';
import { passes, report } from './report.js';
import { run, type Result } from './run.js';
import { SABOTAGES, sabotagedCopy } from './sabotage.js';
import { SCENARIOS, TROUBLES, type ScenarioName, type Store, type Trouble } from './scenario.js';

const FULL: ScenarioName[] = ['faults', 'outages', 'real-limits'];

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

const options = new Command('npm run chaos --')
  .option('--seed <text>', 'decides what people ask, what Arc answers and the order of faults', '1')
  .option('--turns <count>', 'the least number of turns in each run', count)
  .addOption(new Option('--scenario <name>', 'only this scenario').choices(FULL))
  .addOption(new Option('--store <name>', 'only this store').choices(['sqlite', 'redis']))
  .addOption(new Option('--short', 'all kinds of trouble on both stores, in about two minutes').conflicts('scenario'))
  .option('--personal', 'everybody signs in, grants are ended, and the token of every call is checked')
  .addOption(new Option('--without <troubles...>', 'leave these out, to narrow down a finding').choices(TROUBLES))
  .addOption(new Option('--sabotage <name>', 'break a copy of the bot on purpose').choices(Object.keys(SABOTAGES)))
  .parse()
  .opts<{
    seed: string;
    turns?: number;
    scenario?: ScenarioName;
    store?: Store;
    short?: boolean;
    personal?: boolean;
    without?: Trouble[];
    sabotage?: string;
  }>();

// Exit handlers end the child processes, and a signal alone would not run them.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));

const root = fileURLToPath(new URL('../..', import.meta.url));
const sabotage = options.sabotage ? SABOTAGES[options.sabotage] : undefined;
const cli = sabotage ? sabotagedCopy(root, sabotage) : join(root, 'dist', 'cli.js');
const results: Result[] = [];

async function runOn(name: ScenarioName, store: Store): Promise<void> {
  const { seed, without = [], personal = false, turns = SCENARIOS[name].turns } = options;
  const result = await run({ ...SCENARIOS[name], name, store, seed, turns, without, personal, cli });
  console.log(report(result));
  results.push(result);
}

const chosen = options.short ? 'short' : options.scenario;
for (const name of chosen ? [chosen] : FULL) {
  const stores = options.store ? [options.store] : SCENARIOS[name].stores;
  // The times of `faults` are judged, so its runs do not share the machine.
  if (name === 'faults') for (const store of stores) await runOn(name, store);
  else await Promise.all(stores.map((store) => runOn(name, store)));
}

if (sabotage) {
  const isCaught = results.some(({ violations }) => violations.some(({ kind }) => kind === sabotage.shows));
  console.log(`\nThe sabotage was ${isCaught ? 'caught' : 'NOT caught'}: ${sabotage.shows}.`);
}
process.exit(results.every(passes) ? 0 : 1);
