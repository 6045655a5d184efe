import { explain } from '../../ui/failure.js';
import { MOST_TURNS, type Answered, type Attempt, type Closing } from './spec.js';

export const NO_GUARANTEE =
  'The bot asks for tool fakes, but they are no guarantee: a tool with no fake runs for real, and so do callbacks. Tests may be billed, and share the quota of real callers.';

export function closingSentence(closing: Closing): string {
  switch (closing.kind) {
    case 'ended':
      return `The agent ended the session${closing.reason ? ` (${closing.reason})` : ''}.`;
    case 'handover':
      return `The agent handed the caller over to a person${closing.reason ? ` (${closing.reason})` : ''}, which ends the session.`;
    case 'clientTool':
      return `The agent waits for ${closing.tools.join(', ')}, a client tool that only the caller’s own app can run, so the session cannot go on in Slack.`;
    case 'full':
      return `A test chat stops at ${MOST_TURNS} turns.`;
  }
}

/** What the agent did on its way to the answer. */
export function stepsOf({ steps }: Answered): string {
  const words = steps.map(({ kind, name }) => {
    if (kind === 'payload') return 'a payload, not shown';
    return kind === 'tool' ? `tool ${name}` : `transfer to ${name}`;
  });
  return words.join(' · ');
}

export function stepsAndTime(answer: Answered): string {
  return [stepsOf(answer), `${Math.max(0.1, answer.ms / 1000).toFixed(1)} s`].filter(Boolean).join(' · ');
}

/** Says why there is no answer. */
export function silenceSentence(attempt: Exclude<Attempt, Answered>, app: string): string {
  switch (attempt.state) {
    case 'waiting':
    case 'sent':
      return '⏳ The agent is answering…';
    case 'doubtful':
      return '⚠️ No answer came. The agent may have got the message, so it was not sent again.';
    case 'stopped':
      return '⏹ The waiting was stopped. The agent may have got the message.';
    case 'refused': {
      const { failure } = attempt;
      const fault = failure.source === 'google' ? failure.fault : undefined;
      if (fault?.status === 'RESOURCE_EXHAUSTED')
        return '⚠️ The quota that tests share with real callers is used up, so the agent did not answer. Wait a minute and say it again.';
      if (fault?.status === 'INVALID_ARGUMENT' || fault?.status === 'FAILED_PRECONDITION')
        return `⚠️ The agent did not take the message.${fault.detail ? ` Google said: “${fault.detail.slice(0, 300)}”` : ''}`;
      return `⚠️ The agent did not get the message. ${explain(failure, app)}`;
    }
  }
}
