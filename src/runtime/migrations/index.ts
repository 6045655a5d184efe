import { z } from 'zod';
import { FORMAT_VERSION } from '../../store/store.js';
import { fromFormat1 } from './format-1/index.js';
import { fromFormat2 } from './format-2/index.js';

/** Takes a value one format further. `name` is that of its kind of record or board, a kind of lane, or `entry`. */
type Step = (name: string, value: unknown, id: string) => unknown;

/** By the format that each starts from. A step works on plain JSON and imports no feature, so it never goes stale. */
const STEPS: Record<number, Step> = { 1: fromFormat1, 2: fromFormat2 };

const envelope = z.object({ format: z.number().min(2), value: z.unknown() });

/** A stored value and the format that it is in. Format 1 stored its values bare. */
export function unwrap(stored: unknown): { format: number; value: unknown } {
  return envelope.safeParse(stored).data ?? { format: 1, value: stored };
}

/** Adds to a stored record of an earlier format whatever its migration needs from other records. */
export { gatherForFormat1 as gather } from './format-1/index.js';

/** Values are migrated as they are read, and stored in the new format with their next change. */
export function migrate(name: string, stored: unknown, format: number, id: string): unknown {
  let value = stored;
  for (let from = format; from < FORMAT_VERSION; from++) {
    const step = STEPS[from];
    if (!step) throw new Error(`there is no migration from format ${from}`);
    value = step(name, value, id);
  }
  return value;
}
