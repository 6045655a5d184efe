import type { Resource } from './resource.js';
import { invalid } from './errors.js';
import type { EvaluationResult } from './runs.js';
import { byNumber } from './project-number.js';
import { APP, ORDERED, appOf, found, list, v1beta, type Route } from './route.js';
import type { Json } from './wire.js';

const GOLDEN = { turns: [{ steps: [{ userInput: { text: 'Hello' } }] }] };

/** An evaluation that was given no kind is a golden one. */
export function evaluationJson(evaluation: Resource): Json {
  return evaluation.scenario ? evaluation : { golden: GOLDEN, ...evaluation };
}

export const resultRoutes: Route[] = [
  {
    method: 'evaluations.list',
    verb: 'GET',
    path: v1beta(APP, '/evaluations'),
    permission: 'ces.evaluations.list',
    quota: 'reads',
    query: ORDERED,
    handle(request) {
      const items = appOf(request).list('evaluations');
      const { page, nextPageToken } = list<Resource>(request, { items, filters: {}, direction: 'newestFirst' });
      return { evaluations: page.map(evaluationJson), nextPageToken };
    },
  },
  {
    method: 'evaluationResults.list',
    verb: 'GET',
    path: v1beta(APP, '/evaluations/-/results'),
    permission: 'ces.evaluationResults.list',
    quota: 'reads',
    query: ORDERED,
    handle(request) {
      const { google } = request;
      if (!google.behaviour.listResults) throw invalid('The parent must name one evaluation.');
      const { page, nextPageToken } = list<EvaluationResult>(request, {
        items: [...appOf(request).results.values()],
        filters: { evaluation_run: ({ evaluationRun }) => byNumber(google, evaluationRun) },
        direction: 'newestFirst',
      });
      return { evaluationResults: page, nextPageToken };
    },
  },
  {
    method: 'evaluationResults.get',
    verb: 'GET',
    path: v1beta(`${APP}/evaluations/[^/:]+/results/[^/:]+`),
    permission: 'ces.evaluationResults.get',
    quota: 'reads',
    handle: (request) => found(appOf(request).results.get(request.name), request.name),
  },
];
