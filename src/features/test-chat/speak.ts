import type { Thread } from '../../conversation/thread.js';
import type { CallerTurn, SessionOutput } from '../../google/conversations.js';
import { GoogleError } from '../../google/error.js';
import { maybeText } from '../../google/json.js';
import { wordsOf } from '../../google/messages.js';
import type { Cause } from '../../runtime/action.js';
import { commitToSending } from '../../runtime/send-once.js';
import { clip, oneLine } from '../../ui/blocks.js';
import { failureOf } from '../../ui/failure.js';
import type { Answered, Attempt, Closing } from './spec.js';

const MOST_ANSWER_CHARS = 6_000;
const MOST_STEPS = 20;

/** Google allows letters, digits, `-` and `_`. The console lists the conversation under this id. */
export function newSessionId(): string {
  return `slack-test-${crypto.randomUUID()}`;
}

function closingIn(outputs: SessionOutput[]): Closing | undefined {
  const end = outputs.find((output) => output.endSession)?.endSession?.metadata;
  const reason = maybeText.parse(end?.reason);
  if (end) return { kind: end.session_escalated ? 'handover' : 'ended', reason: reason && oneLine(reason, 200) };
  const tools = outputs.flatMap((output) => output.toolCalls?.toolCalls ?? []).map(({ name }) => oneLine(name, 50));
  return tools.length > 0 ? { kind: 'clientTool', tools: tools.slice(0, MOST_STEPS) } : undefined;
}

function answerIn(outputs: SessionOutput[], ms: number): Answered {
  const messages = outputs.flatMap((output) => output.diagnosticInfo?.messages ?? []);
  const steps = messages
    .flatMap((message) => message.chunks)
    .flatMap(({ toolCall, agentTransfer }): Answered['steps'] => {
      if (toolCall) return [{ kind: 'tool', name: oneLine(toolCall.name, 50) }];
      return agentTransfer ? [{ kind: 'transfer', name: oneLine(agentTransfer, 50) }] : [];
    });
  if (outputs.some((output) => output.payload)) steps.push({ kind: 'payload', name: '' });
  const speaker = messages.findLast((message) => message.role.toLowerCase() !== 'user' && wordsOf(message))?.role;
  return {
    state: 'answered',
    text: clip(outputs.flatMap((output) => output.text ?? []).join('\n\n'), MOST_ANSWER_CHARS),
    agent: speaker && oneLine(speaker, 50),
    steps: steps.slice(0, MOST_STEPS),
    ms,
    turn: outputs[0]?.turnIndex ?? 0,
    closing: closingIn(outputs),
  };
}

/**
 * Says one sentence to the agent, at most once. `markSent` must note in the record that it is sent. Stop may end the
 * waiting through `signal`.
 */
export async function speak(
  thread: Thread,
  { by, principal }: Cause,
  turn: CallerTurn,
  markSent: () => void,
  signal = thread.signal,
): Promise<Attempt> {
  const { app } = thread.link;
  let sentAt = performance.now();
  const beforeSend = async (): Promise<void> => {
    markSent();
    await commitToSending(thread);
    sentAt = performance.now();
  };
  const attempt = await thread
    .google(principal)
    .conversations.say(app, turn, signal, beforeSend)
    .then(
      (outputs): Attempt => answerIn(outputs, Math.round(performance.now() - sentAt)),
      (error: unknown): Attempt => {
        thread.signal.throwIfAborted();
        if (signal.aborted) return { state: 'stopped' };
        thread.log.warn({ err: error }, 'a test message got no answer');
        const isCertain = error instanceof GoogleError && error.outcome !== 'unknown';
        return isCertain ? { state: 'refused', failure: failureOf(error) } : { state: 'doubtful' };
      },
    );
  const resources = [
    `${app}/conversations/${turn.sessionId}`,
    ...(turn.deployment ? [`${app}/deployments/${turn.deployment}`] : []),
  ];
  thread.audit({ kind: 'test-chat', user: by.id, outcome: attempt.state, resources });
  return attempt;
}
