import type { Thread } from '../../conversation/thread.js';
import type { Chore } from '../../runtime/context.js';
import { ownerOf, servicesOf } from './app.js';
import type { Where } from './ledger/work.js';
import { ownerEntry, type OwnerEntry } from './owner/entries.js';
import { CHANGES } from './spec.js';

export function whereIs({ name, root, link, place }: Thread): Where {
  return { lane: name, channel: place.channel, root, session: link.session };
}

/** Has the app's owner get an entry, in the same write as whatever led to it. */
export function order(thread: Thread, entry: OwnerEntry): void {
  thread.part(CHANGES).state.orders.push({ id: crypto.randomUUID(), entry });
}

export function orderChores(thread: Thread): Chore[] {
  const { orders } = thread.part(CHANGES).state;
  const [first] = orders;
  if (!first) return [];
  const run = async (): Promise<void> => {
    await thread.save();
    await servicesOf(thread).mail.send(ownerEntry, ownerOf(thread, thread.link.app), first.id, first.entry);
    orders.shift();
  };
  return [{ key: 'changes-orders', run }];
}
