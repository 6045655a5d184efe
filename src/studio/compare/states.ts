import { z } from 'zod';
import { readDraft } from '../../google/draft.js';
import { GoogleError } from '../../google/error.js';
import { DRAFT } from '../../google/studio.js';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import { RecordKind } from '../../runtime/records.js';
import type { App } from '../app.js';
import { markOf, newestOf } from '../ledger/changelog.js';
import { readLife } from '../ledger/life.js';
import { compare, type Difference } from './compare.js';
import { digestOf, fingerprintsOf, resourcesOf, type Resource } from './snapshot.js';

// Reads a state of the app, which is a version or the draft. A snapshot is megabytes, so what is asked often is kept.

const outline = z.object({
  /** By Google's clock. */
  savedAt: z.number(),
  digest: z.string(),
  fingerprints: z.record(z.string(), z.string()),
});
export type Outline = z.output<typeof outline>;

/** A version never changes. The key holds the app's life, since an app that was made again may reuse an id. */
const OUTLINES = new RecordKind('version-outline', outline).whenDamaged({ news: false });
/** By app: the draft's digest, and the changelog's newest entry before it was read. */
const DRAFTS = new RecordKind('draft-digest', z.object({ mark: z.number(), digest: z.string() })).whenDamaged({
  news: false,
});

export interface State {
  label: string;
  savedAt: number;
  resources: Resource[];
}

/** `id` is a version's, or `DRAFT`. */
export async function readState({ studio, name, lane, google }: App, id: string): Promise<State> {
  const version = id === DRAFT ? undefined : await studio.version(name, id, lane.signal);
  const resources = resourcesOf(name, version?.snapshot ?? (await readDraft(studio.ces, name, lane.signal)));
  // Taken for an empty app, it would hide all that a release deletes.
  if (resources.length === 0)
    throw new GoogleError('refused', { status: 'UNKNOWN', detail: 'The version came without its snapshot.' });
  return {
    label: version?.displayName || id,
    savedAt: Date.parse(version?.createTime ?? '') || google.clock.now(),
    resources,
  };
}

export async function compareStates(app: App, from: string, to: string): Promise<Difference[]> {
  const [before, after] = await Promise.all([readState(app, from), readState(app, to)]);
  return compare(app.name, before.resources, after.resources);
}

/** `state` is the version's, where that has just been read. */
export async function outlineOf(app: App, id: string, state?: State): Promise<Outline> {
  const { lane, store, name } = app;
  const key = `${name}:${(await readLife(app)).base}:${id}`;
  const known = await lane.persist(() => OUTLINES.get(store.records, key));
  if (known && (!state || state.savedAt === known.savedAt)) return known;
  const { savedAt, resources } = state ?? (await readState(app, id));
  const found = { savedAt, digest: await digestOf(name, resources), fingerprints: await fingerprintsOf(resources) };
  await lane.persist(() => OUTLINES.set(store.records, key, found, SESSION_LIFE_MS));
  return found;
}

export async function draftDigest(app: App): Promise<string> {
  return digestOf(app.name, (await readState(app, DRAFT)).resources);
}

/** Read anew only when the changelog has moved on, or after a few minutes, since a restore may log nothing. */
export async function recentDraftDigest(app: App): Promise<string> {
  const { lane, store, name, timing } = app;
  const mark = markOf(await newestOf(app));
  const known = await lane.persist(() => DRAFTS.get(store.records, name));
  if (known?.mark === mark) return known.digest;
  const digest = await draftDigest(app);
  await lane.persist(() => DRAFTS.set(store.records, name, { mark, digest }, timing.lastLookMs));
  return digest;
}
