import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_APP, type Call } from '../../src/sandbox/google/index.js';
import { alone, figure, type Figure, type Result } from '../figure.js';
import { personOf, withRig, type Rig } from '../rig.js';

const DAY_MS = 86_400_000;
const DELAY_MS = 100;
const LONGEST_MS = 120_000;
const CHANNEL = 'CCALLS';

const CASES = [
  { name: '1,000 a day', count: 1_000, upperBound: 'works' },
  { name: '100,000 a day', count: 100_000, upperBound: 'works' },
  { name: '100,000, no upper bound', count: 100_000, upperBound: 'refused' },
] as const;

async function list(rig: Rig, user: string): Promise<{ firstS: number; wholeS: number; lists: number; reads: number }> {
  const { slack, google } = rig;
  const calls: Call[] = [];
  google.on('call', (call: Call) => calls.push(call));
  const startedAt = performance.now();
  async function secondsUntil(isShown: (text: string) => boolean): Promise<number> {
    const isThere = (): boolean =>
      [...slack.ephemerals(user), ...slack.history(slack.dm(user))].some(({ text }) => isShown(text));
    if (!(await rig.until(isThere, LONGEST_MS, 10))) throw new Error(`no rows: ${slack.ephemerals(user).at(-1)?.text}`);
    return (performance.now() - startedAt) / 1000;
  }
  await slack.command('/arc calls', { user, channel: CHANNEL });
  const firstS = await secondsUntil((text) => text.includes(' · Open'));
  const wholeS = await secondsUntil((text) => text.includes('of the 200 read') && !text.includes('Still reading'));
  const count = (wanted: Call['method']): number => calls.filter(({ method }) => method === wanted).length;
  return { firstS, wholeS, lists: count('conversations.list'), reads: count('conversations.get') };
}

async function measure({ name, count, upperBound }: (typeof CASES)[number]): Promise<Figure[]> {
  const folder = mkdtempSync(join(tmpdir(), 'arc-slack-calls-'));
  const storedMb = (): number =>
    readdirSync(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0) / 1e6;
  return withRig(
    { probed: true, env: { ARC_DATA_DIR: folder }, rules: { apps: { prod: { app: DEFAULT_APP } } } },
    async (rig) => {
      const { google, slack } = rig;
      slack.addChannel(CHANNEL);
      google.deploy('phone-line', google.saveVersion('Live'));
      google.callers.upperBound = upperBound;
      google.callers.traffic(google.app, { count, from: Date.now() - DAY_MS });
      google.fault = () => ({ delayMs: DELAY_MS });
      // A store is measured while the bot is stopped, because its log then lies in the file.
      let [emptyMb, fullMb] = [0, 0];
      await rig.restart(() => (emptyMb = storedMb()));
      await sleep(1_000);

      const first = await list(rig, personOf(0));
      const repeat = await list(rig, personOf(1));
      const footprint = await rig.footprint(name);
      await rig.restart(() => (fullMb = storedMb()));
      return [
        figure(`${name}: first rows`, 's', first.firstS, { most: 3 }),
        figure(`${name}: the whole list`, 's', first.wholeS),
        figure(`${name}: pages listed`, '', first.lists, { most: 60 }),
        figure(`${name}: calls read`, '', first.reads, { most: 200 }),
        figure(`${name}: a repeat`, 's', repeat.wholeS),
        figure(`${name}: calls read for it`, '', repeat.reads),
        figure(`${name}: growth of the store`, 'MB', fullMb - emptyMb),
        ...footprint,
      ];
    },
  ).finally(() => rmSync(folder, { recursive: true }));
}

export async function calls(): Promise<Result> {
  const figures: Figure[] = [];
  for (const each of CASES) figures.push(...(await measure(each)));
  return alone('`/arc calls`', figures);
}
