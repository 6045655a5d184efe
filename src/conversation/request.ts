import { z } from 'zod';
import { causeSchema } from '../runtime/action.js';
import { buttonRef, type ButtonRef } from '../runtime/panels.js';
import { contentSchema } from '../slack/events/content.js';

/** What a request asks for. Its kind says who handles it: the conversation itself, or a feature. */
export type Body = { kind: string };

/** Set if a request quotes the message `upTo`, which is then read again as it leaves. */
export const aboutSchema = z.object({ author: z.string().optional() });

export const ownBody = z.discriminatedUnion('kind', [
  /** `ts` is the person's own message, if there is one. `upTo` is the end of the discussion that it refers to. */
  z.object({
    kind: z.literal('message'),
    content: contentSchema,
    ts: z.string().optional(),
    upTo: z.string().optional(),
    about: aboutSchema.optional(),
    button: buttonRef.optional(),
    /** Set if Arc has answered it without something that it names. Holds what only its background named, which is heard once. */
    again: z.array(z.string()).optional(),
  }),
  /** Words that a button sends as they stand, such as a suggestion. The button is used up once they are sent. */
  z.object({
    kind: z.literal('text'),
    text: z.string(),
    button: buttonRef.optional(),
    /** Set if that button is for editors, as a Retry of its words then is. */
    may: z.literal('edit').optional(),
  }),
  /** Show what the session is doing without sending anything. */
  z.object({
    kind: z.literal('join'),
    /** Set if a turn of the thread's own is taken up again. */
    baseline: z.number().optional(),
    /** Set if that turn's request may never have reached Arc. */
    doubt: z.object({ sentTail: z.string().optional() }).optional(),
  }),
]);
export type OwnBody = z.output<typeof ownBody>;
export type JoinBody = Extract<OwnBody, { kind: 'join' }>;
export type MessageBody = Extract<OwnBody, { kind: 'message' }>;

/** The failed reply that held a request until a press queued it again: as its own, or among the `rest` behind it. */
const takenFrom = z.object({ replyId: z.string(), as: z.enum(['retry', 'rest']) });
export type TakenFrom = z.output<typeof takenFrom>;

/** One item of a thread's queue. `marked` is set while its message carries the waiting mark, `id` once it has stepped aside. */
export function requestSchema(body: z.ZodType<Body>): z.ZodType<Request> {
  return causeSchema.extend({
    body,
    marked: z.boolean().optional(),
    id: z.string().optional(),
    takenFrom: takenFrom.optional(),
    revised: z.enum(['edited', 'withdrawn']).optional(),
  });
}
export type Request = z.output<typeof causeSchema> & {
  body: Body;
  marked?: boolean;
  id?: string;
  takenFrom?: TakenFrom;
  /** What has happened to its message while it ran. If `edited`, its body has other words than those that left. */
  revised?: 'edited' | 'withdrawn';
};

export function messageOf({ body }: Pick<Request, 'body'>): MessageBody | undefined {
  return body.kind === 'message' ? (body as MessageBody) : undefined;
}

export function textBodyOf({ body }: Pick<Request, 'body'>): Extract<OwnBody, { kind: 'text' }> | undefined {
  return body.kind === 'text' ? (body as Extract<OwnBody, { kind: 'text' }>) : undefined;
}

export function buttonOf(request: Pick<Request, 'body'>): ButtonRef | undefined {
  return (textBodyOf(request) ?? messageOf(request))?.button;
}

export function comesFrom(request: Pick<Request, 'body'>, { panelId, verb }: ButtonRef): boolean {
  const button = buttonOf(request);
  return button?.panelId === panelId && button.verb === verb;
}
