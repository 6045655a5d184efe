import { diffChars } from 'diff';
import { SETTING_NAMES, type Environment } from '../config.js';
import { check, type Finding } from './finding.js';

const { note } = check('settings.spelling');

/** A swap of two letters counts as two. */
const MOST_WRONG_LETTERS = 2;

function distance(typed: string, name: string): number {
  return diffChars(typed, name).reduce((sum, { added, removed, count }) => sum + (added || removed ? count : 0), 0);
}

/** A misspelt setting leaves its default in force: with ARC_CHANNEL, the bot answers everywhere. */
export function checkSpelling(environment: Environment): Finding[] {
  // Other programs' variables are near to a name as short as PORT.
  const unset = SETTING_NAMES.filter((name) => name.includes('_') && !environment[name]?.trim());
  return Object.keys(environment)
    .filter((typed) => !SETTING_NAMES.includes(typed))
    .flatMap((typed) => {
      const [meant] = unset
        .filter((name) => distance(typed, name) <= MOST_WRONG_LETTERS)
        .toSorted((a, b) => distance(typed, a) - distance(typed, b));
      return meant ? note(`${typed} is not a setting, and has no effect`, `Did you mean ${meant}?`) : [];
    });
}
