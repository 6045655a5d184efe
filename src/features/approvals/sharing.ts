import { routeChores } from '../../conversation/sharing/route.js';
import type { Shared } from '../../conversation/sharing/shared.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import type { Chore } from '../../runtime/context.js';
import { appLink, appTitle } from '../../ui/app-label.js';
import { escape } from '../../ui/blocks.js';
import { openCards } from './cards.js';
import { barredFrom, decidersBut } from './deciders.js';
import { APPROVALS, type CardPanel } from './spec.js';
import { cardTitle } from './view.js';

export function asShared(thread: Thread, panel: CardPanel): Shared {
  return {
    id: panel.id,
    noun: 'card',
    facts: panel,
    app: panel.app,
    title: `${cardTitle(panel)} in ${appTitle(panel.app)}`,
    tool: panel.card?.tool,
    isOpen: () => panel.status.state === 'open',
    barred: () => barredFrom(thread, panel),
    lookUp: () => decidersBut(thread, barredFrom(thread, panel), panel.asker.id),
    show: () => thread.part(APPROVALS).show(panel),
  };
}

export function sharedCard(thread: Thread, id: string): Shared | undefined {
  const panel = openCards(thread).find((each) => each.id === id);
  return panel && asShared(thread, panel);
}

/** An editor who approved from a copy may have no way into the thread, and must still be able to undo. */
export function shareReceipts(thread: Thread, { request, approval, reference, asker }: Turn): void {
  const { own, panels } = thread.part(APPROVALS);
  const panel = panels('card').find(({ id }) => id === own(request)?.cardId);
  if (!approval || panel?.route?.state !== 'sent' || (panel.link && !panel.route.editor)) return;
  const heading = `About the change to ${appLink(panel.app)} that ${escape(asker.name)} asked approval for. “This thread” means theirs, and any file stays there.`;
  thread.copies.start(`turn/${reference}`, panel.route.channel, heading);
}

export function sharingChores(thread: Thread): Chore[] {
  return openCards(thread).flatMap((panel) => routeChores(thread, asShared(thread, panel)));
}
