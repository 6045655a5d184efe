import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { principalSchema } from '../../google/accounts.js';
import { whereSchema } from '../ledger/work.js';

// A deployment has one open request for a release. Its thread holds the request, and the app's owner says whose it is.

/** `id` is that of the request's panel, and `deployment` and `version` are ids too. */
export const claimSchema = z.object({
  id: z.string(),
  deployment: z.string(),
  version: z.string(),
  asker: actorSchema,
  where: whereSchema,
  askedAt: z.number(),
  expiresAt: z.number(),
});
export type Claim = z.output<typeof claimSchema>;

/** From a thread to the owner. */
export const claimEntry = z.discriminatedUnion('kind', [
  /** A request is being prepared for this version. An earlier one may have had it too, and let go of it. */
  z.object({ kind: z.literal('hold'), id: z.string(), version: z.string() }),
  /** `replaces` is the id of the request whose place it may take. */
  z.object({
    kind: z.literal('claim'),
    claim: claimSchema,
    replaces: z.string().optional(),
    principal: principalSchema,
  }),
  /** The request has ended, or never began, so it no longer needs its version. */
  z.object({ kind: z.literal('unclaim'), id: z.string(), version: z.string(), principal: principalSchema }),
]);
export type ClaimEntry = z.output<typeof claimEntry>;

/** From the owner to a thread. */
export const claimNews = z.discriminatedUnion('kind', [
  /** With `rival`, that request holds the deployment. */
  z.object({ kind: z.literal('claim-answer'), id: z.string(), rival: claimSchema.optional() }),
  z.object({ kind: z.literal('claim-replaced'), id: z.string(), by: actorSchema }),
]);
export type ClaimNews = z.output<typeof claimNews>;

/** A thread that is lost never gives its claim up. */
export function openAmong<T extends Pick<Claim, 'expiresAt'>>(claims: T[]): T[] {
  return claims.filter(({ expiresAt }) => expiresAt > Date.now());
}
