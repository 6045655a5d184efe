import { z } from 'zod';
import { startedSchema } from '../../conversation/home-entry.js';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import type { LaneContext } from '../../runtime/context.js';
import { RecordKind } from '../../runtime/records.js';
import { HOME } from './spec.js';

/** A person's latest visit to App Home: the id of their DM, which a press there does not carry, and the task that they started. */
const visitSchema = z.object({ dm: z.string().optional(), started: startedSchema.optional() });
export type Visit = z.output<typeof visitSchema>;

const VISITS = new RecordKind('home-visit', visitSchema).whenDamaged({ news: false });

export async function readVisit(lane: LaneContext, user: string): Promise<Visit> {
  return (await lane.persist(() => VISITS.get(lane.part(HOME).services.store.records, user))) ?? {};
}

export function noteVisit(lane: LaneContext, user: string, visit: Visit): Promise<void> {
  return lane.persist(() => VISITS.set(lane.part(HOME).services.store.records, user, visit, SESSION_LIFE_MS));
}
