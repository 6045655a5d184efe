import { alone, type Figure, type Result } from './figure.js';

export type Results = Record<string, Result>;

type Table = (results: Results) => Result[];

const FIRST_TEXT = 'First text, p95';
const SLOWEST = 'Slowest answer';
const LARGE = ['changelog', 'versions', 'slow-save', 'large-entries', 'evaluations', 'long-session', 'backlog'];

function only(result: Result, labels: string[]): Result {
  const figures = labels.map((label) => {
    const found = result.figures.find((each) => each.label === label);
    if (!found) throw new Error(`“${result.title}” has no figure “${label}”`);
    return found;
  });
  return { ...result, figures };
}

function chosen(labels: Record<string, string[] | 'all'>): Table {
  return (results) =>
    Object.entries(labels).map(([name, wanted]) => {
      const result = results[name];
      if (!result) throw new Error(`The scenario ${name} has not run`);
      return wanted === 'all' ? result : only(result, wanted);
    });
}

function worst(results: Result[], ending: string, label: string): Figure[] {
  const alike = results.flatMap(({ figures }) => figures).filter((each) => each.label.endsWith(ending));
  const size = ({ values: [value] }: Figure): number => value ?? Infinity;
  return alike
    .toSorted((a, b) => size(b) - size(a))
    .slice(0, 1)
    .map((each) => ({ ...each, label }));
}

function largeApps(): Table {
  const waits = chosen({
    versions: ['Fields honoured: first edit, question to receipt', 'Fields ignored: first edit, question to receipt'],
    changelog: ['A word in one long line: until the receipt'],
    evaluations: ['`fields` honoured: read for a thread’s result', '`fields` ignored: read for a thread’s result'],
    backlog: ['Until all five feeds have their item', 'The slowest receipt meanwhile'],
    release: ['3 changed: command to the request', '300 rewritten, `fields` ignored: command to the request'],
    calls: ['1,000 a day: first rows', '100,000 a day: first rows'],
  });
  return (results) => {
    const all = [...LARGE, 'release', 'calls'].flatMap((name) => results[name] ?? []);
    const worsts = [...worst(all, 'peak memory', 'Peak memory'), ...worst(all, 'longest stall', 'Longest stall')];
    return [...waits(results), alone('The worst of all large runs', worsts)];
  };
}

/** The figures that a user decides by. The benchmark prints many more, and the page names any that miss a target. */
export const TABLES: Record<string, Table> = {
  peers: chosen({
    'dm-1': [FIRST_TEXT, 'Peak memory'],
    'channel-10': [FIRST_TEXT, 'Mean lag'],
    'channel-50': [FIRST_TEXT, SLOWEST],
    'channel-200': [FIRST_TEXT, SLOWEST, 'Whole answers', '429s', 'Peak memory'],
    'one-channel': [SLOWEST],
    'people-200': [SLOWEST],
    flood: ['Their slowest 1 s answer'],
    'steady-channels': [FIRST_TEXT],
    distance: ['Question to text, in a channel'],
  }),
  bot: chosen({
    start: 'all',
    idle: 'all',
    stop: ['Among 200 turns, p95'],
    endurance: ['Memory near 10,000'],
  }),
  scale: chosen({ scale: ['Whole answers', FIRST_TEXT, 'Peak memory, summed'] }),
  large: largeApps(),
  'false-alarms': chosen({ 'false-alarms': 'all' }),
  catches: chosen({ catches: 'all' }),
};
