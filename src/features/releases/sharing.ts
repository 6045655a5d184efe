import { routeChores } from '../../conversation/sharing/route.js';
import type { Shared } from '../../conversation/sharing/shared.js';
import type { Thread } from '../../conversation/thread.js';
import type { Chore } from '../../runtime/context.js';
import { appTitle } from '../../ui/app-label.js';
import { sendStashed } from '../files/index.js';
import { decidersOf } from './deciders.js';
import { RELEASES, requestsIn, show, type Request } from './spec.js';

/** The gate would refuse such an approval, and with it the next editor's. In doubt it is left to the gate. */
async function dropLapsed(thread: Thread, request: Request): Promise<void> {
  const { policy } = thread.part(RELEASES).services;
  const { plan, app } = request;
  for (const { by } of plan.approvals) {
    const isEditor = await policy.may(by.id, app.name, 'edit').catch(() => true);
    if (!isEditor && request.state.stage === 'open')
      plan.approvals = plan.approvals.filter((each) => each.by.id !== by.id);
  }
}

export function asShared(thread: Thread, request: Request): Shared {
  const { id, plan, app } = request;
  return {
    id,
    noun: 'request',
    facts: plan,
    app,
    title: `It is for a release to “${plan.deployment.name}” of ${appTitle(app)}`,
    isOpen: () => request.state.stage === 'open',
    barred: () => [plan.asker.id, ...plan.approvals.map(({ by }) => by.id)],
    lookUp: () => dropLapsed(thread, request).then(() => decidersOf(thread, plan)),
    show: () => show(thread, request),
  };
}

export function sharedRequest(thread: Thread, id: string): Shared | undefined {
  const request = requestsIn(thread).find((each) => each.id === id);
  return request && asShared(thread, request);
}

/** An approver may have no way into the thread, so the file goes wherever the request does. */
function fileChores(thread: Thread, { id, plan }: Request): Chore[] {
  const { file, route, filed, deployment } = plan;
  const channels = [undefined, ...(route?.state === 'sent' && !thread.copies.refusalOf(id) ? [route.channel] : [])];
  const owed = channels.filter((channel) => !filed.includes(`${file} ${channel}`));
  if (!file || owed.length === 0) return [];
  function run(): void {
    for (const channel of owed) sendStashed(thread, `Release to ${deployment.name}.diff`, file ?? '', channel);
    plan.filed = [...filed, ...owed.map((channel) => `${file} ${channel}`)].slice(-4);
  }
  return [{ key: `file ${id}`, run }];
}

export function sharingChores(thread: Thread, request: Request): Chore[] {
  return [...routeChores(thread, asShared(thread, request)), ...fileChores(thread, request)];
}
