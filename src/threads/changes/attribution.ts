import { lastSegment } from '../../google/names.js';
import type { Changelog } from '../../google/studio.js';
import type { Change } from '../../view/panel.js';
import type { Changer } from '../boards.js';
import type { ChangeCheck } from '../record.js';

// The changelog names no session, so whose change an entry is has to be inferred.

/** Which author Arc's changes carry is not published: the caller, or else the service's own agent. */
const SERVICE_AGENT = /@gcp-sa-ces[\w-]*\.iam\.gserviceaccount\.com$/;

function names(touched: string[], resource: string): boolean {
  const inApp = (name: string): string => name.slice(name.indexOf('/apps/'));
  return touched.some((name) => inApp(name) === inApp(resource));
}

/**
 * An entry that appears only after the next request has left may still be the earlier turn's. Clocks differ, so that
 * counts only while no later turn could have made it. `isWriting` speaks of the turn that runs now.
 */
export function belongsTo(check: ChangeCheck, entry: Changelog, checks: ChangeCheck[], isWriting: boolean): boolean {
  const writer = isWriting ? undefined : checks.findLast((each) => each.mayHaveChanged && !each.background);
  const isLate =
    !!writer && entry.sequenceNumber > (writer.until ?? Infinity) && Date.parse(entry.createTime) < writer.endedAt;
  return isLate ? writer === check : entry.sequenceNumber <= (check.until ?? Infinity);
}

export function whyApart(check: ChangeCheck, entry: Changelog, rivals: Changer[], identity?: string): Change['apart'] {
  const { author, resource } = entry;
  const isTouched = names(check.touched, resource);
  const own = [check.point?.creator, identity].filter((name) => name?.includes('@'));
  const isOwn =
    own.some((name) => name?.toLowerCase().endsWith(author.toLowerCase())) ||
    SERVICE_AGENT.test(author) ||
    (isTouched && author.endsWith('.gserviceaccount.com'));
  if (own.length > 0 && !isOwn) return 'author';
  const isOnlyOurs = isTouched && !rivals.some((rival) => names(rival.touched, resource));
  return rivals.length > 0 && !isOnlyOurs ? 'thread' : undefined;
}

/** An approval of update_agent covers no deletion, no tool, and no agent but those that its card named. */
function covers({ tool = '', targets = [], alone }: NonNullable<ChangeCheck['approval']>, entry: Changelog): boolean {
  const [, verb, object] = /^(create|update|delete)_(\w+?)s?$/.exec(tool) ?? [];
  const action = entry.action.toLowerCase();
  const isTarget = targets.some((target) => lastSegment(target) === lastSegment(entry.resource));
  // What is still to be created has no name that a card could give.
  if (targets.length > 0 && !isTarget && action !== 'create') return false;
  if (!object) return isTarget || !!alone;
  return (!action || action === verb) && object.replaceAll('_', '').includes(entry.resourceType.toLowerCase());
}

/** Another name on a resource that this turn's tools wrote to does not excuse it. */
export function lacksApproval(check: ChangeCheck, entry: Changelog, apart: Change['apart']): boolean {
  const mayBeOurs = !apart || (apart === 'author' && names(check.touched, entry.resource));
  return mayBeOurs && !(check.approval && covers(check.approval, entry));
}
