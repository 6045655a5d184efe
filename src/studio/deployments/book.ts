import { z } from 'zod';
import { RecordKind } from '../../runtime/records.js';
import type { Services } from '../../runtime/services.js';
import { OWNER_KIND, type App } from '../app.js';
import { claimSchema, openAmong, type Claim } from './requests.js';
import { servedSchema, versionsIn } from './served.js';

/** What an app's owner keeps about its deployments. */
export const bookSchema = z.object({
  served: servedSchema.default({}),
  /** The open requests for a release. */
  claims: z.array(claimSchema).default([]),
  /** The requests that are still being prepared. */
  holds: z.array(claimSchema.pick({ id: true, version: true, expiresAt: true })).default([]),
  /** The versions that requests have had, which are deleted once nothing needs them. `at` is when one last did. */
  saved: z.array(z.object({ id: z.string(), at: z.number() })).default([]),
  /** The deployments should be read: they never were, or the changelog does not say how one has changed. */
  isUnseen: z.boolean().default(true),
});
export type Book = z.output<typeof bookSchema>;

const OWNERS = new RecordKind('lane', z.object({ deployments: bookSchema.prefault({}) }), OWNER_KIND);

/** As its owner last stored it. */
export async function readBook({ lane, store, owner }: App): Promise<Book> {
  return (await lane.persist(() => OWNERS.get(store.records, owner)))?.deployments ?? bookSchema.parse({});
}

/** For a reader that is no lane. It rejects if the store fails. */
export async function readClaims({ store, mail }: Pick<Services, 'store' | 'mail'>, app: string): Promise<Claim[]> {
  const owner = mail.lane({ kind: OWNER_KIND, channel: '', id: app });
  return (await OWNERS.get(store.records, owner))?.deployments.claims ?? [];
}

/** The ids of the versions that a deployment has lately served, or that a request is for. */
export function versionsInUse({ served, claims, holds }: Book): string[] {
  return [...versionsIn(served), ...openAmong([...claims, ...holds]).map(({ version }) => version)];
}
