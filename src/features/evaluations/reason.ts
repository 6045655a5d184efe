import type { EvaluationResult, ExpectationOutcome } from '../../google/evaluations.js';
import { wordsOf, type AppMessage } from '../../google/messages.js';
import { oneLine } from '../../ui/blocks.js';

// An evaluation may have been made from a real call. So a reason quotes only the agent and the judge of a simulated
// caller, and names a tool's arguments without their values.

const MOST_QUOTED_CHARS = 100;

type ErrorInfo = EvaluationResult['errorInfo'];
type Tool = NonNullable<ExpectationOutcome['observedToolCall']>;

function saying(message: AppMessage | undefined): string | undefined {
  const words = message && oneLine(wordsOf(message), MOST_QUOTED_CHARS);
  return words ? `“${words}”` : undefined;
}

function wrongArguments(expected: Tool, observed: Tool): string {
  const names = Object.keys(expected.args).filter(
    (name) => JSON.stringify(expected.args[name]) !== JSON.stringify(observed.args[name]),
  );
  return `expected a call of ${expected.name}, got one with ${names.length > 0 ? `a different ${names.join(', ')}` : 'other arguments'}`;
}

function expectedAgainstObserved(outcome: ExpectationOutcome): string {
  const { expectation, observedAgentResponse, observedToolCall: called, observedAgentTransfer: target } = outcome;
  const tool = expectation?.toolCall ?? expectation?.toolExpectation?.expectedToolCall;
  if (tool && called?.name === tool.name) return wrongArguments(tool, called);
  const transfer = expectation?.agentTransfer;
  const expected =
    saying(expectation?.agentResponse) ??
    (tool && `a call of ${tool.name}`) ??
    (transfer && `a transfer to ${transfer}`);
  const observed =
    saying(observedAgentResponse) ?? (called && `a call of ${called.name}`) ?? (target && `a transfer to ${target}`);
  return expected ? `expected ${expected}, got ${observed ?? 'none'}` : 'an expectation was not met';
}

function errorText(info: ErrorInfo): string | undefined {
  return info?.userFacingErrorMessage ?? info?.errorType?.toLowerCase().replaceAll('_', ' ');
}

function isFailed({ outcome }: { outcome?: string }): boolean {
  return outcome === 'FAIL';
}

function goldenReason({ turnReplayResults }: NonNullable<EvaluationResult['goldenResult']>): string | undefined {
  const reasons = turnReplayResults.map((turn) => {
    const missed = turn.expectationOutcome.find(isFailed);
    if (missed) return expectedAgainstObserved(missed);
    if (turn.errorInfo) return errorText(turn.errorInfo);
    if (turn.hallucinationResult?.score === 0) return 'the answer was judged to be made up';
    if (turn.semanticSimilarityResult?.outcome === 'FAIL') return 'the answer is too far from the expected one';
    return turn.overallToolInvocationResult?.outcome === 'FAIL' ? 'the tools were not called as expected' : undefined;
  });
  const at = reasons.findIndex(Boolean);
  return at < 0 ? undefined : `turn ${at + 1}: ${reasons[at]}`;
}

function scenarioReason(result: NonNullable<EvaluationResult['scenarioResult']>): string | undefined {
  const missed = result.expectationOutcomes.find(isFailed);
  if (missed) return expectedAgainstObserved(missed);
  const goal = result.userGoalSatisfactionResult;
  if (goal?.score === 0) return `the caller’s goal was not met${goal.explanation ? `: ${goal.explanation}` : ''}`;
  const madeUp = result.hallucinationResult.find(({ score }) => score === 0);
  return madeUp && `an answer was judged to be made up${madeUp.explanation ? `: ${madeUp.explanation}` : ''}`;
}

/** Why a result failed or could not run, in a line. Undefined if it does not say. */
export function reasonOf({
  executionState,
  errorInfo,
  goldenResult,
  scenarioResult,
}: EvaluationResult): string | undefined {
  if (executionState === 'ERROR') return errorText(errorInfo);
  const unmet = (goldenResult ?? scenarioResult)?.evaluationExpectationResults.find(isFailed);
  return (
    (goldenResult && goldenReason(goldenResult)) ??
    (scenarioResult && scenarioReason(scenarioResult)) ??
    (unmet && `not met: ${unmet.prompt}`)
  );
}
