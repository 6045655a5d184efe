import { lastSegment } from '../../google/names.js';
import { within } from '../../process/wait.js';
import type { App } from '../app.js';

/** The display names of the app's versions by id, as far as they can be read in time. */
export async function versionLabels({ studio, name, lane, timing }: App): Promise<Map<string, string>> {
  const versions = await within(
    timing.restorePointMs,
    studio.versions(name, lane.signal).catch(() => undefined),
  );
  return new Map(versions?.map((version) => [lastSegment(version.name), version.displayName]));
}
