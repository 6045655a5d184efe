import { z } from 'zod';
import { commonEntry } from '../../runtime/entries.js';
import { unwrap } from '../../runtime/migrations/index.js';
import type { Owner } from '../../studio/owner/owner.js';
import type { Job } from '../../studio/owner/record.js';
import { threadEntry } from '../entries.js';
import { stopIn } from '../stop-words.js';
import { typedText } from '../typed-text.js';

const waiting = z.union([threadEntry, commonEntry]);

/** Only the thread can say whether a Stop counts, and its look-up may be slow. So the owner watches the thread's inbox. */
export async function isBeingCalledOff(owner: Owner, { id, where }: Job): Promise<boolean> {
  const stored = await owner.persist(() => owner.services.store.inbox.list(where.lane));
  return stored.some(({ value }) => {
    const entry = waiting.safeParse(unwrap(value).value).data;
    if (entry?.kind === 'click') return entry.panelId === id && entry.verb === 'cancel';
    if (entry?.kind !== 'message') return entry?.kind === 'stop';
    return !!stopIn(typedText(owner, entry.content.text));
  });
}
