import type { Call } from '../../../src/sandbox/google/index.js';
import { isRequest } from '../call-faults.js';
import { pressesBehind } from '../releases/check.js';
import type { Stage } from '../stage.js';
import { TEAM } from './team.js';
import { authorOf } from './two-editors.js';

/** The people whose token a call about the production app may carry. Its threads are the whole team's to read. */
export function causesInProduction(stage: Stage, call: Call): string[] {
  const { presses, confirmations, commands } = stage.production;
  const usersOf = (deeds: { user: string }[]): string[] => deeds.map(({ user }) => user);
  if (call.method === 'apps.patch') {
    const freezers = usersOf(commands.filter(({ typedAt }) => typedAt <= call.atMs));
    const restorers = usersOf(confirmations);
    const mask = call.query.updateMask ?? '';
    if (mask.includes('locked')) return freezers;
    return mask.includes('description') ? restorers : [...freezers, ...restorers];
  }
  if (call.method === 'versions.restore') return usersOf(confirmations);
  if (call.method === 'deployments.patch') return usersOf(pressesBehind(stage, call));
  if (call.method === 'apps.runEvaluation') return [...stage.releases.evaluators];
  if (!isRequest(call)) return TEAM;
  const { message, confirmationResponse: answer } = call.body as any;
  if (!answer || answer.answerText) return [authorOf(stage, answer?.answerText ?? message) ?? []].flat();
  const label = answer.confirmed ? 'Approve' : 'Decline';
  return usersOf(presses.filter((it) => it.card === answer.confirmationId && it.label === label));
}
