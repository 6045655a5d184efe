import type { Where } from '../studio/ledger/work.js';
import type { Thread } from './thread.js';

export function whereIs({ name, root, link, place }: Thread): Where {
  return { lane: name, channel: place.channel, root, session: link.session };
}
