import { z } from 'zod';
import type { Ces } from './ces.js';
import { hasStatus } from './error.js';
import { count, list, maybe, maybeText, text } from './json.js';
import { agentTransfer, appMessage, toolCall } from './messages.js';
import { lastSegment, pathInApp } from './names.js';
import { fieldsOf } from './pages.js';
import { Runs } from './runs.js';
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

const named = z.object({ name: text, displayName: text });

/** The id of the evaluation that a result belongs to. */
export function evaluationOf(resultName: string): string {
  return resultName.split('/').at(-3) ?? '';
}

/** An app's evaluations and their results. */
export class Evaluations {
  readonly runs: Runs;

  constructor(private readonly ces: Ces) {
    this.runs = new Runs(ces);
  }

  /** Display names by id. */
  async names(app: string, signal?: AbortSignal): Promise<Map<string, string>> {
    const listing = {
      path: `${app}/evaluations`,
      key: 'evaluations',
      item: named,
      fields: fieldsOf(named),
      size: 1_000,
    };
    const all = await this.ces.lists.all(listing, { signal });
    return new Map(all.map(({ name, displayName }) => [lastSegment(name), displayName]));
  }

  listResults(app: string, run: string, signal?: AbortSignal): AsyncGenerator<EvaluationResult> {
    return this.results(app, { name: run, evaluationResults: [] }, () => true, signal);
  }

  /** A run's results. Google's clients differ on whether they can be listed, so those that `matter` are else read singly. */
  async *results(
    app: string,
    run: Pick<EvaluationRun, 'name' | 'evaluationResults'>,
    matters: (evaluation: string) => boolean,
    signal?: AbortSignal,
  ): AsyncGenerator<EvaluationResult> {
    const [path, fields, query] = [
      `${app}/evaluations/-/results`,
      fieldsOf(result),
      { filter: `evaluation_run:"${run.name}"` },
    ];
    let read = 0;
    try {
      const listing = { path, key: 'evaluationResults', item: result, fields, size: 200, query };
      for await (const each of this.ces.lists.items(listing, { signal })) {
        if (matters(evaluationOf(each.name))) yield each;
        if (++read === MOST_RESULTS) break;
      }
    } catch (error) {
      if (read > 0 || !hasStatus(error, 'INVALID_ARGUMENT', 'NOT_FOUND', 'UNIMPLEMENTED')) throw error;
    }
    if (read > 0) return;
    const paths = run.evaluationResults.flatMap((name) => (matters(evaluationOf(name)) && pathInApp(app, name)) || []);
    for (const single of paths.slice(0, MOST_SINGLE_READS))
      yield result.parse(await this.ces.get(`${app}/${single}`, { fields, signal }));
  }
}
