import type { Outgoing } from '../../conversation/hooks.js';
import { appMeant, linksIn } from '../../google/links.js';
import { bareIdsIn } from './bare-ids.js';

/** A call that a request may be about. */
export interface Wanted {
  id: string;
  /** Only a link says. */
  app?: string;
  /** Otherwise it is a word that looks like an id, and nobody is told if it is none. */
  isMeant: boolean;
  /** Only the background names it. */
  isEarlier: boolean;
}

function wantedIn(text: string, apps: string[], isEarlier: boolean, opensThread: boolean): Wanted[] {
  const linked = linksIn(text).flatMap(({ conversation: id, ...link }) => {
    const app = appMeant(link, apps);
    return app && id ? { id, app, isMeant: true } : [];
  });
  return [...linked, ...bareIdsIn(text, opensThread)].map((each) => ({ ...each, isEarlier }));
}

/** Each once, the person's own first. A link outranks the bare id of the same call. */
export function wantedBy({ said, earlier }: Outgoing, apps: string[], opensThread: boolean): Wanted[] {
  const all = [...wantedIn(said, apps, false, opensThread), ...wantedIn(earlier, apps, true, false)];
  const linked = new Set(linksIn(`${said}\n${earlier}`).map(({ conversation }) => conversation?.toLowerCase()));
  const distinct = new Map<string, Wanted>();
  for (const each of all) {
    const key = each.app ? `${each.app} ${each.id}` : each.id.toLowerCase();
    if (!linked.has(key) && !distinct.has(key)) distinct.set(key, each);
  }
  return [...distinct.values()];
}

/** Words in which `wantedBy` finds it again. */
export function nameOf({ id, app, isMeant }: Wanted): string {
  if (app) return `${app}/conversations/${id}`;
  return isMeant ? `call ${id}` : `"${id}"`;
}
