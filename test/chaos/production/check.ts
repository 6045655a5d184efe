import type { Call } from '../../../src/sandbox/google/index.js';
import type { Violation } from '../check.js';
import { checkReleases } from '../releases/check.js';
import type { Stage } from '../stage.js';
import type { Conversation } from '../visit.js';
import { checkFreezes } from './freeze-check.js';
import { checkRestores } from './take-back.js';
import { isProduction } from './team.js';
import { checkApprovals } from './two-editors.js';

const WRITES: Partial<Record<Call['method'], string>> = {
  'versions.restore': 'restores',
  'deployments.patch': 'moves',
};

/** Counts what reached Google, so that the report shows how much there was to judge. */
function countWork({ google, work }: Stage): void {
  for (const { method, name } of google.calls)
    if (isProduction(name) && WRITES[method]) work.add(`production: ${WRITES[method]} sent`);
  for (const { request } of google.turns.filter(({ session }) => isProduction(session))) {
    work.add('production: turns');
    if (request.answer?.confirmed) work.add('production: approvals');
    if (request.answer?.answerText) work.add('production: replies in words');
  }
}

/** What must hold on the production app, besides all that holds on any app. */
export function checkProduction(stage: Stage, conversations: Conversation[]): Violation[] {
  countWork(stage);
  return [
    ...checkApprovals(stage, conversations),
    ...checkRestores(stage),
    ...checkReleases(stage),
    ...checkFreezes(stage),
  ];
}
