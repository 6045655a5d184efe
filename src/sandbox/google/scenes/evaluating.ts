import { table, type Scene, type Stage } from './stage.js';

async function report(stage: Stage, name: string | undefined): Promise<void> {
  const { app } = stage.turn;
  const run = app.runs.get(name ?? '');
  await stage.think('Reading the Results', 'I am going through the run, evaluation by evaluation.');
  if (run?.state !== 'COMPLETED') return stage.say('The run did not finish, so there are no results to show.');
  await stage.tool('get_condensed_evaluation_run', { wrapped: true, args: { name }, response: {} });

  const rows = app.list('evaluations').map((evaluation) => ({
    evaluation: evaluation.displayName,
    status: run.evaluationRunSummaries?.[evaluation.name]?.passedCount ? 'PASS' : 'FAIL',
  }));
  const { passedCount, totalCount } = run.progress;
  const summary = `${passedCount} of ${totalCount} evaluations passed.`;
  await stage.tool('render_console_card', {
    wrapped: true,
    response: null,
    args: {
      title: run.displayName,
      summary,
      metrics: [
        { label: 'Pass rate', value: `${Math.round((100 * passedCount) / totalCount)}%` },
        { label: 'Failed', value: String(totalCount - passedCount) },
      ],
      table_columns: [
        { field: 'evaluation', header: 'Evaluation' },
        { field: 'status', header: 'Status' },
      ],
      table_rows: rows,
    },
  });
  const failures = rows
    .filter(({ status }) => status === 'FAIL')
    .map(({ evaluation }) => [evaluation, 'The agent left out a step that the expected conversation has']);
  await stage.say(`**${summary}**`, ...(failures.length > 0 ? ['', table(['Failed', 'Why'], failures)] : []));
  stage.turn.title('Evaluation results');
  stage.suggest('tighten', 'review');
}

export const evaluate: Scene = async (stage) => {
  const { turn } = stage;
  const evaluations = turn.app.list('evaluations');
  await stage.think('Listing the Evaluations', 'I will run all of them against the present draft.');
  await stage.tool('list_evaluation_metadata', { wrapped: true, response: { evaluations } });
  const job = await turn.runEvaluations({ stepMs: stage.ms(2500) });
  if (job.done) return report(stage, job.target);
  await stage.say(`I have started all ${evaluations.length} evaluations, and will report when they finish.`);
};

export const evaluated: Scene = (stage) => {
  const { operationResult, app } = stage.turn;
  const run = [...app.runs.values()].find(({ operation }) => operation === operationResult?.operationName);
  return report(stage, run?.name ?? operationResult?.targetResourceName);
};
