import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../src/sandbox/google/app.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import type { Call } from '../../src/sandbox/google/records.js';
import type { MessageRef } from '../../src/sandbox/slack/index.js';
import { alone, figure, type Figure, type Result } from '../figure.js';
import { filler, largeApp } from '../large-app.js';
import { personOf, withRig, type Rig } from '../rig.js';

const EDITOR = personOf(0);
const COLLEAGUE = 'colleague@example.com';
const SAVES = 20;
const TOOLSET_BYTES = 900_000;
const WATCHED_MS = 40_000;
const MOST_PAGE_MB = 8;
const APPS = 5;
const ENTRIES = 5_000;
const QUOTA = 600;
const LONGEST_MS = 240_000;

const secondsSince = (startedAt: number): number => (performance.now() - startedAt) / 1000;

/** Notes every call to Google from now on. Arc changes an agent in each turn. */
function prepare({ google }: Rig): Call[] {
  const calls: Call[] = [];
  google.fault = (call) => void calls.push(call);
  google.script = (turn) => {
    turn.change('agents/front-desk', { description: `Changed in turn ${google.turns.length} at ${Date.now()}` });
    return turn.text('Done');
  };
  return calls;
}

async function watch(rig: Rig, channel: string, app = ''): Promise<void> {
  rig.slack.addChannel(channel);
  await rig.slack.command(`/arc watch ${app}`.trim(), { user: EDITOR, channel });
  if (!(await rig.until(() => rig.slack.history(channel).length > 0, 20_000))) throw new Error('no watch was set');
}

/** The seconds from a question until its answer, and until its receipt. */
async function question(rig: Rig, index: number): Promise<[answer: number, receipt: number]> {
  const startedAt = performance.now();
  const thread: MessageRef = rig.ask(index, { user: EDITOR, channel: 'CWORK' });
  const until = async (words: string): Promise<number> =>
    (await rig.until(() => rig.slack.replies(thread).some(({ text }) => text.includes(words)), WATCHED_MS))
      ? secondsSince(startedAt)
      : Infinity;
  return [await until('Done'), await until('Updated agent')];
}

/** A watched app's toolset is saved again and again. Then somebody has Arc change an agent. */
function toolset(name: string, honourFields: boolean): Promise<Figure[]> {
  return withRig({ probed: true, env: { ARC_EDITORS: EDITOR } }, async (rig) => {
    const app = largeApp(rig.google.app);
    rig.google.behaviour.honourFields = honourFields;
    const schema = filler(0, TOOLSET_BYTES);
    const save = (index: number): unknown =>
      app.change('toolsets/billing', { openApiToolset: { openApiSchema: `${schema}# ${index}` } }, COLLEAGUE);
    await watch(rig, 'CFEED');
    const calls = prepare(rig);
    for (let index = 0; index < SAVES; index++) save(index);
    rig.forgetStalls();
    const [[, receipt]] = await Promise.all([question(rig, 0), sleep(WATCHED_MS)]);
    const lists = calls.filter(({ method }) => method === 'changelogs.list');
    const isReported = () => rig.slack.history('CFEED').some(({ text }) => text.includes(`(${SAVES - 1} times)`));
    if (!(await rig.until(isReported, WATCHED_MS))) throw new Error('the feed did not report every save');
    const sizes = lists.map(({ answerBytes = 0 }) => answerBytes / 2 ** 20);
    const readMb = sizes.filter((mb) => mb <= MOST_PAGE_MB).reduce((sum, mb) => sum + mb, 0);
    return [
      figure(`${name}: until the receipt`, 's', receipt, { most: 10 }),
      figure(`${name}: pages read in 40 s; the saves are 34 MB`, 'MB', readMb, honourFields ? { most: 40 } : {}),
      figure(`${name}: pages given up at 8 MB`, '', sizes.filter((mb) => mb > MOST_PAGE_MB).length),
      ...(await rig.footprint(name)),
    ];
  });
}

export async function largeEntries(): Promise<Result> {
  const figures = [...(await toolset('Fields honoured', true)), ...(await toolset('Fields ignored', false))];
  return alone('20 saves of a 900 KB toolset', figures);
}

/** Each entry changes a word in the 8 KB instruction of one of the agents. */
function gain(app: App): void {
  const paths = app.list('agents').map(({ name }) => name.slice(app.name.length + 1));
  const texts = paths.map((_, index) => filler(index, 8_400));
  for (let index = 0; index < ENTRIES; index++) {
    const agent = index % paths.length;
    app.change(paths[agent]!, { instruction: `${texts[agent]}\nEdit ${index}` }, COLLEAGUE);
  }
}

async function catchingUp(rig: Rig, names: string[]): Promise<Figure[]> {
  const { google, slack } = rig;
  const apps = names.map((name) => largeApp(google.apps.get(name) ?? google.addApp(name, name.slice(-6))));
  google.behaviour.quotas.reads = QUOTA;
  const calls = prepare(rig);
  const channels = names.map((_, index) => `CFEED${index}`);
  for (const [index, channel] of channels.entries()) await watch(rig, channel, `app${index}`);
  const calm = await question(rig, 0);
  await rig.restart(() => apps.forEach(gain));
  const startedAt = performance.now();
  calls.length = 0;

  const hasCaughtUp = (channel: string): boolean =>
    slack.history(channel).some(({ text }) => /And 4,?9\d\d more/.test(text));
  const catching = rig.until(() => channels.every(hasCaughtUp), LONGEST_MS, 200);
  let seconds = 0;
  const ended = catching.then((isDone) => (seconds = isDone ? secondsSince(startedAt) : Infinity));
  const asked: [number, number][] = [];
  for (; seconds === 0; await Promise.race([ended, sleep(8_000)])) asked.push(await question(rig, asked.length + 1));
  return [
    figure('Until all five feeds have their item', 's', seconds, { most: 180 }),
    figure('Reads of the changelog', '', calls.filter(({ method }) => method === 'changelogs.list').length),
    figure('Answers of 429', '', calls.filter(({ httpStatus }) => httpStatus === 429).length, { most: 0 }),
    figure('An answer before the outage', 's', calm[0]),
    figure('The slowest answer meanwhile', 's', Math.max(...asked.map(([answer]) => answer)), { most: 5 }),
    figure('A receipt before the outage', 's', calm[1]),
    figure('The slowest receipt meanwhile', 's', Math.max(...asked.map(([, receipt]) => receipt)), { most: 10 }),
    ...(await rig.footprint('Catching up')),
  ];
}

/** Five watched apps of one project change while the bot is down. Somebody keeps asking about the first. */
export async function backlog(): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'arc-slack-backlog-'));
  const names = Array.from({ length: APPS }, (_, index) => (index === 0 ? DEFAULT_APP : `${DEFAULT_APP}-${index}`));
  const apps = Object.fromEntries(names.map((app, index) => [`app${index}`, { app }]));
  writeFileSync(join(folder, 'arc.yml'), JSON.stringify({ apps }));
  const env = { ARC_APP: '', ARC_EDITORS: EDITOR, ARC_CONFIG: join(folder, 'arc.yml'), ARC_DATA_DIR: folder };
  try {
    return alone(
      'Five apps gain 5,000 entries each',
      await withRig({ probed: true, env }, (rig) => catchingUp(rig, names)),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
