import type { KnownBlock } from '@slack/types';
import { z } from 'zod';
import type { Thread } from '../thread.js';
import { link, localTime, markup, section } from '../../ui/blocks.js';
import { servicesOf } from '../../studio/app.js';
import { listWork } from '../../studio/ledger/boards.js';
import { publicUrl } from '../../studio/ledger/credit.js';

/** Another thread is changing the app. `link` only if that thread is public. `at` is when that was seen. */
export const rivalSchema = z.object({ link: z.string().optional(), at: z.number().optional() });
export type Rival = z.output<typeof rivalSchema>;

/** A thread that changed the app this recently is likely to go on. */
const RECENT_MS = 2 * 60_000;
const MOST_READ = 100;

export async function findRival(thread: Thread, withinMs = RECENT_MS): Promise<Rival | undefined> {
  const app = { ...servicesOf(thread), lane: thread, name: thread.link.app };
  const other = (await listWork(app, 'writing', MOST_READ)).find(
    ({ where, calls, card, isBackground, hasFailed, endedAt = Infinity }) =>
      where.lane !== thread.name &&
      !isBackground &&
      !hasFailed &&
      (calls.length > 0 || card) &&
      endedAt >= Date.now() - withinMs,
  );
  return other && { link: await publicUrl(app, other.where), at: Date.now() };
}

export function rivalWarning(rival: Rival | undefined): KnownBlock[] {
  if (!rival) return [];
  const other = rival.link ? link(rival.link, 'Another thread') : 'Another thread';
  // A card may wait for hours.
  const when = rival.at ? `, as of ${localTime(rival.at)}` : '';
  return [section(markup(`⚠️ ${other} is changing this app too${when}.`))];
}
