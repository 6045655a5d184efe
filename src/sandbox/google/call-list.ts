import type { App } from './app.js';
import { parseCallFilter } from './call-filter.js';
import type { Place } from './call-log.js';
import type { Callers } from './callers.js';
import { headOf, servingOf, SOURCES, turnsOf } from './conversation.js';
import { invalid } from './errors.js';
import { pageSizeOf } from './listing.js';
import type { Json } from './wire.js';

function sourcesOf(query: URLSearchParams): readonly string[] {
  const asked = query.getAll(query.has('sources') ? 'sources' : 'source');
  const unknown = asked.find((source) => !SOURCES.some((known) => known === source));
  if (unknown !== undefined) throw invalid(`Invalid value at 'sources': "${unknown}"`);
  return asked.length > 0 ? asked : SOURCES;
}

function tokenOf({ startMs, serial, lot }: Place, scope: string): string {
  return Buffer.from(`${startMs} ${serial} ${lot} ${scope}`).toString('base64url');
}

function placeOf(token: string, scope: string): Place {
  const [startMs = 0, serial = 0, lot = 0] = Buffer.from(token, 'base64url').toString().split(' ', 3).map(Number);
  const place = { startMs, serial, lot };
  if (tokenOf(place, scope) !== token) throw invalid('The page token is not valid for this request.');
  return place;
}

/** One page of an app's conversations. */
export function listCalls(callers: Callers, app: App, query: URLSearchParams): Json {
  const filter = query.get('filter') ?? '';
  const sources = sourcesOf(query);
  const size = pageSizeOf(query, callers.mostPerPage);
  const scope = `${sources.join()} ${filter}`;
  const token = query.get('pageToken');
  const from = token ? placeOf(token, scope) : undefined;
  const conversations: Json[] = [];
  for (const call of callers.logOf(app).list(parseCallFilter(filter, callers.upperBound), callers.listOrder, from)) {
    if (!sources.includes(call.source) || !callers.hasAppeared(call)) continue;
    if (conversations.length === size) return { conversations, nextPageToken: tokenOf(call, scope) };
    conversations.push({
      ...headOf(app, call),
      ...(callers.listsVersion && servingOf(call)),
      ...(callers.listsTurns && turnsOf(call, callers)),
    });
  }
  return { conversations };
}
