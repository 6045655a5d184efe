import { z } from 'zod';
import { principalSchema } from '../google/accounts.js';
import { HOUR_MS, SESSION_LIFE_MS } from '../process/timing.js';
import type { LaneRecord } from '../runtime/lane-record.js';
import { requestSchema, type Body } from './request.js';

// Everything here is stored. A change of meaning needs a new format and a migration.

/** What a turn must remember across a restart, besides its reply. */
const progress = z.object({
  replyId: z.string(),
  /** How many messages the session held before. */
  baseline: z.number(),
  /** The end of the text that was sent, to recognise it in the session. */
  sentTail: z.string().optional(),
  /** Whose credential it went under, if not its request's. */
  principal: principalSchema.optional(),
  /** The last message that went with it as background. */
  heardTs: z.string().optional(),
});
export type Progress = z.output<typeof progress>;

/** What the thread knows of its session. `forget` puts an empty one in its place. */
export const memorySchema = z.object({
  /** A request may have reached it. */
  used: z.boolean().default(false),
  /** How many of its messages the thread has shown. */
  seen: z.number().default(0),
  title: z.string().optional(),
  /** `person`: somebody renamed the session in Slack. `nobody`: its question has changed since Arc had it. Unset, it is that question. */
  titledBy: z.enum(['arc', 'person', 'nobody']).optional(),
  /** The message that the title comes from. */
  titleTs: z.string().optional(),
  /** The Google identity that began it, if the bot did. */
  requestor: z.string().optional(),
  /** For Arc, with the next request. */
  notes: z.array(z.string()).default([]),
});

/** Who has said what in the thread. */
const talk = z.object({
  /** A second person has spoken, so only mentions count. */
  crowded: z.boolean().default(false),
  crowdedTs: z.string().optional(),
  /** The starter has yet to hear of that. */
  owesHint: z.enum(['spoke', 'spokenTo']).optional(),
  /** Arc has had the discussion up to this message. */
  heardTs: z.string().optional(),
  /** The latest messages that were meant for the bot. Whatever became of them, they are never background. */
  addressed: z.array(z.string()).default([]),
  /** The latest messages whose edit or deletion has been dealt with. Their first form no longer counts. */
  superseded: z.array(z.string()).default([]),
  /** When each of the latest edited messages was last edited, or `deleted`. */
  revised: z.record(z.string(), z.string()).default({}),
  /** Of the latest messages. `open`: nothing came of it, so an edit is heard anew. `spent`: it has taken effect. */
  fates: z.record(z.string(), z.enum(['open', 'spent'])).default({}),
  /** The latest message that was not for the bot. */
  chatterTs: z.string().default(''),
  /** Each person's latest "stop". */
  stoppedTs: z.record(z.string(), z.string()).default({}),
  /** The latest hint whose words went to Arc after all, so that a double click counts once. */
  askedAnyway: z.string().optional(),
});

/** What others were last told of the thread. */
const published = z.object({
  status: z.enum(['processing', 'suspended', 'active']).default('active'),
  /** A call of an earlier process may yet restart the spinner. */
  doubt: z.boolean().optional(),
  /** Slack shows a spinner that the bot has not yet ended. `triedAt`: when the channel last refused that. */
  spinner: z.object({ since: z.number(), triedAt: z.number().optional() }).optional(),
  title: z.string().optional(),
  /** Its item on each board, as JSON. */
  boards: z.record(z.string(), z.string()).default({}),
});

/** What Slack shows of a thread that the bot has worked in, and has no record of. */
const lost = z.object({
  why: z.enum(['damaged', 'forgotten']),
  /** Whoever first spoke to the bot. */
  starter: z.string().optional(),
  /** The bot's last message from before. Unset if there is none, or Slack has not said. */
  postedTs: z.string().optional(),
  /** Arc has answered in it. */
  isAnswered: z.boolean().optional(),
});

const fixed = z.object({
  /** Absent until the first request is accepted. */
  link: z
    .object({
      starter: z.string(),
      app: z.string(),
      session: z.string(),
      /** A reply has named the app, so later ones need not. */
      isAppNamed: z.boolean().optional(),
    })
    .optional(),
  /** Set until it has a link again. Meanwhile its app is unknown. */
  lost: lost.optional(),
  /** Slack has been asked whether the bot has worked in it before. */
  isRecalled: z.boolean().optional(),
  /** How often the session was forgotten. */
  generation: z.number().default(0),
  memory: memorySchema.prefault({}),
  talk: talk.prefault({}),
  published: published.prefault({}),
  lastAskedAt: z.number().optional(),
  forgottenAt: z.number().default(0),
  kept: z.array(z.object({ type: z.string(), id: z.string(), at: z.number() })).default([]),
  /** The latest people who asked something. The thread is in their lists. */
  askers: z.array(z.string()).default([]),
  /** Slack does not let the bot write here. */
  shutOut: z.object({ since: z.number(), lookedAt: z.number() }).optional(),
  /** Who is still to be told of that in a DM. */
  owed: z
    .array(z.object({ user: z.string(), code: z.string(), about: z.enum(['stopped', 'dropped', 'unseen']) }))
    .default([]),
});

type Request = z.output<ReturnType<typeof requestSchema>>;

interface Own extends z.output<typeof fixed> {
  queue: Request[];
  /** Requests that wait for their author, and hold nobody up. */
  aside: Request[];
  /** The request that the thread is working on. */
  current?: { request: Request; turn?: Progress };
}

export type ThreadRecord = Own & LaneRecord;

/** `body` is the schema of every kind of request that this release has. */
export function threadRecord(body: z.ZodType<Body>): z.ZodType<Own> {
  const request = requestSchema(body);
  return fixed.extend({
    queue: z.array(request).default([]),
    aside: z.array(request).default([]),
    current: z.object({ request, turn: progress.optional() }).optional(),
  });
}

export function threadLifeMs({ link, talk, lost: isLost, isRecalled, postings }: ThreadRecord): number {
  if (link || isLost || Object.values(postings).some(({ panel }) => panel.type === 'which-app')) return SESSION_LIFE_MS;
  // Slack may redeliver, for a day, a message that has been stopped, edited or deleted. And an edit repeats nothing.
  const noted = [talk.superseded, talk.stoppedTs, talk.revised, talk.fates].some(
    (each) => Object.keys(each).length > 0,
  );
  return isRecalled || noted ? 26 * HOUR_MS : 0;
}
