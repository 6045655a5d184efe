import { setTimeout as sleep } from 'node:timers/promises';
import { Repository } from '../../src/sandbox/google/repository.js';
import { timestamp } from '../../src/sandbox/google/wire.js';
import { alone, figure, type Figure, type Result } from '../figure.js';
import { filler, largeApp } from '../large-app.js';
import { personOf, withRig, type Rig } from '../rig.js';

const EVALUATIONS = 1_000;
const RUN_COUNT = 3;
const EARLIER_RUNS = 50;
const LONGEST_MS = 120_000;
const DAY_MS = 86_400_000;
const CHANNEL = 'CFEED';

/** A run a day. Only the runs stay, since nothing reads the results of old ones. */
function seed({ google }: Rig): void {
  const { app } = google;
  largeApp(app);
  for (let index = app.list('evaluations').length; index < EVALUATIONS; index++) {
    const golden = { turns: [{ steps: [{ userInput: { text: filler(index, 3_000) } }] }] };
    app.change(`evaluations/${crypto.randomUUID()}`, { displayName: `Case ${index}`, golden }, 'builder@example.com');
  }
  for (let count = 0; count < EARLIER_RUNS; count++) {
    google.addRun({ runCount: RUN_COUNT, outcomes: {} }).finish();
    app.results.clear();
  }
  for (const [index, run] of [...app.runs.values()].entries())
    run.createTime = timestamp((index - app.runs.size) * DAY_MS);
  google.deploy('phone-line', google.saveVersion('Live'));
  google.change('agents/front-desk', { description: 'Something to release' });
}

/** The feed begins; CI pushes, and a run fails; the feed looks twice more. Meanwhile a thread runs them too, and asks for a release. */
function measure(name: string, honourFields: boolean, seeded: () => Promise<void>): Promise<Figure[]> {
  const user = personOf(0);
  return withRig({ probed: true, env: { ARC_EDITORS: user } }, async (rig) => {
    const { google, slack } = rig;
    google.behaviour.honourFields = honourFields;
    seed(rig);
    await seeded();
    const calls: { method: string; answerBytes?: number }[] = [];
    google.on('call', (call) => calls.push(call));
    const readSince = (from: number): number =>
      calls
        .slice(from)
        .reduce((sum, { method, answerBytes = 0 }) => sum + (method.startsWith('evaluation') ? answerBytes : 0), 0) /
      1e6;
    async function until(what: string, condition: () => boolean): Promise<void> {
      if (!(await rig.until(condition, LONGEST_MS, 200))) throw new Error(`${name}: ${what} never came`);
    }
    const failing = (count: number) => {
      const ids = google.app.list('evaluations').map((each) => each.name.split('/').at(-1) ?? '');
      return {
        runCount: RUN_COUNT,
        outcomes: Object.fromEntries(ids.slice(-count).map((id) => [id, 'fail' as const])),
      };
    };
    rig.forgetStalls();

    slack.addChannel(CHANNEL);
    await slack.command('/arc watch', { user, channel: CHANNEL });
    await until(
      'the names',
      () => calls.filter(({ method }) => method === 'evaluations.list').length >= EVALUATIONS / 100,
    );
    await sleep(1_000);
    new Repository(google.app).push();
    google.addRun(failing(100)).finish();
    let from = calls.length;
    await until('the feed’s item', () =>
      slack.history(CHANNEL).some(({ text }) => /Newly failing:\n• Case.*and 90 more/s.test(text)),
    );
    const worseMb = readSince(from);

    from = calls.length;
    await until('an idle look', () => readSince(from) > 0);
    await sleep(2_000);
    const idleMb = readSince(from);

    from = calls.length;
    google.script = async (turn) => turn.operationResult ?? (await turn.runEvaluations(failing(120))).finish();
    const thread = rig.ask(0, 'channel');
    await until('the result', () =>
      slack.replies(thread).some(({ text }) => /Newly failing\n• Case.*Judge/s.test(text)),
    );
    const resultMb = readSince(from);
    await until('Arc’s comment', () => slack.replies(thread).some(({ text }) => text.includes('Arc’s comment')));
    const result = slack.replies(thread).find(({ buttons }) => buttons.some(({ label }) => label.includes('CSV')))!;
    await slack.click(result, 'All results (CSV)', user);
    await until('the file', () => slack.files(thread).length > 0);

    from = calls.length;
    const release = slack.say({ user, channel: thread.channel, text: '@Arc release' });
    await until('the evidence', () =>
      slack.replies(release).some(({ text }) => /880 of 1,?000 evaluations passed/.test(text)),
    );
    const most = (mb: number) => (honourFields ? { most: mb } : {});
    return [
      figure(`${name}: read by an idle look`, 'MB', idleMb, most(1)),
      figure(`${name}: read to report the worse run`, 'MB', worseMb, most(2)),
      figure(`${name}: read for a thread’s result`, 'MB', resultMb, most(3)),
      figure(`${name}: read for a release’s request`, 'MB', readSince(from), most(1)),
      ...(await rig.footprint(name)),
    ];
  });
}

export async function evaluations(): Promise<Result> {
  // Seeding holds up both rigs' sandboxes, which share this process, for longer than Slack waits for a command.
  let unseeded = 2;
  let release!: () => void;
  const both = new Promise<void>((resolve) => (release = resolve));
  async function seeded(): Promise<void> {
    if (--unseeded === 0) release();
    await Promise.race([both, sleep(LONGEST_MS, undefined, { ref: false })]);
    await sleep(1_000);
  }
  const figures = await Promise.all([
    measure('`fields` honoured', true, seeded),
    measure('`fields` ignored', false, seeded),
  ]);
  return alone('1,000 evaluations, run three times each', figures.flat());
}
