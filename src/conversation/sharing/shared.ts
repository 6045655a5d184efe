import { z } from 'zod';
import { actorSchema, type Actor } from '../../access/policy.js';
import { ANYBODY } from '../../access/two-editors.js';
import type { LaneContext } from '../../runtime/context.js';
import { defineSpec } from '../../runtime/spec.js';
import { refusalOf } from '../../slack/error.js';
import { Outage } from '../../slack/outage.js';
import { isDm } from '../../slack/place.js';
import type { Thread } from '../thread.js';

export const MOST_NAMED = 20;

export const SHARING = defineSpec({ name: 'sharing', uses: ['chat', 'directory', 'policy', 'timing'] });

/** The editors who can approve. `everybody`: every full member is one. */
export const decidersSchema = z.union([z.array(actorSchema), z.literal('everybody')]);
export type Deciders = z.output<typeof decidersSchema>;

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
  facts: { asker: Actor; route?: Route; deciders?: Deciders };
  /** What it is about, for a reminder. */
  title: string;
  /** For the audit record. */
  tool?: string;
  isOpen(): boolean;
  /** Those whom there is no point in asking. */
  barred(): string[];
  /** Has Slack show the changed facts. */
  show(): void;
}

export async function editorsBut(thread: Thread, barred: string[]): Promise<Deciders> {
  const { policy, directory } = thread.part(SHARING).services;
  const { app } = thread.link;
  const { editors } = policy.app(app);
  if (barred.includes(ANYBODY)) return [];
  if (editors.includes('*')) return 'everybody';
  const lists = await Promise.all(editors.map(async (id) => (id.startsWith('S') ? directory.groupMembers(id) : [id])));
  const ids = [...new Set(lists.flat())].filter((id) => !barred.includes(id)).slice(0, MOST_NAMED);
  // A group may hold guests, and a list people who have left.
  const people = await Promise.all(ids.map((id) => policy.admit(id, app)));
  return people.flatMap((each): Actor[] =>
    typeof each === 'object' && each.isEditor ? [{ id: each.id, name: each.name }] : [],
  );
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
