import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { barredAlone } from '../../access/two-editors.js';
import { unfinished, WRITES, type WritePanel } from '../../conversation/confirmed/write.js';
import { pickerFields } from '../../conversation/sharing/ask.js';
import { reachSchema, routeSchema } from '../../conversation/sharing/shared.js';
import type { Thread } from '../../conversation/thread.js';
import { principalSchema } from '../../google/accounts.js';
import { DRAFT, type Share } from '../../google/studio.js';
import { DAY_MS } from '../../process/timing.js';
import { causeSchema, originSchema } from '../../runtime/action.js';
import { defineSpec } from '../../runtime/spec.js';
import { summarySchema } from '../../studio/compare/summary.js';
import { claimNews } from '../../studio/deployments/requests.js';
import { creditSchema, personSchema } from '../../studio/ledger/credit.js';
import { commonOutcome } from '../../studio/write-state.js';
import { appLabelSchema } from '../../ui/app-label.js';
import { failureSchema } from '../../ui/failure.js';
import { choiceFields } from '../deployments/index.js';
import { doubtOf, doubtSchema, evidenceSchema, type Doubt } from './evidence-spec.js';
import { EVERYBODY, rolloutNews, rolloutSchema, sharesAt } from './rollout-spec.js';

export const REQUEST_LIFE_MS = 7 * DAY_MS;
export const MOST_NOTE_CHARS = 1_000;

/** `equalAt` is a moment at which the draft equalled it, by Google's clock. */
const saved = z.object({ id: z.string(), label: z.string(), equalAt: z.number() });
export type Saved = z.output<typeof saved>;

/** Whose a change is. `words`: it may follow from what this person told Arc. `unknown`: the changelog does not explain it. */
const maker = z.union([creditSchema, z.object({ kind: z.literal('words'), name: z.string() }), z.literal('unknown')]);
export type Maker = z.output<typeof maker>;

/** The version against what its deployment serves. */
const comparison = z.object({
  /** `id` may be `DRAFT`. `sequence` is the changelog's newest entry when the deployment was read, and `digest` the draft's if it serves that. */
  live: saved.extend({ etag: z.string().optional(), sequence: z.number(), digest: z.string().optional() }),
  changes: summarySchema,
  /** Of every resource that differs. */
  paths: z.array(z.string()),
  /** The key of the whole diff, where that does not fit. */
  file: z.string().optional(),
});
export type Comparison = z.output<typeof comparison>;

const authorship = z.object({
  /** Their Slack ids, and `ANYBODY` if some edit cannot be matched to a person. */
  authors: z.array(z.string()),
  /** By path, for the changes that the message shows. */
  makers: z.record(z.string(), z.array(maker)),
  /** Those of the other changes. */
  otherMakers: z.array(maker),
  /** The changelog explains every change, and the ledger has decided whose each is. */
  isSettled: z.boolean(),
});
export type Authorship = z.output<typeof authorship>;

/** All that can change while a request waits. `stamps` tell when the rest must be read anew. */
const standing = authorship.extend({
  evidence: evidenceSchema,
  isEditedSince: z.boolean(),
  stamps: z.object({ log: z.string(), runs: z.string() }).optional(),
});
export type Standing = z.output<typeof standing>;

export const outcomeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('released'), at: z.number() }),
  z.object({ kind: z.enum(['withdrawn', 'declined', 'replaced']), by: z.string().optional() }),
  /** `needless`: its deployment serves the same already. `untested`: the evaluations now give cause for doubt. */
  z.object({
    kind: z.enum([
      'no_effect',
      'unchecked',
      'moved',
      'untested',
      'needless',
      'split',
      'no_version',
      'no_deployment',
      'expired',
    ]),
  }),
]);
export type Outcome = z.output<typeof outcomeSchema>;

export const planSchema = z.object({
  asker: actorSchema,
  askedAt: z.number(),
  note: z.string().optional(),
  deployment: z.object({ id: z.string(), name: z.string() }),
  version: saved,
  ...comparison.shape,
  ...standing.shape,
  /** Counts the comparisons. A press counts only for the one that its button was shown with. */
  round: z.number(),
  /** `percent` is set if it is for that share of the callers alone. */
  approvals: z.array(z.object({ by: actorSchema, reason: z.string().optional(), percent: z.number().optional() })),
  /** What each person has opened a form for. */
  forms: z.record(
    z.string(),
    z.union([z.literal('note'), z.object({ round: z.number(), doubt: doubtSchema, percent: z.number().optional() })]),
  ),
  /** Its `deciders` are all the app's editors. */
  ...reachSchema.shape,
  route: routeSchema.optional(),
  /** To its thread, if that is public. */
  link: z.string().optional(),
  /** Where the file has been sent, as its key and a channel. */
  filed: z.array(z.string()),
  /** Whose credential follows it, and when next while it waits. */
  principal: principalSchema,
  followAt: z.number(),
  /** The deployment has moved, so it must be compared anew. `failure` is why that has not worked yet. */
  stale: z.object({ failure: failureSchema.optional() }).optional(),
  /** Since when it could not be brought up to date. */
  uncheckedSince: z.number().optional(),
  /** Why the last approval released nothing. */
  setback: z.object({ by: actorSchema.optional(), outcome: z.union([commonOutcome, outcomeSchema]) }).optional(),
  /** A press of Evaluate, until its run shows. */
  evaluating: z
    .object({ id: z.string(), cause: causeSchema, sentAt: z.number().optional(), failure: failureSchema.optional() })
    .optional(),
  /** Another request took its place while an approval was on its way. */
  replacedBy: actorSchema.optional(),
  rollout: rolloutSchema.optional(),
  rolledBackBy: z.string().optional(),
  /** Its asker did not end it, so its end is news to them. */
  tellsAsker: z.boolean().optional(),
});
export type Plan = z.output<typeof planSchema>;

