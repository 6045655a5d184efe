import type { MessageRef } from '../../src/sandbox/slack/index.js';
import { alone, figure, type Result } from '../figure.js';
import type { Usage } from '../program.js';
import { withRig, type Where } from '../rig.js';
import { Turns } from '../turns.js';
import { indexIn, percentile } from '../workload.js';

const eitherPlace = (index: number): Where => (index % 2 ? 'dm' : 'channel');
const times = <T>(count: number, each: (index: number) => Promise<T>): Promise<T[]> =>
  Promise.all(Array.from({ length: count }, (_, index) => each(index)));

/** Prose, tables and code, with `<` in code spans: what costs the pager most. */
function report(chars: number): string {
  const rows = Array.from({ length: 12 }, (_, row) => `| tool_${row} | \`latency < ${row}00\` | passes when x<y |\n`);
  const section = [
    'The agent checks `balance < limit` before it calls `<transfer>`, and then reads the result aloud.\n\n',
    `| Tool | Rule | Note |\n|---|---|---|\n${rows.join('')}\n`,
    '```python\nif amount < limit:\n    approve()\n```\n\n',
  ].join('');
  return section.repeat(Math.ceil(chars / section.length)).slice(0, chars);
}

export function length(): Promise<Result> {
  return withRig({ lifted: true }, async (rig) => {
    const turns = new Turns(rig);
    const cpuMsFor = async (chars: number): Promise<number> => {
      rig.google.script = (turn) => turn.stream(report(chars), { size: 60, pauseMs: 15 });
      return (await turns.cpuMsOf(() => times(2, (index) => turns.run(index, eitherPlace(index))))) / 2;
    };
    // Until the code is compiled, a short answer would look dearer than it is.
    await cpuMsFor(48_000);
    const short = ((await cpuMsFor(9_600)) + (await cpuMsFor(9_600))) / 2;
    const long = await cpuMsFor(96_000);
    return alone('A long answer with tables', [
      figure('CPU for 9,600 characters', 'ms', short),
      figure('CPU for 96,000', 'ms', long),
      figure('Ratio', '×', long / short, { most: 12 }),
    ]);
  });
}

const THREADS = 10;
const ROUNDS = 5;

export function hundredth(): Promise<Result> {
  return withRig({ lifted: true }, async (rig) => {
    const turns = new Turns(rig);
    rig.google.script = (turn) => {
      const { messages } = turn.session;
      // The young threads get as long a history, so that reading it costs both kinds the same.
      const [first] = messages;
      if (first && indexIn(turn.message) >= THREADS) while (messages.length < 2 * 95 - 1) messages.unshift(first);
      turn.text('The app has four agents.');
    };
    const begin = (from: number): Promise<MessageRef[]> =>
      times(THREADS, (index) => turns.run(from + index, eitherPlace(index)));
    const goOn = async (threads: MessageRef[], from: number, rounds: number): Promise<void> => {
      for (let round = 0; round < rounds; round++)
        await times(THREADS, (index) => turns.run(from + index, eitherPlace(index), threads[index]));
      await turns.settle();
    };
    const old = await begin(0);
    const young = await begin(THREADS);
    await goOn(old, 0, 99 - ROUNDS);
    const early = (await turns.cpuMsOf(() => goOn(young, THREADS, ROUNDS))) / THREADS / ROUNDS;
    const late = (await turns.cpuMsOf(() => goOn(old, 0, ROUNDS))) / THREADS / ROUNDS;
    return alone('A long thread', [
      figure('CPU for each of turns 2 to 6', 'ms', early),
      figure('CPU for each of turns 96 to 100', 'ms', late),
      figure('Ratio', '×', late / early, { most: 1.25 }),
    ]);
  });
}

export function endurance(): Promise<Result> {
  return withRig({ lifted: true }, async (rig) => {
    const turns = new Turns(rig);
    rig.google.script = (turn) => turn.stream('The app has four agents. '.repeat(10), { pauseMs: 10 });
    let asked = 0;
    const usageAt = async (count: number): Promise<Pick<Usage, 'heapMb' | 'residentMb'>> => {
      // One reading depends on when garbage was last collected.
      const readings: number[] = [];
      await times(100, async () => {
        for (let index = asked; index < count; index = asked) {
          await turns.run(asked++, eitherPlace(index));
          if (index % 100 === 0) readings.push((await rig.usage()).residentMb);
        }
      });
      await turns.settle();
      return { heapMb: (await rig.usage(true)).heapMb, residentMb: percentile(readings.slice(-15), 0.5) };
    };
    const early = await usageAt(3_000);
    const late = await usageAt(10_000);
    return alone('10,000 turns, 100 at a time', [
      figure('Live heap after 3,000', 'MB', early.heapMb),
      figure('Live heap after 10,000', 'MB', late.heapMb, { most: early.heapMb * 1.1 }),
      figure('Memory near 3,000', 'MB', early.residentMb),
      figure('Memory near 10,000', 'MB', late.residentMb, { most: Math.min(250, early.residentMb * 1.1) }),
    ]);
  });
}
