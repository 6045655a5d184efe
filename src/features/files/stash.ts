import { z } from 'zod';
import { DAY_MS } from '../../process/timing.js';
import type { LaneContext } from '../../runtime/context.js';
import { RecordKind } from '../../runtime/records.js';
import { FILES } from './spec.js';

// A lane's record is written again and again, so a file of megabytes waits apart from it.

const STASHED = new RecordKind('file-text', z.string()).whenDamaged({ news: false });
/** Longer than a request for a release waits. */
const LIFE_MS = 8 * DAY_MS;

/** Resolves to the key under which `sendStashed` finds the text. */
export async function stash(lane: LaneContext, text: string): Promise<string> {
  const key = crypto.randomUUID();
  await lane.persist(() => STASHED.set(lane.part(FILES).services.store.records, key, text, LIFE_MS));
  return key;
}

export function readStashed(lane: LaneContext, key: string): Promise<string | undefined> {
  return lane.persist(() => STASHED.get(lane.part(FILES).services.store.records, key));
}
