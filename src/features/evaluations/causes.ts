import { isDeepStrictEqual } from 'node:util';
import { isJson, type Json } from '../../google/json.js';
import { wordsOf, type AppMessage } from '../../google/messages.js';
import type { EvaluationResult, ExpectationOutcome, ReplayedTurn, ScenarioResult } from '../../google/results.js';
import { oneLine } from '../../ui/blocks.js';

// An evaluation may have been made from a real call. So a cause quotes only the agent and the judge, and names a
// tool's arguments, its response's fields and variables without their values.

const MOST_NAMED_CHARS = 120;

/** One thing that went wrong in a result. */
export interface Cause {
  /** From 1. */
  turn?: number;
  what: string | { expected: string; observed: string };
  /** The judge's explanation, as Google gives it. */
  judge?: string;
  /** Google does not say that this failed the result, so it is given only for want of another. */
  isGuess?: boolean;
}

const isFailed = (judged?: { outcome?: string }): boolean => judged?.outcome === 'FAIL';
const isUnjudged = ({ outcome }: ExpectationOutcome): boolean => !outcome || outcome === 'OUTCOME_UNSPECIFIED';
const quoted = (words: string): string => `“${oneLine(words, MOST_NAMED_CHARS)}”`;
const said = (messages: (AppMessage | undefined)[]): string =>
  messages.flatMap((each) => (each ? wordsOf(each) : [])).join(' ');

/** An expected value may be wrapped in a rule for matching it. `inDoubt` is the answer where only Google can apply that. */
function matches(expected: unknown, observed: unknown, inDoubt: boolean): boolean {
  if (Array.isArray(expected))
    return (
      Array.isArray(observed) &&
      observed.length === expected.length &&
      expected.every((each, at) => matches(each, observed[at], inDoubt))
    );
  if (!isJson(expected)) return expected === observed;
  if (!('$matchType' in expected)) return isJson(observed) && unmatched(expected, observed, inDoubt).length === 0;
  const rule = String(expected.$matchType).toLowerCase();
  if (rule === 'ignore' || isDeepStrictEqual(expected.$matchValue, observed)) return true;
  return inDoubt && rule !== 'exact' && observed !== undefined;
}

function unmatched(expected: Json, observed: Json, inDoubt: boolean): string[] {
  return Object.keys(expected).filter((name) => !matches(expected[name], observed[name], inDoubt));
}

/** The names of those that surely differ, or else of those that may. */
function differing(expected: Json, observed: Json): string[] {
  const sure = unmatched(expected, observed, true);
  return sure.length > 0 ? sure : unmatched(expected, observed, false);
}

function valuesIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  if (typeof value !== 'object' || !value) return [];
  return Object.entries(value).flatMap(([key, each]) => (key === '$matchType' ? [] : valuesIn(each)));
}

function withoutValues(explanation: string, outcome: ExpectationOutcome): string {
  const { expectation, observedToolCall, observedToolResponse } = outcome;
  const values = valuesIn([
    [expectation?.toolCall, expectation?.toolExpectation?.expectedToolCall, observedToolCall].map((call) => call?.args),
    [expectation?.toolResponse, observedToolResponse].map((answer) => answer?.response),
    expectation?.updatedVariables,
  ]).filter((value) => value.trim());
  return values
    .toSorted((a, b) => b.length - a.length)
    .reduce((rest, value) => {
      const pieces = rest.split(value);
      const isInWord = (at: number): boolean =>
        /[a-z_]$/i.test(pieces[at - 1] ?? '') || /^[a-z_]/i.test(pieces[at] ?? '');
      return pieces.map((piece, at) => (at === 0 ? '' : isInWord(at) ? value : '…') + piece).join('');
    }, explanation);
}

