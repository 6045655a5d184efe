import type { Turn } from '../../../src/sandbox/google/index.js';

export const AGENT = 'agents/front-desk';
export const NEW_LINE = 'Say hello warmly.';
export const BILLING = 'projects/demo-project/locations/us/apps/billing';

const TONE = {
  question: 'Which tone?',
  options: [{ title: 'Warm', submitText: 'Use a warm tone' }, { title: 'Brisk' }],
};
const LANGUAGE = { question: 'Which language?', options: [{ title: 'English' }, { title: 'Spanish' }] };

/**
 * Arc, as both the release and today's bot meet it. A slow turn ends once `pause` resolves. The fixtures were recorded
 * against this script, so add to it and leave what it has.
 */
export async function playArc(turn: Turn, pause: () => Promise<void>): Promise<unknown> {
  const change = () => turn.change(AGENT, (agent) => ({ instruction: `${String(agent.instruction)}\n${NEW_LINE}` }));
  if (turn.operationResult) return turn.text(`Result: ${turn.operationResult.status}`);
  if (turn.answer?.answerText === 'ask again') return turn.card({ tool: 'update_agent' });
  if (turn.answer) {
    if (turn.answer.confirmed) change();
    return turn.text('Heard');
  }
  switch (turn.message) {
    case 'slow':
    case 'slow change':
      if (turn.message === 'slow change') change();
      turn.text('Begun.');
      await turn.wait(pause());
      return turn.text(' Ended.');
    case 'card':
      return turn.card({ tool: 'update_agent' });
    case 'full card':
      turn.think('Tidying up', 'Nothing routes to it.');
      return turn.card({
        tool: 'delete_agent',
        context: 'It is unused.',
        positiveLabel: 'Delete it',
        negativeLabel: 'Keep',
        targets: [{ resource: `${turn.app.name}/agents/disputes`, displayName: 'Disputes', action: 'DELETE' }],
      });
    case 'question':
      return turn.questions(TONE);
    case 'questions':
      return turn.questions(TONE, LANGUAGE);
    case 'suggest':
      turn.text('Done');
      return turn.suggest('First idea', 'Second idea');
    case 'review':
      await turn.sleep(300);
      return turn.text('Reviewed');
    case 'evaluate':
      return turn.runEvaluations({ outcomes: { 'lock-lost-card': 'fail' } });
    case 'import':
      return turn.operation('import_app');
    case 'document':
      turn.artifact('streamed.md', 'From the stream', { id: 'streamed' });
      return turn.artifact('stored.md', 'From the bucket', { id: 'stored', via: 'storage' });
    case 'change':
      change();
      return turn.text('Done');
    case 'release':
      turn.deploy('phone-line', 'Release 2');
      return turn.text('Done');
    case 'release card':
      return turn.card({ tool: 'update_deployment' });
    default:
      return turn.text(`You said: ${turn.message}`);
  }
}
