import type { Ces } from './ces.js';
import { json, type Json } from './json.js';

/** The lists of a version's snapshot. */
export const DRAFT_LISTS = ['agents', 'tools', 'toolsets', 'guardrails', 'examples'] as const;

/** The draft in the shape of a version's snapshot. It saves nothing, so it works on a locked or full app. */
export async function readDraft(ces: Ces, app: string, signal?: AbortSignal): Promise<Json> {
  const lists = DRAFT_LISTS.map(async (key) => {
    const listing = { path: `${app}/${key}`, key, item: json, fields: [], size: 200, isStrict: true };
    return [key, await ces.lists.all(listing, { signal })];
  });
  const own = ces.get(app, { signal }).then((found) => ['app', found]);
  return Object.fromEntries(await Promise.all([own, ...lists]));
}