/** A request for a release. It is the preview of its own write. */
export type Request = WritePanel<Plan, Outcome>;

/** What a person wants released. `deployment` is as they named it, and `replaces` the id of an open request. */
const wish = z.object({
  app: z.string(),
  deployment: z.string().optional(),
  note: z.string().optional(),
  replaces: z.string().optional(),
});
export type Wish = z.output<typeof wish>;

/** The same once the deployment is known: `deployment` is its id, and `name` what people call it. */
const chosen = wish.extend({ deployment: z.string(), name: z.string() });
export type Chosen = z.output<typeof chosen>;

/** A request on its way to being shown. `id` will be its panel's. */
const draft = chosen.extend({
  id: z.string(),
  cause: causeSchema,
  version: saved.optional(),
  /** Its asker has yet to hear that it is being prepared. */
  isUnannounced: z.boolean().optional(),
  /** Set once the app's owner has been asked for the deployment. */
  plan: planSchema.optional(),
});
export type Draft = z.output<typeof draft>;

const choice = choiceFields.extend({ type: z.literal('release-choice'), note: z.string().optional() });
export type Choice = z.output<typeof choice>;

/** Tells somebody in private that the deployment has an open request. */
const rival = z.object({
  type: z.literal('release-rival'),
  id: z.string(),
  app: appLabelSchema,
  wish: chosen,
  asker: personSchema,
  askerId: z.string(),
  askedAt: z.number(),
  mayReplace: z.boolean(),
});
export type Rival = z.output<typeof rival>;

/** Tells the asker why no request follows. */
const ping = z.object({ type: z.literal('release-ping'), id: z.string(), user: z.string(), text: z.string() });
export type Ping = z.output<typeof ping>;

/** A panel with a Release… button. `use` is set once that has served. */
const offer = z.object({
  panelId: z.string(),
  at: z.number(),
  use: z.object({ by: actorSchema, resultId: z.string() }).optional(),
});

/** A wish that was made outside the thread that is to show its request. */
export const wishEntry = originSchema.extend({
  kind: z.literal('release-asked'),
  wish: chosen,
});

export const RELEASES = defineSpec({
  name: 'releases',
  uses: ['chat', 'mail', 'policy', 'settings', 'timing'],
  state: z.object({ drafts: z.array(draft).default([]), offers: z.array(offer).optional() }),
  panel: z.discriminatedUnion('type', [
    choice,
    rival,
    ping,
    rolloutNews,
    pickerFields.extend({ type: z.literal('release-picker') }),
  ]),
  deskPanel: z.discriminatedUnion('type', [choice, rival]),
  entry: z.discriminatedUnion('kind', [wishEntry, ...claimNews.options]),
});

/** How a release is called in the sentences that all confirmed writes share. */
export const NAMED = {
  name: 'release',
  title: 'Release',
  words: { confirm: 'Approve', doing: 'Releasing', noun: 'release', done: 'released' },
};

/** Those that have not ended. */
export function requestsIn(thread: Thread): Request[] {
  return unfinished(thread, NAMED) as Request[];
}

/** Those that have left, and whose deployment and calls are still followed. */
export function watchedIn(thread: Thread): Request[] {
  return (thread.part(WRITES).panels(NAMED.name) as Request[]).filter(isWatched);
}

export function isWatched({ plan }: Request): boolean {
  return plan.rollout?.lookAt !== undefined;
}

export async function findRequest(thread: Thread, id: string): Promise<Request | undefined> {
  return (await thread.part(WRITES).find(NAMED.name, id)) as Request | undefined;
}

/** The share of callers that it was approved for. Of two, the smaller counts. */
function approvedPercent({ approvals }: Plan): number {
  return Math.min(EVERYBODY, ...approvals.map(({ percent = EVERYBODY }) => percent));
}

/** The same, unless that is all of them. */
export function startingPercent(plan: Plan): number | undefined {
  const percent = approvedPercent(plan);
  return percent < EVERYBODY ? percent : undefined;
}

/** What callers are to get once it is released. */
export function wantedBy(plan: Plan): Share[] {
  return sharesAt(approvedPercent(plan), plan.version.id, plan.live.id);
}

/** Google does not say that the draft can have a share of the callers. */
export function maySplit({ live }: Plan): boolean {
  return live.id !== DRAFT;
}

export function mayBeLive({ state }: Pick<Request, 'state'>): boolean {
  return state.stage === 'closed' && ['released', 'unchecked', 'in_doubt'].includes(state.outcome.kind);
}

/** A production deployment never goes back to the draft. */
export function hasWayBack({ plan, app }: Request): boolean {
  return plan.rolledBackBy === undefined && !(plan.live.id === DRAFT && app.production);
}

export function show(thread: Thread, request: Request): void {
  thread.part(WRITES).show(request);
}

export function expiryOf({ askedAt }: Pick<Plan, 'askedAt'>): number {
  return askedAt + REQUEST_LIFE_MS;
}

/** Those whose approval alone does not release it. */
export function barredIn(
  { asker, authors }: Pick<Plan, 'asker' | 'authors'>,
  { production = false }: { production?: boolean },
): string[] {
  return barredAlone({ production }, asker.id, authors);
}

export function isStarting({ evaluating }: Plan): boolean {
  return !!evaluating && !evaluating.failure;
}

export function doubtIn(plan: Plan): Doubt | undefined {
  return doubtOf(plan.evidence, isStarting(plan));
}
