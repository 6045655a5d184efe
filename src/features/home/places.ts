import type { Rule } from '../../access/policy.js';
import { isOpenToAll, type AppRules } from '../../access/rules.js';
import { ruleOn, type TaskCommand } from '../../conversation/task.js';
import type { LaneContext } from '../../runtime/context.js';
import { HOME } from './spec.js';

// App Home is in no conversation, so a task runs in the person's DM or, where the rules keep it out of that, in a channel.

/** Stands for a person's DM, whose id Slack may not have given yet. */
export const ANY_DM = 'DM';

function ruleFromHome(lane: LaneContext, task: TaskCommand, app: AppRules): Rule {
  const rule = ruleOn(task, app);
  return rule === 'decide' || isOpenToAll(lane.part(HOME).services.policy.rules, app) ? rule : 'edit';
}

/** Where the rules let this person do a task on an app, best first. */
export async function* placesFor(
  lane: LaneContext,
  { user, dm = ANY_DM }: { user: string; dm?: string },
  task: TaskCommand,
  app: AppRules,
): AsyncGenerator<string, undefined> {
  const { policy } = lane.part(HOME).services;
  const { apps, channels } = policy.rules;
  const rule = ruleFromHome(lane, task, app);
  if (!(await policy.may(user, app.name, rule))) return;
  // Another app's home is for reading this one's calls, and last.
  const named = [app.home, app.channels, channels, app.approvals, apps.map(({ home = [] }) => home)].flat(2);
  for (const channel of new Set([dm, ...named.filter((id): id is string => /^[CG]/.test(id ?? ''))]))
    if (await policy.may(user, app.name, rule, { channel }).catch(() => false)) yield channel;
}
