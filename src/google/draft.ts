import type { Ces } from './ces.js';
import type { Json } from './json.js';
import { DRAFT_LISTS, wholeApp, wholeResource } from './resources.js';

export { DRAFT_LISTS } from './resources.js';

/** The draft in the shape of a version's snapshot. It saves nothing, so it works on a locked or full app. */
export async function readDraft(ces: Ces, app: string, signal?: AbortSignal): Promise<Json> {
  const lists = DRAFT_LISTS.map(async (key) => {
    const listing = { path: `${app}/${key}`, key, item: wholeResource, fields: [], size: 200 };
    return [key, await ces.lists.all(listing, { signal })];
  });
  const own = ces.get(app, { signal }).then((found) => ['app', ces.reader.read('app', wholeApp, found)]);
  return Object.fromEntries(await Promise.all([own, ...lists]));
}
