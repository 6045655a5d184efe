import { table, textOf, type Scene, type Stage } from './stage.js';

async function report(stage: Stage, status: string | undefined): Promise<void> {
  await stage.think('Reading the Memo', 'The background job has ended.');
  if (status !== 'SUCCEEDED') return stage.say('The audit did not finish, so there is nothing to report.');
  const rows = stage.turn.app.list('agents').map(({ displayName, instruction }) => {
    const text = textOf(instruction);
    return [displayName, String(text.split('\n').length), /\b(person|human)\b/i.test(text) ? 'Yes' : 'No'];
  });
  await stage.say('The audit is done.', '', table(['Agent', 'Lines of instruction', 'Mentions a person'], rows));
  stage.turn.title('Audit of the instructions');
  stage.suggest('review', 'evaluate');
}

export const audit: Scene = async (stage) => {
  await stage.think('Handing Off the Audit', 'This takes a while, so a detached job will do it.');
  const job = await stage.turn.detachedJob({ stepMs: stage.ms(6000) });
  if (job.done) return report(stage, job.state);
  await stage.say('A detached job is auditing the instructions. I will report when it ends.');
};

export const audited: Scene = (stage) => report(stage, stage.turn.operationResult?.status);
