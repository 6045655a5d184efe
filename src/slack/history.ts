import type { ConversationsRepliesResponse } from '@slack/web-api';
import type { SlackApi } from './api.js';
import type { Priority } from './budget.js';
import type { Place } from './place.js';

export type PastMessage = NonNullable<ConversationsRepliesResponse['messages']>[number] & { ts: string };

/** Pages of 200. */
const MOST_PAGES = 25;

/** The messages after `oldest` and before `latest`, oldest first. */
export async function readHistory(
  api: SlackApi,
  { channel, root }: Place,
  { oldest, latest }: { oldest?: string; latest?: string },
  patience: { signal: AbortSignal; priority?: Priority },
): Promise<PastMessage[]> {
  const found = new Map<string, PastMessage>();
  let cursor: string | undefined;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const args = { channel, ts: root, oldest, latest, cursor, limit: 200, include_all_metadata: true };
    const method = root ? 'conversations.replies' : 'conversations.history';
    const page: ConversationsRepliesResponse = await api.call(method, args, patience);
    // The root comes with every page, whatever the range.
    for (const { ts, ...message } of page.messages ?? []) {
      if (ts && ts > (oldest ?? '') && (!latest || ts < latest)) found.set(ts, { ...message, ts });
    }
    cursor = page.response_metadata?.next_cursor;
    if (!cursor) break;
  }
  return [...found.values()].toSorted((a, b) => a.ts.localeCompare(b.ts));
}
