import type { AppRules } from './rules.js';

// On a production app nobody's own word is enough. This module alone says whose press does not count.

/** Among the speakers, it stands for people whom the bot can no longer name. */
export const ANYBODY = '*';

/** Whose words led to a card. */
export interface Hands {
  /** Whoever last sent Arc words before it was raised. */
  asker: { id: string; isEditor?: boolean };
  /** Everybody who has sent words since the session's last approval. */
  speakers: string[];
}

/**
 * Those who cannot approve a card. Where its asker is an editor, any other editor is a second one. Where not, an editor
 * who has sent words could have had a member say the last of them, and would then be the only editor involved.
 */
export function barredApprovers({ production }: Pick<AppRules, 'production'>, { asker, speakers }: Hands): string[] {
  if (!production) return [];
  return asker.isEditor ? [asker.id] : [...new Set([asker.id, ...speakers])];
}

/** `barred` is what `barredApprovers` gave. */
export function bars(barred: string[], user: string): boolean {
  return barred.includes(user) || barred.includes(ANYBODY);
}

/**
 * Those whose press alone does not release: its asker, and the author of each edit in it. `ANYBODY` is the author of an
 * edit that the bot cannot match to a person.
 */
export function barredAlone({ production }: Pick<AppRules, 'production'>, asker: string, authors: string[]): string[] {
  return production ? [...new Set([asker, ...authors])] : [];
}

/** Of two editors, one is always somebody other than any single asker or author. */
export function suffice(barred: string[], pressers: string[]): boolean {
  return new Set(pressers).size > 1 || pressers.some((user) => !bars(barred, user));
}
