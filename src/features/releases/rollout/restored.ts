import type { Salvage } from '../../../conversation/hooks.js';
import type { Thread } from '../../../conversation/thread.js';
import type { PastMessage } from '../../../slack/history.js';
import { referenceIn } from '../../../slack/writers/messages.js';
import { referenceOf } from '../../../slack/writers/view.js';
import type { RolloutNews } from '../rollout-spec.js';
import { RELEASES, watchedIn, type Request } from '../spec.js';
import { NEWS_WORDS } from './news.js';

// A rollout only reads, and each of its steps checks the deployment first. So one that a backup has can be watched on.

const UNWATCHED =
  'A release above may be live, and its calls are not watched. /arc status shows what callers get, and /arc rollback goes back. A split can be finished in the console.';

function watchOn({ plan: { rollout, deployment } }: Request, posts: PastMessage[]): void {
  if (!rollout) return;
  const about = posts
    .filter(({ ts }) => Number(ts) * 1000 > rollout.movedAt)
    .map(({ text = '' }) => text)
    .filter((text) => text.includes(`“${deployment.name}”`));
  const told = (Object.keys(NEWS_WORDS) as RolloutNews['kind'][]).filter(
    (kind) => rollout.told.includes(kind) || about.some((text) => text.includes(NEWS_WORDS[kind])),
  );
  Object.assign(rollout, { told, isRestored: true, lookAt: 0 });
}

/** Only the message of a release that is live says so, and offers a step or the way back. */
function showsLive({ text = '', blocks }: PastMessage): boolean {
  return /It is live|may not be live/.test(text) && /"arc_(finish|rollback)/.test(JSON.stringify(blocks));
}

export function rolloutsRestored(thread: Thread, posts: PastMessage[]): Salvage {
  const watched = watchedIn(thread);
  for (const request of watched) watchOn(request, posts);
  const news = thread.part(RELEASES).panels('rollout-news');
  const isWatched = (post: PastMessage): boolean => watched.some(({ id }) => referenceOf(id) === referenceIn(post));
  return {
    panels: [...watched, ...news.filter(({ request }) => watched.some(({ id }) => id === request))],
    warning: posts.some((post) => showsLive(post) && !isWatched(post)) ? UNWATCHED : undefined,
  };
}
