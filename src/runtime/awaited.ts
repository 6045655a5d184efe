import { z } from 'zod';
import { actorSchema, type Actor } from '../access/policy.js';
import type { Chore, LaneContext } from './context.js';
import type { Services } from './services.js';

// A command or a press that needs its person's Google account waits here until they have signed in. Its entry is then
// sent again, and so is checked and carried out by what holds at that time.

const MOST_AWAITED = 20;
/** The fields of an entry that say how it came, and not what is wanted. */
const OF_DELIVERY = new Set(['id', 'triggerId', 'responseUrl', 'receivedAt', 'resumes', 'isAway', 'shared']);

const anyEntry = z.looseObject({ kind: z.string(), ts: z.string().optional() });

export const awaitedSchema = z.object({
  id: z.string(),
  by: actorSchema,
  since: z.number(),
  entry: anyEntry,
  /** The app that its place had then. */
  app: z.string().optional(),
  /** It is on its way again. Until it is taken, Stop or an edit can still take it back. */
  isSent: z.boolean().optional(),
});
export type Awaited = z.output<typeof awaitedSchema>;

interface Holder extends Pick<LaneContext, 'post' | 'name' | 'persist'> {
  record: { awaited?: Awaited[] };
  services: Pick<Services, 'timing' | 'signIn'>;
}

export function awaitSignIn({ record }: Holder, { id, name }: Actor, entry: Awaited['entry'], app: string): void {
  const awaited = { id: crypto.randomUUID(), by: { id, name }, since: Date.now(), entry, app };
  record.awaited = [...(record.awaited ?? []), awaited].slice(-MOST_AWAITED);
}

/** What an entry is the return of. */
export function awaitedAs({ record }: Pick<Holder, 'record'>, { resumes }: { resumes?: string }): Awaited | undefined {
  return record.awaited?.find(({ id }) => id === resumes);
}

/** Returns whether there was any. */
export function takeAwaited({ record }: Pick<Holder, 'record'>, isMeant: (awaited: Awaited) => boolean): boolean {
  if (!record.awaited?.some(isMeant)) return false;
  record.awaited = record.awaited.filter((each) => !isMeant(each));
  return true;
}

/** What makes two entries the same wish, however often it was typed or pressed. */
function wishOf({ entry }: Awaited): string {
  return JSON.stringify(Object.entries(entry).filter(([field]) => !OF_DELIVERY.has(field)));
}

async function goOn(lane: Holder, awaited: Awaited): Promise<void> {
  const { id, by, since, entry } = awaited;
  const { signIn, timing } = lane.services;
  const isInTime = Date.now() < since + timing.signInWaitMs;
  if (!isInTime || !(await signIn.mayGoOn({ id, by, since, wish: wishOf(awaited) })))
    return void takeAwaited(lane, (each) => each === awaited);
  awaited.isSent = true;
  return lane.post(
    anyEntry,
    lane.name,
    { ...entry, responseUrl: undefined, receivedAt: Date.now(), resumes: id, isAway: true },
    { id },
  );
}

/** The first of each pair is parked until the sign-in. */
export function awaitedChores(lane: Holder): Chore[] {
  const waiting = lane.record.awaited?.filter(({ isSent }) => !isSent) ?? [];
  return waiting.flatMap((awaited) => [
    { key: `go on ${awaited.id}`, run: () => goOn(lane, awaited) },
    {
      key: `give up ${awaited.id}`,
      dueAt: awaited.since + lane.services.timing.signInWaitMs,
      run: () => void takeAwaited(lane, (each) => each === awaited),
    },
  ]);
}
