import type { Call } from '../../conversation/command.js';
import type { LaneContext } from '../../runtime/context.js';
import { shownTitle } from '../../ui/lists.js';
import { bareWords, named } from '../../ui/normalise.js';
import { sessionsOf, type Listed } from './list.js';

/** What a list puts between a row's parts. A title may hold it too. */
const BETWEEN = '·';
const MOST_PARTS = 60;

function titled(rows: Listed[], typed: string): Listed[] {
  const whole = named(rows, typed, ({ title }) => [title, shownTitle(title)]);
  const start = /(?:…|\.{3})\W*$/.test(typed) ? bareWords(typed) : '';
  return whole.length > 0 || !start ? whole : rows.filter(({ title }) => bareWords(title).startsWith(start));
}

/** The rows of the person's list that a text stands for: an id, a title as it is shown, or a pasted row. */
export async function listedAs(lane: LaneContext, { typed, argument, visitor }: Call): Promise<Listed[]> {
  if (!typed.trim()) return [];
  const { rows } = await sessionsOf(lane, visitor);
  const exact = rows.filter(({ id, url }) => id === argument || (url && typed.includes(url)));
  if (exact.length > 0) return exact;
  const parts = typed.split(BETWEEN, MOST_PARTS);
  for (let count = parts.length; count > 0; count--) {
    const found = titled(rows, parts.slice(0, count).join(BETWEEN).trim());
    if (found.length > 0) return found;
  }
  return [];
}
