import { z } from 'zod';
import { count, json, list, maybe, maybeText, text } from './json.js';
import { agentTransfer, appMessage, toolCall, toolResponse } from './messages.js';

// The result of one evaluation in one run.

const errorInfo = maybe(z.object({ errorType: maybeText, errorMessage: maybeText, userFacingErrorMessage: maybeText }));
/** Google leaves a score of 0 out. */
const judgement = z.object({ score: count, outcome: maybeText, explanation: maybeText });

const expectation = z.object({
  agentResponse: maybe(appMessage),
  toolCall: maybe(toolCall),
  toolResponse: maybe(toolResponse),
  agentTransfer: maybe(agentTransfer),
  toolExpectation: maybe(z.object({ expectedToolCall: maybe(toolCall) })),
  updatedVariables: json,
  noToolCalls: z.boolean().catch(false),
  skipEvaluation: z.boolean().catch(false),
  note: maybeText,
});

const expectationOutcome = z.object({
  /** Absent for an expected answer, whose verdict is its turn's. */
  outcome: maybeText,
  /** Absent for something more that the agent said or did. */
  expectation: maybe(expectation),
  observedAgentResponse: maybe(appMessage),
  // A scenario wraps the call together with its response.
  observedToolCall: maybe(z.union([z.object({ toolCall }).transform((both) => both.toolCall), toolCall])),
  observedToolResponse: maybe(toolResponse),
  observedAgentTransfer: maybe(agentTransfer),
  toolInvocationResult: maybe(judgement),
  semanticSimilarityResult: maybe(judgement),
});
export type ExpectationOutcome = z.output<typeof expectationOutcome>;

const evaluationExpectationResults = list(z.object({ outcome: text, prompt: text, explanation: maybeText }));
/** The names of the tools that ran. */
const toolCallLatencies = list(toolCall.transform(({ name }) => name));

const replayedTurn = z.object({
  expectationOutcome: list(expectationOutcome),
  semanticSimilarityResult: maybe(judgement),
  hallucinationResult: maybe(judgement),
  overallToolInvocationResult: maybe(judgement),
  toolCallLatencies,
  errorInfo,
});
export type ReplayedTurn = z.output<typeof replayedTurn>;

/** Its shape is not published. */
const milestone = z.union([z.string(), json.transform((each) => text.parse(each.displayName ?? each.description))]);

const scenarioResult = z.object({
  expectationOutcomes: list(expectationOutcome),
  userGoalSatisfactionResult: maybe(judgement),
  taskCompletionResult: maybe(judgement),
  hallucinationResult: list(judgement),
  rubricOutcomes: list(z.object({ rubric: text, score: count, scoreExplanation: maybeText })),
  milestoneResults: list(z.object({ milestone, status: text, justification: maybeText })),
  toolCallLatencies,
  evaluationExpectationResults,
});
export type ScenarioResult = z.output<typeof scenarioResult>;

export const evaluationResult = z.object({
  name: text,
  executionState: text,
  evaluationStatus: text,
  errorInfo,
  goldenResult: maybe(z.object({ turnReplayResults: list(replayedTurn), evaluationExpectationResults })),
  scenarioResult: maybe(scenarioResult),
});
export type EvaluationResult = z.output<typeof evaluationResult>;

/** A golden's spans are left out. A scenario comes whole, since Google refuses to be asked for a field that it lacks. */
export const RESULT_FIELDS = Object.keys(evaluationResult.shape).map((field) =>
  field === 'goldenResult'
    ? `${field}(turnReplayResults(${Object.keys(replayedTurn.shape).join()}),evaluationExpectationResults)`
    : field,
);
