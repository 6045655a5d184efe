import type { Thread } from '../../conversation/thread.js';
import { TEST_CHAT_PREFIX, type CallerTurn, type CallTurn, type SessionOutput } from '../../google/conversations.js';
import { looseMaybeText } from '../../google/json.js';
import { wordsOf } from '../../google/messages.js';
import { within } from '../../process/wait.js';
import { authorOf, type Cause } from '../../runtime/action.js';
import { sendOnce, type Sending, type Sent } from '../../studio/gate/gate.js';
import { clip, oneLine } from '../../ui/blocks.js';
import { failureOf } from '../../ui/failure.js';
import { recencyOf } from './recency.js';
import {
  isBadRequest,
  ruleFor,
  STOPPED_UNSENT,
  TEST_CHAT,
  type Answered,
  type Attempt,
  type Closing,
  type Exchange,
  type Recency,
  type Step,
  type Trial,
} from './spec.js';

const MOST_ANSWER_CHARS = 6_000;
const MOST_STEPS = 20;
/** How long an answer is held back for the time of the last edit. */
const RECENCY_MS = 5_000;

/** Google allows letters, digits, `-` and `_`. The console lists the conversation under this id. */
export function newSessionId(): string {
  return `${TEST_CHAT_PREFIX}${crypto.randomUUID()}`;
}

const stoppers = new WeakMap<object, AbortController>();

/** Lets Stop call off what a panel is about to say, or end the wait for its answer. */
export function stopperOf(panel: Exchange | Trial): AbortController {
  const stopper = stoppers.get(panel) ?? new AbortController();
  stoppers.set(panel, stopper);
  return stopper;
}

function closingIn(outputs: SessionOutput[]): Closing | undefined {
  const end = outputs.find((output) => output.endSession)?.endSession?.metadata;
  const reason = looseMaybeText.parse(end?.reason);
  if (end) return { kind: end.session_escalated ? 'handover' : 'ended', reason: reason && oneLine(reason, 200) };
  const tools = outputs.flatMap((output) => output.toolCalls?.toolCalls ?? []).map(({ name }) => oneLine(name, 50));
  return tools.length > 0 ? { kind: 'clientTool', tools: tools.slice(0, MOST_STEPS) } : undefined;
}

/** Guardrails come first, so that no number of tools can crowd one out. */
function stepsIn({ messages, trace }: CallTurn): Step[] {
  const own = messages
    .flatMap((message) => message.chunks)
    .flatMap(({ toolCall, agentTransfer }): Step[] => {
      if (toolCall) return [{ kind: 'tool', name: toolCall.name, isFake: trace.faked.includes(toolCall.name) }];
      return agentTransfer ? [{ kind: 'transfer', name: agentTransfer }] : [];
    });
  return [
    ...trace.guardrails.map(({ name = '' }): Step => ({ kind: 'guardrail', name })),
    ...own,
    ...trace.callbackTools.map(({ name = '', isFake }): Step => ({ kind: 'callbackTool', name, isFake })),
  ].map((step) => ({ ...step, name: oneLine(step.name, 50) }));
}

function answerIn(outputs: SessionOutput[], ms: number): Answered {
  const turns = outputs.flatMap((output) => output.diagnosticInfo ?? []);
  const messages = turns.flatMap((turn) => turn.messages);
  const steps = turns.flatMap(stepsIn);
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

function attemptOf(sent: Sent<SessionOutput[]>, isStopped: boolean, ms: number): Attempt {
  if (sent.state === 'answered') return answerIn(sent.answer, ms);
  if (sent.state === 'doubtful') return { state: isStopped ? 'stopped' : 'doubtful' };
  return isStopped ? STOPPED_UNSENT : { state: 'refused', failure: failureOf(sent.error) };
}

function withRecency(attempt: Attempt, recency: Recency): Attempt {
  if (attempt.state === 'answered') return { ...attempt, recency };
  return attempt.state === 'refused' && recency.kind !== 'olderSession' ? { ...attempt, recency } : attempt;
}

interface Speaking extends Pick<Sending<unknown>, 'id' | 'isOverridden' | 'awaits'> {
  /** Notes in the panel that it is sent. */
  onSent: () => void;
  panel: Exchange | Trial;
  /** When the session began, unless it begins now. */
  startedAt?: number;
}

/** Says one sentence to the agent, at most once for each `id`. */
export async function speak(
  thread: Thread,
  cause: Cause,
  turn: CallerTurn,
  { onSent, panel, startedAt, ...write }: Speaking,
): Promise<Attempt> {
  const { app } = thread.link;
  const may = ruleFor(thread.part(TEST_CHAT).services.policy.app(app));
  const signal = AbortSignal.any([thread.signal, stopperOf(panel).signal]);
  let sentAt = 0;
  let recency: Promise<Recency> | undefined;
  const sent = await sendOnce(thread, {
    ...write,
    app,
    cause,
    may,
    effect: 'other',
    signal,
    onSent() {
      onSent();
      sentAt = performance.now();
      // Read while the agent thinks, so that it costs no time.
      if (!turn.deployment) recency = recencyOf(thread, cause.principal, startedAt ?? Date.now());
    },
    call: (permit) => thread.google(cause.principal).conversations.say(app, turn, permit, signal),
  });
  if ('error' in sent && !signal.aborted) thread.log.warn({ err: sent.error }, 'a test message got no answer');
  const attempt = attemptOf(sent, signal.aborted, Math.round(performance.now() - sentAt));
  const resources = [
    `${app}/conversations/${turn.sessionId}`,
    ...(turn.deployment ? [`${app}/deployments/${turn.deployment}`] : []),
  ];
  thread.audit({
    kind: 'test-chat',
    user: authorOf(cause).id,
    pressedBy: cause.author && cause.by.id,
    outcome: attempt.state,
    resources,
  });
  if (!recency || (attempt.state !== 'answered' && !isBadRequest(attempt))) return attempt;
  return withRecency(attempt, (await within(RECENCY_MS, recency)) ?? { kind: 'unknown' });
}
