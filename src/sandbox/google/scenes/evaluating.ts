import type { App } from '../app.js';
import { idOf } from '../evaluation.js';
import type { Evaluating, GoogleSandbox } from '../index.js';
import { timestamp } from '../wire.js';
import { judge } from './goldens.js';
import { textOf, type Scene, type Stage } from './stage.js';

const LOST_CARDS = 'agents/lost-cards';
const REPLACEMENT = 'Offer a replacement, and confirm the postal address.';
const DAY_MS = 86_400_000;
const STEP_MS = 1_500;

/** A few days of runs that got better, for the chart. */
export function seedRuns(google: GoogleSandbox, app: App): void {
  for (const failing of [['dispute-charge'], ['hide-card-number'], []]) {
    const outcomes = Object.fromEntries(failing.map((id) => [id, 'fail' as const]));
    google.addRun({ outcomes }, app, 'colleague@example.com').finish();
  }
  for (const [index, run] of [...app.runs.values()].entries())
    run.createTime = timestamp((index - app.runs.size) * DAY_MS);
}

/** A colleague's edit in the console, which breaks one evaluation. */
export function seedMistake(google: GoogleSandbox): void {
  google.change(LOST_CARDS, ({ instruction }) => ({
    instruction: textOf(instruction).replace(`\n${REPLACEMENT}`, ''),
  }));
}

/** A run that the bot starts itself, as for Evaluate, goes like one of Arc's. */
export const demoEvaluating: Evaluating = ({ app, version }) => ({
  ...judge(app.versions.get(version ?? '')?.resources ?? app),
  stepMs: STEP_MS,
});

async function report(stage: Stage, name: string | undefined): Promise<void> {
  const { app } = stage.turn;
  const run = app.runs.get(name ?? '');
  await stage.think('Reading the Results', 'I am going through the run, evaluation by evaluation.');
  if (run?.state !== 'COMPLETED') return stage.say('The run did not finish, so there are no results to show.');
  await stage.tool('get_condensed_evaluation_run', { wrapped: true, args: { name }, response: {} });
  const { passedCount, failedCount } = run.progress;
  if (failedCount === 0) {
    await stage.say('Every evaluation in this run passed. I see nothing that speaks against a release.');
    return stage.suggest('release');
  }
  const values = [
    { category: 'Passed', count: passedCount },
    { category: 'Failed', count: failedCount },
  ];
  const encoding = { theta: { field: 'count', type: 'quantitative' }, color: { field: 'category', type: 'nominal' } };
  const chart = { mark: { type: 'arc' }, encoding, data: { values } };
  await stage.tool('render_console_card', { wrapped: true, response: null, args: { title: run.displayName, chart } });
  const failed = app.list('evaluations').filter((each) => run.evaluationRunSummaries?.[each.name]?.failedCount);
  const names = failed.map(({ displayName }) => `**${displayName}**`).join(' and ');
  return stage.say(`In ${names} the agent leaves out a step, because its instruction does not ask for it.`);
}

export const evaluate: Scene = async (stage) => {
  const { turn } = stage;
  const all = turn.app.list('evaluations');
  // A request to run the failures again lists them.
  const named = all.filter(({ displayName }) => turn.message.split('\n').includes(`> ${displayName}`));
  const chosen = named.length > 0 ? named : all;
  await stage.think('Listing the Evaluations', 'I will run them against the present draft.');
  await stage.tool('list_evaluation_metadata', { wrapped: true, response: { evaluations: chosen } });
  const evaluations = chosen.map(({ name }) => idOf(name));
  const job = await turn.runEvaluations({ ...judge(turn.app), evaluations, stepMs: stage.ms(STEP_MS) });
  if (job.done) return report(stage, job.target);
  const what = named.length > 0 ? 'those evaluations' : `all ${all.length} evaluations`;
  await stage.say(`I have started ${what}, and will report when they finish.`);
};

export const evaluated: Scene = (stage) => {
  const { operationResult, app } = stage.turn;
  const run = [...app.runs.values()].find(({ operation }) => operation === operationResult?.operationName);
  return report(stage, run?.name ?? operationResult?.targetResourceName);
};

/** Resolves to false if the draft lacks nothing that it knows how to mend. */
export async function mendReplacement(stage: Stage): Promise<boolean> {
  const instruction = textOf(stage.turn.app.get(LOST_CARDS)?.instruction);
  if (instruction.includes(REPLACEMENT)) return false;
  const isChanged = stage.turn.change(LOST_CARDS, { instruction: `${instruction}\n${REPLACEMENT}` });
  await stage.say(
    isChanged
      ? 'Somebody had taken the offer of a replacement out of **Lost Cards**. I put it back.'
      : 'The app is locked, so I could not change it.',
  );
  return true;
}
