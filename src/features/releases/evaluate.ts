import type { Rule } from '../../access/policy.js';
import type { Thread } from '../../conversation/thread.js';
import type { Action, Answer, Cause, Visitor } from '../../runtime/action.js';
import type { Chore } from '../../runtime/context.js';
import { referenceOf } from '../../slack/writers/view.js';
import { sendOnce } from '../../studio/gate/gate.js';
import { resourceName } from '../../studio/ledger/change.js';
import { say } from '../../ui/answers.js';
import { failureOf } from '../../ui/failure.js';
import { isStarting, show, type Plan, type Request } from './spec.js';

// Evaluate runs the app's evaluations on the request's version. That spends money, so each run passes the gate.

/** Editors also press it where they decide. */
function ruleFor({ isEditor }: Pick<Cause, 'isEditor'>): Rule {
  return isEditor ? 'decide' : 'ask';
}

export function isEvaluating(plan: Plan): boolean {
  return isStarting(plan) || (plan.evidence !== 'unknown' && !!plan.evidence.running);
}

export function evaluating(thread: Thread, request: Request, { cause }: Visitor): Action {
  function run(): Answer {
    const { plan, state } = request;
    if (state.stage !== 'open') return say('This request no longer waits, so nothing was run.');
    if (isEvaluating(plan))
      return say('The evaluations are already running on this version. The request will show their result.');
    plan.evaluating = { id: crypto.randomUUID(), cause };
    return show(thread, request);
  }
  return { may: ruleFor(cause), account: 'needed', run };
}

async function start(thread: Thread, request: Request, { id, cause }: NonNullable<Plan['evaluating']>): Promise<void> {
  const { app } = thread.link;
  const version = request.plan.version.id;
  const { evaluations } = thread.google(cause.principal);
  for (const run of await evaluations.plan(app, thread.signal)) {
    const sent = await sendOnce(thread, {
      id: `${id}:${run.tools}`,
      app,
      cause,
      may: ruleFor(cause),
      effect: 'other',
      isOverridden: () => request.state.stage === 'closed',
      call: (permit) => evaluations.start(app, version, run, permit, thread.signal),
    });
    if (sent.state === 'unsent') throw sent.error;
    request.plan.principal = cause.principal;
    // One that is in doubt shows in the list of runs if it began.
    thread.audit({
      kind: 'evaluation',
      user: cause.by.id,
      reference: referenceOf(request.id),
      outcome: sent.state === 'answered' ? 'started' : 'in_doubt',
      resources: [resourceName(app, `versions/${version}`)],
    });
  }
}

export function evaluateChores(thread: Thread, request: Request): Chore[] {
  const { id, plan } = request;
  const { evaluating: wish } = plan;
  if (!wish || wish.sentAt !== undefined) return [];
  const run = async (): Promise<void> => {
    await start(thread, request, wish).catch((error: unknown) => {
      thread.signal.throwIfAborted();
      thread.log.warn({ err: error }, 'the evaluations could not be started');
      wish.failure = failureOf(error);
    });
    wish.sentAt = plan.followAt = Date.now();
    show(thread, request);
  };
  return [{ key: `evaluate ${id}`, run }];
}
