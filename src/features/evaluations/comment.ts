import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import type { Chore } from '../../runtime/context.js';
import { offersOf } from './report-view.js';
import { EVALUATIONS, type Progress } from './spec.js';

// A result of one line needs no message beside Arc's comment, whose heading is that line. So the comment takes its
// buttons, and its own message goes.

function wantedOf({ report }: Progress): { verb: string; label: string }[] {
  return report ? offersOf(report) : [];
}

/** The comment does not show the buttons that the result has now. */
export function isBehind(panel: Progress): boolean {
  const verbs = wantedOf(panel).map(({ verb }) => verb);
  return !!panel.host && panel.host.verbs.join() !== verbs.join();
}

async function lend(thread: Thread, panel: Progress, replyId: string): Promise<void> {
  const buttons = wantedOf(panel);
  await thread.lend(replyId, { panelId: panel.id, buttons });
  thread.part(EVALUATIONS).update(panel, { host: { replyId, verbs: buttons.map(({ verb }) => verb) } });
}

export async function joinComment(thread: Thread, turn: Turn): Promise<void> {
  const { own, find } = thread.part(EVALUATIONS);
  const id = own(turn.request)?.news.joins;
  const panel = id && turn.delivery === 'accepted' ? await find('progress', id) : undefined;
  if (panel && !panel.host) await lend(thread, panel, turn.replyId);
}

export function commentChores(thread: Thread): Chore[] {
  return thread
    .part(EVALUATIONS)
    .panels('progress')
    .flatMap((panel) => {
      const { host, id } = panel;
      return host && isBehind(panel) ? [{ key: `lend ${id}`, run: () => lend(thread, panel, host.replyId) }] : [];
    });
}
