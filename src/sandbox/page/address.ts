import { useMemo, useSyncExternalStore } from 'react';
import { channelById, CHANNELS } from '../demo/channels.js';
import type { MessageRef } from '../slack/types.js';

const PEOPLE = { editor: 'UEDITOR', lead: 'ULEAD', member: 'UMEMBER', guest: 'UGUEST' };
const PLACES = [...CHANNELS.map(({ name }) => name), 'messages', 'home'] as const;

export type Place = (typeof PLACES)[number];

/** Who the visitor is and what they look at, kept in the page's address: `?as=member&in=general&thread=CGENERAL-1.2`. */
export interface Address {
  user: string;
  place: Place;
  thread?: MessageRef;
}

/** Whatever an address leaves out or gets wrong is read as the start: Editor, in #general. */
function parse(search: string): Address {
  const query = new URLSearchParams(search);
  const [, channel, ts] = /^(\w+)-([\d.]+)$/.exec(query.get('thread') ?? '') ?? [];
  return {
    user: Object.entries(PEOPLE).find(([name]) => name === query.get('as')?.toLowerCase())?.[1] ?? PEOPLE.editor,
    place: PLACES.find((place) => place === query.get('in')?.toLowerCase()) ?? 'general',
    thread: channel && ts ? { channel, ts } : undefined,
  };
}

function format({ user, place, thread }: Address): string {
  const name = Object.entries(PEOPLE).find(([, id]) => id === user)?.[0];
  return `?as=${name}&in=${place}${thread ? `&thread=${thread.channel}-${thread.ts}` : ''}`;
}

export function addressWith(change: Partial<Address>): string {
  return format({ ...parse(location.search), ...change });
}

/** Changes part of the address, as one step that Back undoes. */
export function go(change: Partial<Address>): void {
  const next = addressWith(change);
  if (next === addressWith({})) return;
  history.pushState(null, '', next);
  // The browser reports only Back and Forward by itself.
  dispatchEvent(new PopStateEvent('popstate'));
}

/** Shows a public channel, with no thread beside it. */
export function goToChannel(id: string): void {
  go({ place: channelById(id)?.name ?? 'general', thread: undefined });
}

function subscribe(onChange: () => void): () => void {
  addEventListener('popstate', onChange);
  return () => removeEventListener('popstate', onChange);
}

export function useAddress(): Address {
  const search = useSyncExternalStore(subscribe, () => location.search);
  return useMemo(() => parse(search), [search]);
}
