import { z } from 'zod';
import { count, flag, isJson, json, list, looseList, looseMaybeText, looseText, text } from './json.js';
import { agentTransfer, appMessage, toolCall, toolLatency, toolResponse } from './messages.js';
import { choice, message, surveyedAs } from './survey.js';

// The result of one evaluation in one run.

const ERROR_TYPES =
  'RUNTIME_FAILURE CONVERSATION_RETRIEVAL_FAILURE METRIC_CALCULATION_FAILURE EVALUATION_UPDATE_FAILURE ' +
  'QUOTA_EXHAUSTED USER_SIMULATION_FAILURE';
const absentIfEmpty = (given: string): string | undefined => given || undefined;

export const errorInfo = message(
  {
    errorType: choice(ERROR_TYPES).transform(absentIfEmpty).optional(),
    errorMessage: looseMaybeText,
    userFacingErrorMessage: looseMaybeText,
  },
  'sessionId',
).optional();
/** Of a run or of one result. */
export const executionState = choice('QUEUED RUNNING COMPLETED ERROR CANCELLED');
const outcome = choice('PASS FAIL SKIPPED');
const maybeOutcome = outcome.transform(absentIfEmpty).optional();
/** Google leaves a score of 0 out. */
const judgement = message(
  { score: count, outcome: maybeOutcome, explanation: looseMaybeText },
  'label parameterCorrectnessScore toolInvocationScore',
);

const callAndResponse = message({ toolCall }, 'toolResponse').transform((both) => both.toolCall);
const isWrapped = (raw: unknown): boolean => isJson(raw) && 'toolCall' in raw;
/** A scenario wraps the call together with its response. */
const observedCall = surveyedAs(
  z.union([callAndResponse, z.custom((raw) => !isWrapped(raw)).pipe(toolCall as z.ZodType<z.output<typeof toolCall>>)]),
  (raw) => (isWrapped(raw) ? callAndResponse : toolCall),
);

const expectation = message(
  {
    agentResponse: appMessage.optional(),
    toolCall: toolCall.optional(),
    toolResponse: toolResponse.optional(),
    agentTransfer: agentTransfer.optional(),
    toolExpectation: message({ expectedToolCall: toolCall.optional() }, 'mockToolResponse').optional(),
    updatedVariables: json,
    noToolCalls: flag,
    skipEvaluation: flag,
    note: looseMaybeText,
  },
  'mockToolResponse comparisonType expectationLevelMetricsThresholdsOverride ' +
    'agentResponseHallucinationMetricsConfigOverride agentResponseSemanticSimilarityMetricsConfigOverride',
);

const expectationOutcome = message(
  {
    /** Absent for an expected answer, whose verdict is its turn's. */
    outcome: maybeOutcome,
    /** Absent for something more that the agent said or did. */
    expectation: expectation.optional(),
    observedAgentResponse: appMessage.optional(),
    observedToolCall: observedCall.optional(),
    observedToolResponse: toolResponse.optional(),
    observedAgentTransfer: agentTransfer.optional(),
    toolInvocationResult: judgement.optional(),
    semanticSimilarityResult: judgement.optional(),
  },
  'observedPayload',
);
export type ExpectationOutcome = z.output<typeof expectationOutcome>;

const evaluationExpectationResults = list(
  message({ outcome, prompt: text, explanation: looseMaybeText }, 'evaluationExpectation'),
);
const toolCallLatencies = list(toolLatency);

const replayedTurn = message(
  {
    expectationOutcome: list(expectationOutcome),
    semanticSimilarityResult: judgement.optional(),
    hallucinationResult: judgement.optional(),
    overallToolInvocationResult: judgement.optional(),
    toolCallLatencies,
    errorInfo,
  },
  'conversation spanLatencies toolInvocationScore toolOrderedInvocationScore turnLatency',
);
export type ReplayedTurn = z.output<typeof replayedTurn>;

/** Its shape is not published. */
const milestone = z.union([
  z.string(),
  json.transform((each) => looseText.parse(each.displayName ?? each.description)),
]);

const scenarioResult = message(
  {
    expectationOutcomes: list(expectationOutcome),
    userGoalSatisfactionResult: judgement.optional(),
    taskCompletionResult: judgement.optional(),
    hallucinationResult: list(judgement),
    // These only add to the reasons for a verdict. A rubric's score is a float, so it may be "NaN".
    rubricOutcomes: looseList(message({ rubric: text, score: count, scoreExplanation: looseMaybeText })),
    milestoneResults: looseList(z.object({ milestone, status: text, justification: looseMaybeText })),
    toolCallLatencies,
    evaluationExpectationResults,
  },
  'allExpectationsSatisfied conversation spanLatencies task taskCompleted userFacts',
);
export type ScenarioResult = z.output<typeof scenarioResult>;

export const evaluationResult = message(
  {
    name: text,
    executionState,
    evaluationStatus: outcome,
    errorInfo,
    goldenResult: message({ turnReplayResults: list(replayedTurn), evaluationExpectationResults }).optional(),
    scenarioResult: scenarioResult.optional(),
  },
  'displayName createTime initiatedBy evaluationRun appVersion appVersionDisplayName changelog changelogCreateTime ' +
    'config error evaluationMetricsThresholds goldenRunMethod outcomeMetadata persona rootSpan',
);
export type EvaluationResult = z.output<typeof evaluationResult>;

/** A golden's spans are left out. A scenario comes whole, since Google refuses to be asked for a field that it lacks. */
export const RESULT_FIELDS = Object.keys(evaluationResult.shape).map((field) =>
  field === 'goldenResult'
    ? `${field}(turnReplayResults(${Object.keys(replayedTurn.shape).join()}),evaluationExpectationResults)`
    : field,
);
