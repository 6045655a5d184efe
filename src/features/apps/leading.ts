import { Refused, type Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { say } from '../../ui/answers.js';
import { matchingApps } from './names.js';

const MOST_NAME_WORDS = 6;

/** Without the quotes, emphasis and punctuation around it. */
export function bareName(text: string): string {
  return text.replace(/^[\s`"'“‘„«<(*_,]+|[\s`"'”’“»>)*_.,;:!?]+$/g, '');
}

/** The app that the longest run of first words names, and how many words that is. It refuses a name that several have. */
export async function leadingApp(
  lane: LaneContext,
  visitor: Visitor,
  words: string[],
): Promise<{ app: string; count: number } | undefined> {
  // An address is found anywhere in a text, so it would swallow the words beside it.
  const address = words.findIndex((word) => word.includes('/apps/'));
  const most = Math.min(address < 0 ? words.length : Math.max(address, 1), MOST_NAME_WORDS);
  for (let count = most; count > 0; count--) {
    const [app, another] = await matchingApps(lane, { visitor, argument: bareName(words.slice(0, count).join(' ')) });
    if (another) throw new Refused(say('Several apps have that name. Use one of those that /arc apps lists.'));
    if (app) return { app: app.name, count };
  }
  return undefined;
}
