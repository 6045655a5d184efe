import { z } from 'zod';
import { actorSchema, type Actor } from '../../access/policy.js';
import type { LaneContext } from '../../runtime/context.js';
import { defineSpec } from '../../runtime/spec.js';
import { refusalOf } from '../../slack/error.js';
import { Outage } from '../../slack/outage.js';
import { isDm } from '../../slack/place.js';
import type { AppLabel } from '../../ui/app-label.js';

export const MOST_NAMED = 20;

export const SHARING = defineSpec({ name: 'sharing', uses: ['chat', 'directory', 'policy', 'timing'] });

/** The editors who can approve. `everybody`: every full member is one. */
const decidersSchema = z.union([z.array(actorSchema), z.literal('everybody')]);
export type Deciders = z.output<typeof decidersSchema>;

/** Who can approve a panel. `mentions` are the ids of the people and groups whom its first post notifies. */
export const reachSchema = z.object({
  deciders: decidersSchema.optional(),
  mentions: z.array(z.string()).optional(),
  /** A digest of the app's rules as they were when it was last routed. */
  routedBy: z.string().optional(),
});
export type Reach = z.output<typeof reachSchema>;

/** How a panel gets to its approvers. */
export const routeSchema = z.discriminatedUnion('state', [
  /** Its asker can send it to `channel`, or without one to an editor. `refusal`: why Slack would not take it last time. */
  z.object({
    state: z.literal('offered'),
    channel: z.string().optional(),
    refusal: z.string().optional(),
    /** The editor whose DM it was refused in. */
    editor: actorSchema.optional(),
  }),
  /** The editor's DM is being opened. */
  z.object({ state: z.literal('knocking'), editor: actorSchema }),
  z.object({
    state: z.literal('sent'),
    channel: z.string(),
    editor: actorSchema.optional(),
    at: z.number(),
    isReminded: z.boolean(),
  }),
]);
export type Route = z.output<typeof routeSchema>;

/** A panel that waits for an editor's approval, such as a card. */
export interface Shared {
  id: string;
  noun: 'card' | 'request';
  /** The panel's own fields, so they are always current. */
  facts: Reach & { asker: Actor; route?: Route };
  app: AppLabel;
  /** What it is about, for a reminder. */
  title: string;
  /** For the audit record. */
  tool?: string;
  isOpen(): boolean;
  /** Those whom there is no point in asking. */
  barred(): string[];
  /** Who can approve it now. It rejects if Slack does not say. */
  lookUp(): Promise<Reach>;
  /** Has Slack show the changed facts. */
  show(): void;
}

/** Such a panel, as it is seen from outside its thread's lane. */
export interface AwaitedApproval {
  app: string;
  lane: string;
  since: number;
}

/** An outage is waited out, since nothing can be shown during it. A channel that stays unknown counts as private. */
export async function isPublic(lane: LaneContext): Promise<boolean> {
  const { channel } = lane.place;
  const { directory, timing } = lane.part(SHARING).services;
  if (isDm(channel)) return false;
  for (const outage = new Outage(timing, 3 * timing.staleMs); ;) {
    try {
      return (await directory.channel(channel)).public;
    } catch (error) {
      if (refusalOf(error) || !(await outage.pause(lane.signal))) return false;
    }
  }
}
