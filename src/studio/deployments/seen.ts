import { z } from 'zod';
import { deployment, type Deployment } from '../../google/studio.js';
import { RecordKind } from '../../runtime/records.js';
import type { App } from '../app.js';

// A changelog entry may not say what a deployment served. So every read of an app's deployments passes here.

/** `at` is when the read began, by Google's clock. */
const sighting = z.object({ at: z.number(), deployments: z.array(deployment) });
export type Sighting = z.output<typeof sighting>;

/** For the app's owner, which keeps what each deployment has served. */
export const seenEntry = z.object({ kind: z.literal('seen'), sightings: z.array(sighting) });
export type SeenEntry = z.output<typeof seenEntry>;

/** By app: the deployments' last known state. */
const LAST_SEEN = new RecordKind('deployments', sighting).whenDamaged({ news: false });

export function lastSeen({ lane, store, name }: Pick<App, 'lane' | 'store' | 'name'>): Promise<Sighting | undefined> {
  return lane.persist(() => LAST_SEEN.get(store.records, name));
}

async function note(app: App, latest: Sighting): Promise<void> {
  const { lane, store, mail, name, owner } = app;
  const known = await lastSeen(app);
  const isOutdated = !!known && known.at > latest.at && known.at <= app.google.clock.now();
  if (isOutdated || JSON.stringify(known?.deployments) === JSON.stringify(latest.deployments)) return;
  await lane.persist(() => LAST_SEEN.set(store.records, name, latest));
  // With the one before, which the owner may have lost.
  const sightings = [...(known ? [known] : []), latest].filter(({ deployments }) => deployments.length > 0);
  const id = crypto.randomUUID();
  if (sightings.length > 0) await lane.persist(() => mail.send(seenEntry, owner, id, { kind: 'seen', sightings }));
}

/** The app's deployments as they are now. */
export async function readDeployments(app: App): Promise<Deployment[]> {
  const askedAt = app.google.clock.mark();
  const deployments = await app.changes.deployments(app.name);
  await note(app, { at: askedAt(), deployments });
  return deployments;
}
