import { DRAFT, type Share } from '../../google/studio.js';
import { within } from '../../process/wait.js';
import type { App } from '../app.js';

/** Each is one read, which may bring its snapshot. */
const MOST_LABELS = 40;
const AT_ONCE = 4;

/** The display names of these versions by id, as far as they can be read in time. Google's list omits some versions. */
export async function labelsOf({ studio, name, lane, timing }: App, ids: string[]): Promise<Map<string, string>> {
  const labels = new Map<string, string>();
  const unread = [...new Set(ids)].filter((id) => id !== DRAFT).slice(0, MOST_LABELS);
  const readOn = async (): Promise<void> => {
    for (let id = unread.shift(); id !== undefined; id = unread.shift()) {
      const version = await studio.versionSummary(name, id, lane.signal).catch(() => undefined);
      if (version) labels.set(id, version.displayName);
    }
  };
  await within(timing.optionalReadMs, Promise.all(Array.from({ length: AT_ONCE }, readOn)));
  unread.length = 0;
  return labels;
}

/** The labels of the versions between which these changes moved a deployment. */
export function labelsOfMoves(
  app: App,
  changes: { move?: { from: string; to: string } | 'split'; shares?: Share[] }[],
): Promise<Map<string, string>> {
  const ids = changes.flatMap(({ move, shares = [] }) =>
    typeof move === 'object' ? [move.from, move.to] : shares.map(({ version }) => version),
  );
  return labelsOf(app, ids);
}
