import { bareWords } from '../ui/normalise.js';

// One changed or added letter often makes another word: "charges", "expert", "forgot". What fingers do by accident
// hardly ever does, in any language. So only that counts as a slip, and no list of ordinary words is needed.

const KEYBOARD = ['qwertyuiop', 'asdfghjkl', 'zxcvbnm'];

function keysBeside(letter: string): string[] {
  const row = KEYBOARD.find((each) => each.includes(letter)) ?? '';
  return [row[row.indexOf(letter) - 1], row[row.indexOf(letter) + 1]].filter((key) => key !== undefined);
}

/**
 * Whether two letters of `name` were swapped, or one was struck twice or once for twice. From `longEnough` letters on,
 * one may also be missing or be the key beside it: a shorter name is too close to other words for that.
 */
export function isSlipFor(typed: string, name: string, longEnough = 6): boolean {
  if (typed === name || name.length < 4) return false;
  return name.split('').some((letter, at) => {
    const [before, after] = [name.slice(0, at), name.slice(at + 1)];
    const slips = [before + letter + letter + after];
    if (at > 0) slips.push(before + after.slice(0, 1) + letter + after.slice(1));
    if (before.endsWith(letter)) slips.push(before + after);
    // Around a final "s", what is left may be a singular or another plural: "change", "stats".
    const mayBeMissed = at > 0 && name.length >= longEnough && !/^.?s$/.test(letter + after);
    if (mayBeMissed) slips.push(before + after);
    if (mayBeMissed && after) slips.push(...keysBeside(letter).map((key) => before + key + after));
    return slips.includes(typed);
  });
}

/** An app's short name is seldom a word, so a short one counts too. */
export function isSlipForApp(typed: string, shortName: string): boolean {
  return isSlipFor(bareWords(typed), bareWords(shortName), 4);
}
