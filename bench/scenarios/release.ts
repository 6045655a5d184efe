import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_APP, type Call } from '../../src/sandbox/google/index.js';
import { timestamp } from '../../src/sandbox/google/wire.js';
import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { alone, figure, type Figure, type Result } from '../figure.js';
import { filler, largeApp } from '../large-app.js';
import { personOf, withRig, type Rig } from '../rig.js';

/** Four agents and four tools come to 100 KB. */
const SIZES = { agentBytes: 18_000, toolBytes: 7_000 };
const EVALUATIONS = 200;
const EARLIER_RUNS = 30;
const DAY_MS = 86_400_000;
const LONGEST_MS = 120_000;
const [CHANNEL, APPROVALS] = ['CRELEASE', 'CAPPROVALS'];
const [ASKER, APPROVER] = [personOf(0), personOf(1)];

interface Case {
  name: string;
  /** Every so manyth agent and tool is edited. */
  every: number;
  edit: (text: string, seed: number) => string;
  honourFields: boolean;
}

const addLine = (text: string, seed: number): string => `${text}\n${filler(seed, 70)}`;
const rewrite = (text: string, seed: number): string => filler(1_000 + seed, text.length);

const CASES: Case[] = [
  { name: '3 changed', every: 100, edit: addLine, honourFields: true },
  { name: '300 changed', every: 1, edit: addLine, honourFields: true },
  { name: '300 rewritten, `fields` ignored', every: 1, edit: rewrite, honourFields: false },
];

/** A live version with a month of runs, then edits in the console and a run on the draft. */
async function seed({ google }: Rig, { every, edit }: Case): Promise<void> {
  const app = largeApp(google.app, SIZES);
  for (let index = app.list('evaluations').length; index < EVALUATIONS; index++) {
    const golden = { turns: [{ steps: [{ userInput: { text: filler(index, 3_000) } }] }] };
    google.change(`evaluations/case-${index}`, { displayName: `Case ${index}`, golden });
  }
  // What a run tested is told by times, which must not fall in one millisecond.
  await sleep(10);
  const version = google.saveVersion('Live');
  google.deploy('phone-line', version);
  for (let count = 0; count < EARLIER_RUNS; count++) google.addRun({ outcomes: {}, version }).finish();
  for (const [index, run] of [...app.runs.values()].entries())
    run.createTime = timestamp((index - app.runs.size) * DAY_MS);
  await sleep(10);
  for (const [index, resource] of [...app.list('agents'), ...app.list('tools')].entries()) {
    if ((index + 1) % every !== 0) continue;
    const { name, instruction } = resource;
    const code = (resource.pythonFunction as { pythonCode: string } | undefined)?.pythonCode ?? '';
    google.change(
      name.slice(app.name.length + 1),
      typeof instruction === 'string'
        ? { instruction: edit(instruction, index) }
        : { pythonFunction: { pythonCode: edit(code, index) } },
    );
  }
  await sleep(10);
  google.addRun({ outcomes: {} }).finish();
}

/** Asks for a release, looks at `/arc diff`, has the release approved, and opens the preview of its Roll back. */
function measure(each: Case): Promise<Figure[]> {
  const { name } = each;
  const prod = { app: DEFAULT_APP, production: true, approvals: APPROVALS };
  const env = { ARC_EDITORS: `${ASKER},${APPROVER}` };
  return withRig({ probed: true, env, rules: { apps: { prod } } }, async (rig) => {
    const { google, slack } = rig;
    google.behaviour.honourFields = each.honourFields;
    for (const channel of [CHANNEL, APPROVALS]) slack.addChannel(channel);
    await seed(rig, each);
    const calls: Call[] = [];
    google.on('call', (call: Call) => calls.push(call));
    const shown = (): SeenMessage[] => [
      ...slack.history(CHANNEL).flatMap((root) => slack.replies(root)),
      ...slack.ephemerals(ASKER),
    ];
    async function until(what: string, find: () => SeenMessage | undefined): Promise<SeenMessage> {
      if (await rig.until(() => !!find(), LONGEST_MS, 10)) return find()!;
      throw new Error(
        `${name}: ${what} never came: ${shown()
          .map(({ text }) => text.slice(0, 200))
          .join('\n')}`,
      );
    }
    const offering = (label: string) => () => shown().find(({ buttons }) => buttons.some((it) => it.label === label));
    async function timed(command: string, find: () => SeenMessage | undefined) {
      const [from, startedAt] = [calls.length, Date.now()];
      await slack.command(command, { user: ASKER, channel: CHANNEL });
      const message = await until(`the answer to ${command}`, find);
      const shownAt = Date.now();
      return { message, shownAt, seconds: (shownAt - startedAt) / 1000, calls: calls.slice(from) };
    }
    rig.forgetStalls();

    const request = await timed('/arc release', offering('Approve'));
    if (!request.message.text.includes(`${EVALUATIONS} of ${EVALUATIONS} evaluations passed`))
      throw new Error(`${name}: the request lacks its evidence: ${request.message.text.slice(-600)}`);
    // From when the call arrived, so Google's own time for it counts against the bot.
    const afterLastMs = request.shownAt - Math.max(...request.calls.map(({ atMs }) => atMs));
    const readMb = request.calls.reduce((sum, { answerBytes = 0 }) => sum + answerBytes, 0) / 1e6;
    await until('the copy', () => slack.history(APPROVALS)[0]);

    const diff = await timed('/arc diff', () => shown().find(({ text }) => /^The draft of .* differs in/.test(text)));

    // The edits' author matches nobody, so it takes both editors.
    await slack.click(request.message, 'Approve', APPROVER);
    const half = await until('an approval', () => shown().find(({ text }) => text.includes('Approved by')));
    await slack.click(half, 'Approve', ASKER);
    await until('the release', offering('Roll back'));
    const preview = await timed('/arc rollback', offering('Cancel'));
    const hasDiff = preview.message.text.includes('Updated ');
    return [
      figure(`${name}: Google’s last answer to the request`, 's', afterLastMs / 1000, { most: 3 }),
      figure(`${name}: command to the request`, 's', request.seconds),
      figure(`${name}: reads for it`, '', request.calls.filter(({ method }) => /\.(get|list)$/.test(method)).length),
      figure(`${name}: read for it`, 'MB', readMb),
      figure(`${name}: \`/arc diff\``, 's', diff.seconds),
      figure(`${name}: Roll back’s preview${hasDiff ? '' : ', without its diff'}`, 's', preview.seconds),
      ...(await rig.footprint(name)),
    ];
  });
}

export async function release(): Promise<Result> {
  const figures: Figure[] = [];
  for (const each of CASES) figures.push(...(await measure(each)));
  return alone('A release of 3.2 MB', figures);
}
