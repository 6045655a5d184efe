import type { Ces } from '../../../google/ces.js';
import { readDraft } from '../../../google/draft.js';
import { isJson, type Json } from '../../../google/json.js';
import { unmarked } from '../../../google/restore-mark.js';
import { contentsOf, differences, type Contents } from '../../../studio/versions/fingerprint.js';
import { oneLine } from '../../../ui/blocks.js';

const MOST_NAME_CHARS = 80;

/** A draft or a version, with the one field that the rehearsal edits apart from the rest. */
export interface Sight {
  description: string;
  rest: Contents;
}

export function descriptionOf(app: unknown): string {
  return isJson(app) && typeof app.description === 'string' ? unmarked(app.description) : '';
}

export function sightOf({ app, ...lists }: Json): Sight {
  const settings = isJson(app) ? { ...app, description: undefined } : undefined;
  return { description: descriptionOf(app), rest: contentsOf({ ...lists, app: settings }) ?? {} };
}

export async function lookAtDraft(ces: Ces, app: string, signal: AbortSignal): Promise<Sight> {
  return sightOf(await readDraft(ces, app, signal));
}

/** What differs, by its path in the app and in words. */
export function changesBetween(a: Sight, b: Sight): { path: string; name: string }[] {
  const rest = differences(a.rest, b.rest).map(({ path, name }) => ({
    path,
    name: path ? oneLine(name, MOST_NAME_CHARS) : 'the app’s settings',
  }));
  return a.description === b.description ? rest : [{ path: '', name: 'the app’s description' }, ...rest];
}

export function namesBetween(a: Sight, b: Sight): string[] {
  return changesBetween(a, b).map(({ name }) => name);
}

/** `word` holds only letters, digits and hyphens, and may have been given an ending. */
export function withoutWord(description: string, word: string): string {
  return description.replace(new RegExp(`\\s?${word}(-locked)?`, 'g'), '');
}
