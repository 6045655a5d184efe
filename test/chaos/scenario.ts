/** The kinds of trouble that `--without` can leave out, to narrow down a finding. */
export const TROUBLES = [
  'odd-answers',
  'outages',
  'revisions',
  'removals',
  'rival-changes',
  'revocations',
  'feed',
  'production',
  'freezes',
  'releases',
  'rollouts',
] as const;
export type Trouble = (typeof TROUBLES)[number];

export type Store = 'sqlite' | 'redis';

/** The conditions of one run. */
export interface Scenario {
  stores: Store[];
  turns: number;
  people: number;
  /** Multiplies Slack's limits and the bot's budget alike. */
  rateFactor: number;
  /** How many times faster than real time the bot's long waits and the outages pass. */
  speed: number;
  /** How long outages last on the bot's clock, in turn. Each side has every length at least once. */
  outageMinutes: number[];
  /** The range of the calm between two faults of a process. */
  calmMs: [least: number, most: number];
  /** How long a person waits, not counting outages and the time that the bot is down. */
  patienceMs: number;
}

const crowd = { stores: ['sqlite', 'redis'] as Store[], rateFactor: 40, patienceMs: 60_000 };

export const SCENARIOS = {
  /** A thousand turns in minutes would not fit Slack's real limits. */
  faults: { ...crowd, turns: 1_000, people: 24, speed: 1, outageMinutes: [], calmMs: [2_000, 5_000] },
  outages: { ...crowd, turns: 300, people: 12, speed: 40, outageMinutes: [12, 2, 5, 1, 3], calmMs: [4_000, 9_000] },
  'real-limits': {
    stores: ['sqlite'],
    turns: 80,
    people: 8,
    rateFactor: 1,
    speed: 1,
    outageMinutes: [1],
    calmMs: [15_000, 30_000],
    patienceMs: 180_000,
  },
  short: { ...crowd, turns: 100, people: 10, speed: 40, outageMinutes: [12, 2], calmMs: [2_000, 5_000] },
} satisfies Record<string, Scenario>;

export type ScenarioName = keyof typeof SCENARIOS;

export interface Plan extends Scenario {
  name: ScenarioName;
  store: Store;
  seed: string;
  cli: string;
  without: Trouble[];
  /** ARC_IDENTITY=personal. */
  personal: boolean;
}
