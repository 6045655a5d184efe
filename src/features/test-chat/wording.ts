import type { KnownBlock } from '@slack/types';
import { localTime, markup, section } from '../../ui/blocks.js';
import { explain } from '../../ui/failure.js';
import {
  isBadRequest,
  MOST_TURNS,
  recencyIn,
  type Answered,
  type Attempt,
  type Closing,
  type Recency,
  type Step,
} from './spec.js';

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

function stepWords({ kind, name, isFake }: Step): string {
  const fake = isFake ? ' (fake)' : '';
  switch (kind) {
    case 'tool':
      return `tool ${name}${fake}`;
    case 'callbackTool':
      return `${name ? `tool ${name}` : 'a tool'}${fake} by a callback`;
    case 'guardrail':
      return `${name ? `guardrail ${name}` : 'a guardrail'} fired`;
    case 'transfer':
      return `transfer to ${name}`;
    case 'payload':
      return 'a payload, not shown';
  }
}

/** What the agent did on its way to the answer. */
export function stepsOf({ steps }: Answered): string {
  return steps.map(stepWords).join(' · ');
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
      if (isBadRequest(attempt))
        return `⚠️ The agent did not take the message.${fault?.detail ? ` Google said: “${fault.detail.slice(0, 300)}”` : ''}`;
      return `⚠️ The agent did not get the message. ${explain(failure, app)}`;
    }
  }
}

function doubtSentence(recency: Recency, isAnswer: boolean): string | undefined {
  switch (recency.kind) {
    case 'current':
      return undefined;
    case 'olderSession':
      return '⚠️ This may be the old agent: the session began before the last edit had arrived. Ask again says this message in a new session.';
    case 'unknown':
      return `⚠️ The bot could not tell whether the draft was just edited. If it was, ${isAnswer ? 'this may be the old agent' : 'that may be why'}.`;
    case 'arriving': {
      // Slack shows no seconds.
      const time = localTime(Math.ceil(recency.by / 60_000) * 60_000);
      return isAnswer
        ? `⚠️ This may be the old agent: the draft was just edited, and an edit can take three minutes to arrive. It should be there by ${time}.`
        : `The draft was just edited, and Google can refuse messages for a minute after that. The edit should be there by ${time}.`;
    }
  }
}

/** Says so if the draft's answer, or its refusal, may be from before the last edit had arrived. */
export function doubtBlocks(attempt: Attempt): KnownBlock[] {
  const recency = recencyIn(attempt);
  const sentence = recency && doubtSentence(recency, attempt.state === 'answered');
  return sentence ? [section(markup(sentence))] : [];
}
