import { bars } from '../../access/two-editors.js';
import { editorsBut, mentionsBut } from '../../conversation/sharing/deciders.js';
import type { Reach } from '../../conversation/sharing/shared.js';
import type { Thread } from '../../conversation/thread.js';
import { barredIn, RELEASES, type Plan } from './spec.js';

/** All the editors, and those to mention: whose press is enough, or if nobody's is, whose press is one of the two. */
export async function decidersOf(thread: Thread, plan: Pick<Plan, 'asker' | 'authors' | 'approvals'>): Promise<Reach> {
  const barred = barredIn(plan, thread.part(RELEASES).services.policy.app(thread.link.app));
  const deciders = await editorsBut(thread, []);
  const spared = [plan.asker.id, ...plan.approvals.map(({ by }) => by.id)];
  const ids = Array.isArray(deciders) ? deciders.map(({ id }) => id) : [];
  const takesOne = plan.approvals.length === 0 && ids.some((id) => !bars(barred, id));
  const isHopeless = !takesOne && Array.isArray(deciders) && ids.length < 2;
  return {
    deciders,
    mentions: isHopeless ? [] : await mentionsBut(thread, takesOne ? [...spared, ...barred] : spared),
  };
}
