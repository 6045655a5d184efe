import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inForm } from '../../src/slack/fallback.js';
import { Pager } from '../../src/ui/markdown/pager.js';
import { stablePrefix } from '../../src/ui/markdown/stable.js';
import { alone, figure, type Figure, type Result } from '../figure.js';
import { withRig } from '../rig.js';
import { Turns } from '../turns.js';
import { percentile } from '../workload.js';
import { ASTERISKS, FINDINGS, HARD, HEADINGS, PLAIN, randomTexts, type Text } from './hard-texts.js';

const LONGEST_CHARS = 100_000;
const RANDOM_TEXTS = 300;
const STALL = { most: 200 };

interface Load {
  chars: number;
  chunks: number;
  rounds: number;
}

/** The smaller of clock and CPU time: the one counts other programs' work, the other the collector's threads. */
function costMs(work: () => unknown): number {
  const [startedAt, before] = [performance.now(), process.cpuUsage()];
  work();
  const { user, system } = process.cpuUsage(before);
  return Math.min(performance.now() - startedAt, (user + system) / 1000);
}

function pageAtOnce(answer: string): void {
  const messages = new Pager().pages(answer).map(({ markdown, source }) => ({
    text: '',
    blocks: [{ type: 'markdown' as const, text: markdown }],
    source,
  }));
  for (const form of ['simple', 'text'] as const) inForm(form, messages);
}

function pageGrowing(answer: string): void {
  const pager = new Pager();
  for (let end = 0; end <= answer.length; end += 1000) pager.pages(stablePrefix(answer.slice(0, end)));
}

/** The pager by itself, on every hard and random text. Also names the text that cost most. */
function fuzz(label: string, page: (answer: string) => void, target = {}): { worst: Text; figures: Figure[] } {
  const costs = Object.entries({ ...HARD, ...randomTexts(RANDOM_TEXTS) }).map(([name, text]) => {
    const answer = text(LONGEST_CHARS);
    return { name, text, ms: costMs(() => page(answer)) };
  });
  const worst = costs.reduce((most, each) => (each.ms > most.ms ? each : most));
  console.log(`${label}, the dearest text: ${worst.name}`);
  const plainMs = costMs(() => page(PLAIN(LONGEST_CHARS)));
  const figures = [
    figure(`${label}, plain`, 'ms', plainMs),
    figure(`${label}, worst of ${costs.length}`, 'ms', worst.ms, target),
  ];
  return { worst: worst.text, figures };
}

/** Texts of one size through the whole bot, beside a plain one. Each is streamed to a channel and to a DM. */
async function throughBot({ chars, chunks, rounds }: Load, texts: Record<string, Text>) {
  const folder = mkdtempSync(join(tmpdir(), 'arc-slack-stalls-'));
  const file = join(folder, 'stalls');
  const env = { NODE_OPTIONS: `--import=${new URL('stall-probe.js', import.meta.url).href}`, BENCH_STALLS_FILE: file };
  return withRig({ lifted: true, env }, async (rig) => {
    const turns = new Turns(rig);
    let asked = 0;
    const run = async (text: Text): Promise<{ cpuMs: number; stallMs: number }> => {
      writeFileSync(file, '');
      rig.google.script = (turn) => turn.stream(text(chars), { size: chars / chunks, pauseMs: 15 });
      const both = () => Promise.all([turns.run(asked++, 'channel'), turns.run(asked++, 'dm')]);
      const cpuMs = (await turns.cpuMsOf(both)) / 2;
      return { cpuMs, stallMs: Math.max(...readFileSync(file, 'utf8').split('\n').map(Number)) };
    };
    // Until the code is compiled, the first text would look dearer than it is.
    await run(PLAIN);
    const all = Object.entries({ plain: PLAIN, ...texts }).map(([name, text]) => ({
      name,
      text,
      runs: [] as Awaited<ReturnType<typeof run>>[],
    }));
    for (let round = 0; round < rounds; round++) for (const { text, runs } of all) runs.push(await run(text));
    return all.map(({ name, runs }) => ({
      name,
      cpuMs: percentile(
        runs.map(({ cpuMs }) => cpuMs),
        0.5,
      ),
      stallMs: Math.max(...runs.map(({ stallMs }) => stallMs)),
    }));
  }).finally(() => rmSync(folder, { recursive: true }));
}

async function botFigures(load: Load, texts: Record<string, Text>): Promise<Figure[]> {
  const [plain, ...hard] = await throughBot(load, texts);
  const size = `${load.chars / 1000} KB ${load.chunks > 1 ? 'streamed' : 'at once'}`;
  const plainMs = plain?.cpuMs ?? NaN;
  return [
    figure(`Bot, ${size}: CPU for a plain answer`, 'ms', plainMs),
    ...hard.map(({ name, cpuMs }) => figure(`Bot, ${size}: ${name}`, '×', cpuMs / plainMs, { most: 2 })),
    figure(`Bot, ${size}: longest stall`, 'ms', Math.max(...hard.map(({ stallMs }) => stallMs)), STALL),
  ];
}

export async function inputs(): Promise<Result> {
  const atOnce = fuzz('Pager, 100,000 characters at once', pageAtOnce, STALL);
  const growing = fuzz('Pager, the same in 100 steps', pageGrowing);
  const dearest = { 'dearest to page': atOnce.worst, 'dearest to grow': growing.worst };
  const texts = { findings: FINDINGS, asterisks: ASTERISKS, headings: HEADINGS, ...dearest };
  const long = { findings: FINDINGS, ...dearest };
  return alone('Hard answers', [
    ...atOnce.figures,
    ...growing.figures,
    ...(await botFigures({ chars: 10_000, chunks: 200, rounds: 1 }, texts)),
    ...(await botFigures({ chars: 10_000, chunks: 1, rounds: 5 }, texts)),
    ...(await botFigures({ chars: LONGEST_CHARS, chunks: 200, rounds: 1 }, long)),
    ...(await botFigures({ chars: LONGEST_CHARS, chunks: 1, rounds: 1 }, long)),
  ]);
}
