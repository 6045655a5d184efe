import { isJson } from './json.js';

/**
 * Google may skip a restore while the draft equals its last version. So the bot first ends the app's description with
 * this, which no caller hears. `metadata` would not do, since Google may not count it as a change.
 */
export const RESTORE_MARK = '[arc-slack is restoring a version]';

export function marked(description: string): string {
  return description ? `${description} ${RESTORE_MARK}` : RESTORE_MARK;
}

export function unmarked(description: string): string {
  return description.replaceAll(` ${RESTORE_MARK}`, '').replaceAll(RESTORE_MARK, '');
}

/** A resource as it would be without the mark, which is nobody's edit. */
export function withoutMark<T>(resource: T): T {
  if (!isJson(resource) || typeof resource.description !== 'string' || !resource.description.includes(RESTORE_MARK))
    return resource;
  return { ...resource, description: unmarked(resource.description) || undefined };
}