function observedIn(outcome: ExpectationOutcome): string | undefined {
  const { observedAgentResponse, observedToolCall, observedToolResponse, observedAgentTransfer } = outcome;
  const words = said([observedAgentResponse]);
  if (words) return quoted(words);
  if (observedToolCall) return `a call of ${observedToolCall.name}`;
  if (observedToolResponse) return `a response of ${observedToolResponse.name}`;
  return observedAgentTransfer && `a transfer to ${observedAgentTransfer}`;
}

function against(names: string[], otherwise: string): string {
  return names.length > 0 ? `a different ${oneLine(names.join(', '), MOST_NAMED_CHARS)}` : otherwise;
}

/** `ran` names the tools that ran, of which Google may have matched none to the expectation. */
function missed(outcome: ExpectationOutcome, ran: string[]): Cause['what'] {
  const { expectation, observedToolCall: called, observedToolResponse: answered } = outcome;
  const observed = observedIn(outcome);
  if (!expectation) return `${observed ?? 'something'} was not expected`;
  const { agentResponse, toolResponse, agentTransfer, noToolCalls, note } = expectation;
  const tool = expectation.toolCall ?? expectation.toolExpectation?.expectedToolCall;
  const variables = oneLine(Object.keys(expectation.updatedVariables).join(', '), MOST_NAMED_CHARS);
  const got = `got ${observed ?? 'none'}`;
  if (agentResponse && (outcome.observedAgentResponse || !observed))
    return { expected: said([agentResponse]), observed: said([outcome.observedAgentResponse]) };
  if (agentResponse) return `expected ${quoted(said([agentResponse]))}, ${got}`;
  if (tool && called?.name === tool.name)
    return `expected a call of ${tool.name}, got one with ${against(differing(tool.args, called.args), 'other arguments')}`;
  if (tool && !called && ran.includes(tool.name)) return `${tool.name} ran, but not as expected`;
  if (tool) return `expected a call of ${tool.name}, ${got}`;
  if (toolResponse && answered?.name === toolResponse.name)
    return `${answered.name} responded with ${against(differing(toolResponse.response, answered.response), 'something else')}`;
  if (toolResponse) return `expected a response of ${toolResponse.name}, ${got}`;
  if (agentTransfer) return `expected a transfer to ${agentTransfer}, ${got}`;
  if (noToolCalls)
    return `expected no tool call, got a call of ${called?.name ?? ([...new Set(ran)].join(', ') || 'a tool')}`;
  if (variables) return `variables were not set as expected: ${variables}`;
  return note ? `not met: ${quoted(note)}` : 'an expectation was not met';
}

function causeOf(outcome: ExpectationOutcome, ran: string[]): Cause {
  const { toolInvocationResult, semanticSimilarityResult } = outcome;
  const onTool = toolInvocationResult?.explanation;
  const judge = onTool && withoutValues(onTool, outcome);
  return { what: missed(outcome, ran), judge: judge ?? semanticSimilarityResult?.explanation };
}

function hasFailed(outcome: ExpectationOutcome): boolean {
  if (!isUnjudged(outcome)) return isFailed(outcome);
  return isFailed(outcome.semanticSimilarityResult) || isFailed(outcome.toolInvocationResult);
}

function errorCauses(info: EvaluationResult['errorInfo']): Cause[] {
  const type = info?.errorType?.toLowerCase().replaceAll('_', ' ');
  const what = info?.userFacingErrorMessage ?? [type, info?.errorMessage].filter(Boolean).join(': ');
  return what ? [{ what }] : [];
}

