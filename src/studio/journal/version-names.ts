import type { App } from '../app.js';
import { labelsOf } from '../versions/labels.js';
import type { JournalEntry } from './entry.js';

/** Fills in the names of deployed versions, as far as they can be read in time. The newest come first. */
export async function nameVersions(app: App, entries: JournalEntry[]): Promise<void> {
  const versions = entries
    .filter(({ kind }) => kind !== 'undo')
    .flatMap(({ version, previous }) => [previous ?? [], version ?? []].flat());
  const known = new Map(versions.flatMap(({ id, name }) => (name ? [[id, name] as const] : [])));
  const unknown = versions.map(({ id }) => id).filter((id) => !known.has(id));
  const read = await labelsOf(app, unknown.toReversed());
  for (const version of versions) version.name ||= known.get(version.id) ?? read.get(version.id);
}
