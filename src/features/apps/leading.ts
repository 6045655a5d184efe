import { Refused, type Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { AS_SPELT, bareWords, LOOSELY } from '../../ui/normalise.js';
import { matchingApps, SHARED_NAME } from './names.js';

const MOST_NAME_WORDS = 6;

/** The apps that the longest run of first words names, and how many words that is. */
export async function leadingApps(
  lane: LaneContext,
  visitor: Visitor,
  words: string[],
): Promise<{ apps: string[]; count: number }> {
  // An address is found anywhere in a text, so it would swallow the words beside it.
  const address = words.findIndex((word) => word.includes('/apps/'));
  const most = Math.min(address < 0 ? words.length : Math.max(address, 1), MOST_NAME_WORDS);
  // A name is found whatever its punctuation, so it would swallow an arrow beside it too.
  const isWord = (index: number): boolean => !!bareWords(words[index] ?? '');
  // The ids in "card-support live" outrank an app that is called Card Support Live.
  for (const likenesses of [AS_SPELT, LOOSELY])
    for (let count = isWord(0) ? most : 0; count > 0; count--) {
      const argument = words.slice(0, count).join(' ');
      const apps = isWord(count - 1) ? await matchingApps(lane, { visitor, argument }, likenesses) : [];
      if (apps.length > 0) return { apps: apps.map(({ name }) => name), count };
    }
  return { apps: [], count: 0 };
}

/** The same, refusing a name that several have. */
export async function leadingApp(
  lane: LaneContext,
  visitor: Visitor,
  words: string[],
): Promise<{ app?: string; count: number }> {
  const { apps, count } = await leadingApps(lane, visitor, words);
  if (apps.length > 1) throw new Refused(SHARED_NAME);
  return { app: apps[0], count };
}