/** The judge weighs all that the agent said in a turn against all that it should have. */
function turnCauses(turn: ReplayedTurn): Cause[] {
  const { semanticSimilarityResult: meaning, hallucinationResult: facts, toolCallLatencies: ran } = turn;
  const outcomes = turn.expectationOutcome.filter(({ expectation }) => !expectation?.skipEvaluation);
  const expected = said(outcomes.map(({ expectation }) => expectation?.agentResponse));
  const observed = said(outcomes.map(({ observedAgentResponse }) => observedAgentResponse));
  const failed = outcomes.filter(hasFailed);
  const isOfWords = (each: ExpectationOutcome): boolean =>
    !!(each.expectation ? each.expectation.agentResponse : each.observedAgentResponse);
  const causes = [
    ...errorCauses(turn.errorInfo),
    ...failed.filter((each) => !(isFailed(meaning) && isOfWords(each))).map((each) => causeOf(each, ran)),
  ];
  if (isFailed(turn.overallToolInvocationResult) && failed.every(isOfWords))
    causes.push({ what: 'the tools were not called as expected' });
  if (isFailed(meaning)) {
    const what = expected ? { expected, observed } : 'the answer is too far from the expected one';
    causes.push({ what, judge: meaning?.explanation ?? failed.find(isOfWords)?.semanticSimilarityResult?.explanation });
  }
  if (facts?.score === 0)
    causes.push({
      what: `the answer was judged to be made up${observed && `: “${observed}”`}`,
      judge: facts.explanation,
    });
  if (expected && !observed && !meaning) causes.push({ what: { expected, observed }, isGuess: true });
  const extras = outcomes.filter((each) => !each.expectation && isUnjudged(each) && observedIn(each));
  return [...causes, ...extras.map((each) => ({ ...causeOf(each, ran), isGuess: true }))];
}

/** Google publishes no pass mark for a rubric, and no statuses for a milestone. */
function scenarioCauses(result: ScenarioResult): Cause[] {
  const scored = (what: string, judged?: { score: number; explanation?: string }): Cause[] =>
    judged?.score === 0 ? [{ what, judge: judged.explanation }] : [];
  const rubrics = result.rubricOutcomes.toSorted((a, b) => a.score - b.score);
  const isReached = (status: string): boolean =>
    /(^|_)(PASS|MET|ACHIEVED|COMPLETE|REACHED|SUCCE|SATISFIED|SKIPPED)/i.test(status) && !/NOT|PARTIAL/i.test(status);
  return [
    ...result.expectationOutcomes.filter(hasFailed).map((each) => causeOf(each, result.toolCallLatencies)),
    ...result.milestoneResults
      .filter(({ status }) => !isReached(status))
      .map(({ milestone, justification }) => ({
        what: `${milestone ? `the milestone ${quoted(milestone)}` : 'a milestone'} was not reached`,
        judge: justification,
      })),
    ...scored('the caller’s goal was not met', result.userGoalSatisfactionResult),
    ...scored('the task was not completed', result.taskCompletionResult),
    ...result.hallucinationResult.flatMap((each) => scored('an answer was judged to be made up', each)),
    ...rubrics
      .filter(({ score }, at) => score < 1 || at === 0)
      .map(({ rubric, score, scoreExplanation }) => ({
        what: `scored ${Number(score.toFixed(2))} on the rubric ${quoted(rubric)}`,
        judge: scoreExplanation,
        isGuess: score >= 1,
      })),
  ];
}

/** Why a result failed or could not run, earliest first. Empty if it does not say. */
export function causesOf({ executionState, errorInfo, goldenResult, scenarioResult }: EvaluationResult): Cause[] {
  const turns = goldenResult?.turnReplayResults ?? [];
  const byTurn = (causesIn: (turn: ReplayedTurn) => Cause[]): Cause[] =>
    turns.flatMap((turn, at) => causesIn(turn).map((cause) => ({ ...cause, turn: at + 1 })));
  if (executionState === 'ERROR')
    return errorInfo ? errorCauses(errorInfo) : byTurn((turn) => errorCauses(turn.errorInfo));
  const unmet = (goldenResult ?? scenarioResult)?.evaluationExpectationResults.filter(isFailed) ?? [];
  const all: Cause[] = [
    ...byTurn(turnCauses),
    ...(scenarioResult ? scenarioCauses(scenarioResult) : []),
    ...unmet.map(({ prompt, explanation }) => ({ what: `not met: “${prompt}”`, judge: explanation })),
  ];
  const sure = all.filter(({ isGuess }) => !isGuess);
  return sure.length > 0 ? sure : all;
}
