import { z } from 'zod';
import type { Ces } from './ces.js';
import { hasStatus } from './error.js';
import { anyJson, flag, text } from './json.js';
import { lastSegment, pathInApp } from './names.js';
import { fieldsOf, type Listing } from './pages.js';
import type { Permit } from './permit.js';
import { appWith, evaluationWith, wholeResource } from './resources.js';
import { evaluationResult, RESULT_FIELDS, type EvaluationResult } from './results.js';
import { Runs, type Run } from './runs.js';
import { versionName } from './studio.js';
import { message } from './survey.js';

/** An app holds 1,000 evaluations at most, and a scenario runs five times. */
const MOST_RESULTS = 5_000;
const PER_PAGE = 200;
/** Google allows 600 reads a minute. */
const MOST_SINGLE_READS = 200;
const FEW_EVALUATIONS = 40;
const READ_AT_ONCE = 8;

const named = evaluationWith({ name: text, displayName: text });
const runnable = evaluationWith({ name: text, invalid: flag, golden: anyJson.optional().transform(Boolean) });

/** A value that is new fails the read: taken for the default, it would run real tools. */
const toolBehaviour = z.enum(['EVALUATION_TOOL_CALL_BEHAVIOUR_UNSPECIFIED', 'REAL', 'FAKE']).optional();
const withSettings = appWith({
  evaluationSettings: message(
    { goldenEvaluationToolCallBehaviour: toolBehaviour, scenarioEvaluationToolCallBehaviour: toolBehaviour },
    'evaluationRunCachingSettings goldenRunMethod metricsConfig scenarioConversationInitiator scenarioExecutionMode',
  ).optional(),
});

/** One run: the ids of its evaluations, and whether their tools are real. */
export interface RunPlan {
  ids: string[];
  tools: 'REAL' | 'FAKE';
}

/** The default order, by the last update, shifts between pages while a run goes on. */
function listOf(app: string): Pick<Listing<never>, 'path' | 'key' | 'size' | 'query'> {
  return { path: `${app}/evaluations`, key: 'evaluations', size: PER_PAGE, query: { orderBy: 'create_time' } };
}

/** The ids of the evaluations whose results are still wanted. The caller takes out those that it has enough of. */
type Wanted = ReadonlySet<string>;

/** By evaluation id: the paths of its results in a run. */
type Paths = Map<string, string[]>;

/** The id of the evaluation that a result belongs to. */
export function evaluationOf(resultName: string): string {
  return resultName.split('/').at(-3) ?? '';
}

/** An app's evaluations, their runs and their results. */
export class Evaluations {
  readonly runs: Runs;

  constructor(private readonly ces: Ces) {
    this.runs = new Runs(ces);
  }

  /** Display names by id. */
  async names(app: string, signal?: AbortSignal): Promise<Map<string, string>> {
    const all = await this.ces.lists.all({ ...listOf(app), item: named, fields: fieldsOf(named) }, { signal });
    return new Map(all.map(({ name, displayName }) => [lastSegment(name), displayName]));
  }

  /**
   * The runs that test a version with the app's own settings. Tools are real unless a run says otherwise, and goldens and
   * scenarios can differ in that, so there may be two. An evaluation that uses something deleted is left out.
   */
  async plan(app: string, signal?: AbortSignal): Promise<RunPlan[]> {
    const { evaluationSettings: settings = {} } = await this.ces.part('app', withSettings, app, signal);
    const [golden, scenario] = [
      settings.goldenEvaluationToolCallBehaviour,
      settings.scenarioEvaluationToolCallBehaviour,
    ].map((value): RunPlan['tools'] => (value === 'FAKE' ? 'FAKE' : 'REAL'));
    const fields = ['name', 'invalid', ...(golden === scenario ? [] : ['golden'])];
    const all = await this.ces.lists.all({ ...listOf(app), item: runnable, fields }, { signal });
    return (['REAL', 'FAKE'] as const).flatMap((tools) => {
      const fitting = all.filter((each) => !each.invalid && (each.golden ? golden : scenario) === tools);
      return fitting.length > 0 ? [{ tools, ids: fitting.map(({ name }) => lastSegment(name)) }] : [];
    });
  }

  async start(
    app: string,
    versionId: string,
    { ids, tools }: RunPlan,
    permit: Permit,
    signal: AbortSignal,
  ): Promise<void> {
    const body = {
      app,
      appVersion: versionName(app, versionId),
      evaluations: ids.map((id) => `${app}/evaluations/${id}`),
      config: { toolCallBehaviour: tools },
    };
    await this.ces.write('POST', `${app}:runEvaluation`, permit, { body, signal });
  }

  /** A few results of a large run are read singly. So are any that cannot be listed, on which Google's clients differ. */
  async *results(app: string, run: Run, wanted: Wanted, signal?: AbortSignal): AsyncGenerator<EvaluationResult> {
    const mayBeFew = (run.progress?.totalCount ?? 0) > PER_PAGE && wanted.size <= FEW_EVALUATIONS;
    const paths = mayBeFew ? await this.#paths(app, run, wanted, signal) : undefined;
    const areFew = paths && [...paths.values()].flat().length <= MOST_SINGLE_READS;
    let read = 0;
    try {
      for await (const each of areFew ? [] : this.listResults(app, run.name, signal)) {
        if (wanted.has(evaluationOf(text.parse(each.name))))
          yield this.ces.reader.read('evaluationResult', evaluationResult, each);
        if (++read === MOST_RESULTS || wanted.size === 0) return;
      }
    } catch (error) {
      if (read > 0 || !hasStatus(error, 'INVALID_ARGUMENT', 'NOT_FOUND', 'UNIMPLEMENTED')) throw error;
    }
    if (read === 0) yield* this.#singly(app, paths ?? (await this.#paths(app, run, wanted, signal)), wanted, signal);
  }

  /** Not yet parsed, because most are not wanted. */
  listResults(app: string, run: string, signal?: AbortSignal): AsyncGenerator<Record<string, unknown>, void> {
    const [path, query] = [`${app}/evaluations/-/results`, { filter: `evaluation_run:"${run}"` }];
    const listing = {
      path,
      key: 'evaluationResults',
      item: wholeResource,
      fields: RESULT_FIELDS,
      size: PER_PAGE,
      query,
    };
    return this.ces.lists.items(listing, { signal });
  }

  async #paths(app: string, run: Run, wanted: Wanted, signal?: AbortSignal): Promise<Paths> {
    const names = await this.runs.resultNames(`${app}/evaluationRuns/${lastSegment(run.name)}`, signal);
    const paths = new Map([...wanted].map((id) => [id, [] as string[]]));
    for (const name of names) {
      const path = wanted.has(evaluationOf(name)) && pathInApp(app, name);
      if (path) paths.get(evaluationOf(name))?.push(path);
    }
    return paths;
  }

  async *#singly(app: string, unread: Paths, wanted: Wanted, signal?: AbortSignal): AsyncGenerator<EvaluationResult> {
    for (let left = MOST_SINGLE_READS; left > 0;) {
      const open = [...wanted].filter((id) => unread.get(id)?.length).slice(0, Math.min(left, READ_AT_ONCE));
      if (open.length === 0) return;
      left -= open.length;
      const reads = open.map((id) =>
        this.ces.get(`${app}/${unread.get(id)?.pop()}`, { fields: RESULT_FIELDS, signal }),
      );
      for (const each of await Promise.all(reads))
        yield this.ces.reader.read('evaluationResult', evaluationResult, each);
    }
  }
}
