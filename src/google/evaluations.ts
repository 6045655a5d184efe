import { z } from 'zod';
import type { Ces } from './ces.js';
import { hasStatus } from './error.js';
import { count, list, maybe, maybeText, text } from './json.js';
import { agentTransfer, appMessage, toolCall } from './messages.js';
import { lastSegment, pathInApp } from './names.js';
import type { EvaluationRun } from './studio.js';

/** An app holds 1,000 evaluations at most, and a scenario runs five times. */
export const MOST_RESULTS = 5_000;
/** Where results must be read one by one. Google allows 600 reads a minute. */
const MOST_SINGLE_READS = 100;

const errorInfo = maybe(z.object({ errorType: maybeText, errorMessage: maybeText, userFacingErrorMessage: maybeText }));
/** Google leaves a score of 0 out. */
const judgement = z.object({ score: count, outcome: maybeText, explanation: maybeText });

const expectationOutcome = z.object({
  outcome: text,
  expectation: maybe(
    z.object({
      agentResponse: maybe(appMessage),
      toolCall: maybe(toolCall),
      agentTransfer: maybe(agentTransfer),
      toolExpectation: maybe(z.object({ expectedToolCall: maybe(toolCall) })),
    }),
  ),
  observedAgentResponse: maybe(appMessage),
  // A scenario wraps the call together with its response.
  observedToolCall: maybe(z.union([z.object({ toolCall }).transform((both) => both.toolCall), toolCall])),
  observedAgentTransfer: maybe(agentTransfer),
  toolInvocationResult: maybe(judgement),
});
export type ExpectationOutcome = z.output<typeof expectationOutcome>;

const evaluationExpectationResults = list(z.object({ outcome: text, prompt: text, explanation: maybeText }));

const replayedTurn = z.object({
  expectationOutcome: list(expectationOutcome),
  semanticSimilarityResult: maybe(judgement),
  hallucinationResult: maybe(judgement),
  overallToolInvocationResult: maybe(judgement),
  errorInfo,
});

const result = z.object({
  name: text,
  executionState: text,
  evaluationStatus: text,
  errorInfo,
  goldenResult: maybe(z.object({ turnReplayResults: list(replayedTurn), evaluationExpectationResults })),
  scenarioResult: maybe(
    z.object({
      expectationOutcomes: list(expectationOutcome),
      userGoalSatisfactionResult: maybe(judgement),
      hallucinationResult: list(judgement),
      evaluationExpectationResults,
    }),
  ),
});
export type EvaluationResult = z.output<typeof result>;

const resultPage = z.object({ evaluationResults: list(result), nextPageToken: maybeText });
const namePage = z.object({ evaluations: list(z.object({ name: text, displayName: text })), nextPageToken: maybeText });

/** The id of the evaluation that a result belongs to. */
export function evaluationOf(resultName: string): string {
  return resultName.split('/').at(-3) ?? '';
}

/** An app's evaluations and their results. */
export class Evaluations {
  constructor(private readonly ces: Ces) {}

  /** Display names by id. */
  async names(app: string, signal?: AbortSignal): Promise<Map<string, string>> {
    const names = new Map<string, string>();
    let pageToken: string | undefined;
    do {
      const query = { pageSize: 100, fields: 'evaluations(name,displayName),nextPageToken', pageToken };
      const page = namePage.parse(await this.ces.get(`${app}/evaluations`, { query, signal }));
      for (const { name, displayName } of page.evaluations) names.set(lastSegment(name), displayName);
      pageToken = page.nextPageToken;
    } while (pageToken);
    return names;
  }

  /** A run's results. Google's clients differ on whether they can be listed, so those that `matter` are else read singly. */
  async *results(
    app: string,
    run: Pick<EvaluationRun, 'name' | 'evaluationResults'>,
    matters: (evaluation: string) => boolean,
    signal?: AbortSignal,
  ): AsyncGenerator<EvaluationResult> {
    let [read, pageToken] = [0, undefined as string | undefined];
    try {
      do {
        const query = { pageSize: 50, filter: `evaluation_run:"${run.name}"`, pageToken };
        const page = resultPage.parse(await this.ces.get(`${app}/evaluations/-/results`, { query, signal }));
        read += page.evaluationResults.length;
        yield* page.evaluationResults.filter(({ name }) => matters(evaluationOf(name)));
        pageToken = page.nextPageToken;
      } while (pageToken && read < MOST_RESULTS);
    } catch (error) {
      if (read > 0 || !hasStatus(error, 'INVALID_ARGUMENT', 'NOT_FOUND', 'UNIMPLEMENTED')) throw error;
    }
    if (read > 0) return;
    const paths = run.evaluationResults.flatMap((name) => (matters(evaluationOf(name)) && pathInApp(app, name)) || []);
    for (const path of paths.slice(0, MOST_SINGLE_READS))
      yield result.parse(await this.ces.get(`${app}/${path}`, { signal }));
  }
}
