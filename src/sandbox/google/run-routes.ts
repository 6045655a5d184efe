import { z } from 'zod';
import type { App } from './app.js';
import { bodies, parseBody } from './bodies.js';
import { ApiError, invalid } from './errors.js';
import { idOf } from './evaluation.js';
import { APP, appOf, found, v1beta, type Request, type Route } from './route.js';
import type { Json } from './wire.js';

const STEP_MS = 5;

const dataset = z.object({ evaluations: z.array(z.string()).default([]) });

/** The ids of the evaluations that a request selects. With no selection, that is all of them. */
function selected(app: App, { evaluations = [], evaluationDataset }: z.output<typeof bodies.runEvaluation>): string[] {
  const named = (collection: string, name: string): Json =>
    found(
      app.list(collection).find((each) => each.name === name),
      name,
    );
  if (evaluationDataset && evaluations.length > 0) throw invalid('Set only one of evaluations and evaluation_dataset.');
  const names = evaluationDataset
    ? dataset.parse(named('evaluationDatasets', evaluationDataset)).evaluations
    : evaluations;
  for (const name of names) named('evaluations', name);
  if (evaluationDataset || names.length > 0) return [...new Set(names)].map(idOf);
  return app.list('evaluations').map(({ name }) => idOf(name));
}

function runEvaluation(request: Request): Json {
  const { google, caller } = request;
  const { lockedRuns, runDelayMs } = google.behaviour;
  const app = appOf(request);
  const body = parseBody(bodies.runEvaluation, request.body);
  if (lockedRuns === 'refuse') app.assertUnlocked();
  const version = body.appVersion ? found(app.versions.get(body.appVersion), body.appVersion).name : undefined;
  const evaluations = selected(app, body);
  if (evaluations.length === 0) throw new ApiError('FAILED_PRECONDITION', 'There are no evaluations to run.');
  const { displayName, config } = body;
  const asked = { version, evaluations, displayName, config, runCount: body.runCount || undefined };
  const { outcomes = {}, ...decided } = google.evaluating?.({ app, version, evaluations }) ?? {};
  const options = { stepMs: STEP_MS, delayMs: runDelayMs, ...asked, outcomes, ...decided };
  return google.addRun(options, app, caller.email).toOperation();
}

export const runRoutes: Route[] = [
  {
    method: 'apps.runEvaluation',
    verb: 'POST',
    path: v1beta(APP, ':runEvaluation'),
    permission: 'ces.apps.runEvaluation',
    quota: 'mutations',
    handle: runEvaluation,
  },
];
