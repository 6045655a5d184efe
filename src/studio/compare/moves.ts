import { clip } from '../../ui/blocks.js';
import { optional, type App } from '../app.js';
import type { Change } from '../ledger/change.js';
import { readDiff } from '../ledger/changelog.js';
import { DRAFT } from '../../google/studio.js';
import { compareStates } from './states.js';
import { diffFile } from './summary.js';

const MOST_CHARS = 100_000;

/** A change's diff. That of a deployment's move also has what differs between its versions, if they can be read in time. */
export async function diffOf(
  app: App,
  { sequence, move }: Pick<Change, 'sequence' | 'move'>,
): Promise<string | undefined> {
  const own = await readDiff(app, sequence);
  // The draft has changed since.
  if (typeof move !== 'object' || [move.from, move.to].includes(DRAFT)) return own;
  const found = await optional(app, 'the versions of a move', compareStates(app, move.from, move.to));
  const between = found
    ? diffFile(found) || '@@ the two versions are alike @@'
    : '@@ the versions could not be compared @@';
  return [own, clip(between, MOST_CHARS)].filter(Boolean).join('\n');
}
