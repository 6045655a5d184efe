import type { Ongoing } from '../../conversation/hooks.js';
import type { AwaitedApproval } from '../../conversation/sharing/shared.js';
import type { Thread } from '../../conversation/thread.js';
import type { Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import type { Services } from '../../runtime/services.js';
import { reach } from '../../studio/app.js';
import { readBook, readClaims } from '../../studio/deployments/book.js';
import { openAmong } from '../../studio/deployments/requests.js';
import { publicUrl } from '../../studio/ledger/credit.js';
import { appTitle } from '../../ui/app-label.js';
import type { Row } from '../../ui/lists.js';
import { RELEASES, requestsIn } from './spec.js';

export function ongoingRequests(thread: Thread): Ongoing[] {
  const sentence =
    'A request for a release above is still open. To end it, its asker presses Withdraw, or an editor declines it.';
  return requestsIn(thread)
    .filter(({ state }) => state.stage === 'open')
    .map(({ plan: { asker, deployment } }) => ({
      status: `A release to “${deployment.name}” waits for approval.`,
      outlastsStop: { owners: [asker.id], sentence },
    }));
}

/** Every open request for a release. */
export async function releasesWaiting(
  services: Pick<Services, 'store' | 'mail' | 'settings'>,
): Promise<AwaitedApproval[]> {
  const requests = services.settings.apps.map(async (app) =>
    openAmong(await readClaims(services, app)).map(({ where, askedAt }) => ({ app, lane: where.lane, since: askedAt })),
  );
  return (await Promise.all(requests)).flat();
}

/** Other people's requests in public channels, on the apps that the person edits. */
export async function releasesWaitingFor(lane: LaneContext, { id, cause }: Visitor): Promise<Row[]> {
  const apps = await lane.part(RELEASES).services.policy.appsFor(id, 'edit');
  const rows: Row[] = [];
  for (const { name } of apps) {
    const app = reach(lane, name, cause.principal);
    for (const { asker, where, deployment, askedAt: at } of openAmong((await readBook(app)).claims)) {
      const url = asker.id === id ? undefined : await publicUrl(app, where);
      const detail = `asked by ${asker.name} · ${appTitle(lane.labelOf(name, cause.principal))}`;
      if (url) rows.push({ title: `A release to ${deployment}`, url, channel: where.channel, detail, at });
    }
  }
  return rows;
}
