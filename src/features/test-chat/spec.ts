import { z } from 'zod';
import { actorSchema, type Rule } from '../../access/policy.js';
import { json } from '../../google/json.js';
import { causeSchema, originSchema } from '../../runtime/action.js';
import { buttonRef } from '../../runtime/panels.js';
import { defineSpec } from '../../runtime/spec.js';
import { appLabelSchema } from '../../ui/app-label.js';
import { failureSchema } from '../../ui/failure.js';

/** Google bills a further session from here on. */
export const MOST_TURNS = 50;
export const MOST_MESSAGE_CHARS = 3_000;

/** A test chat runs the app's tools and spends its callers' quota. */
export function ruleFor(app: { production?: boolean }): Rule {
  return app.production ? 'edit' : 'use';
}

/** Why a session takes no more messages. */
const closing = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['ended', 'handover']), reason: z.string().optional() }),
  z.object({ kind: z.literal('clientTool'), tools: z.array(z.string()) }),
  z.object({ kind: z.literal('full') }),
]);
export type Closing = z.output<typeof closing>;

const answered = z.object({
  state: z.literal('answered'),
  text: z.string(),
  /** Who spoke last. */
  agent: z.string().optional(),
  steps: z.array(z.object({ kind: z.enum(['tool', 'transfer', 'payload']), name: z.string() })),
  ms: z.number(),
  /** The agent's own count of the session's turns; 0 if it gave none. */
  turn: z.number(),
  closing: closing.optional(),
});
export type Answered = z.output<typeof answered>;

/** One sentence on its way to the agent. No process sends one that has left `waiting`. */
const attempt = z.discriminatedUnion('state', [
  z.object({ state: z.enum(['waiting', 'sent', 'doubtful', 'stopped']) }),
  /** By the gate or by Google. */
  z.object({ state: z.literal('refused'), failure: failureSchema }),
  answered,
]);
export type Attempt = z.output<typeof attempt>;

export function isUnderWay({ state }: Attempt): boolean {
  return state === 'waiting' || state === 'sent';
}

/** The agent's answer to one message of a test chat. */
const exchange = z.object({
  type: z.literal('test-answer'),
  id: z.string(),
  app: appLabelSchema,
  asker: actorSchema,
  attempt,
  /** The chat's opening words, on its first answer. */
  opening: z.string().optional(),
  /** The session had expired: it was replaced, or Google would not go on with it. */
  expiry: z.enum(['replaced', 'refused']).optional(),
  hadFiles: z.boolean(),
  /** Only the latest answer has the chat's buttons. */
  offers: z.enum(['chat', 'resume']).optional(),
});
export type Exchange = z.output<typeof exchange>;

const deployment = z.object({ id: z.string(), name: z.string() });

/** One sentence, said to the draft and to a deployment. */
const trial = z.object({
  type: z.literal('trial'),
  id: z.string(),
  app: appLabelSchema,
  cause: causeSchema,
  from: buttonRef.optional(),
  sentence: z.string(),
  draft: attempt,
  live: z.discriminatedUnion('kind', [
    z.object({ kind: z.enum(['unchosen', 'none', 'stopped']) }),
    z.object({ kind: z.literal('unreadable'), failure: failureSchema }),
    deployment.extend({ kind: z.literal('deployment'), attempt }),
  ]),
  /** Further deployments that it could be compared with. */
  others: z.array(deployment.extend({ wasTried: z.boolean().optional() })),
});
export type Trial = z.output<typeof trial>;

/** The bot's side of one session with the agent. */
const session = z.object({
  id: z.string(),
  turns: z.number(),
  lastAt: z.number().optional(),
  closing: closing.optional(),
  /** For Arc, if the chat is handed over. */
  lines: z.array(z.object({ caller: z.string(), answer: answered })),
});
export type Session = z.output<typeof session>;

const chat = z.object({
  /** Where the thread's messages go. */
  listener: z.enum(['agent', 'arc']),
  session,
  variables: json,
  /** They have changed since the agent last got them. */
  hasNewVariables: z.boolean(),
});
export type Chat = z.output<typeof chat>;

const saying = z.object({
  kind: z.literal('test-message'),
  panelId: z.string(),
  /** The person's own message. The opening words come from a command, and have none. */
  ts: z.string().optional(),
  text: z.string(),
  hadFiles: z.boolean(),
  isOpening: z.boolean(),
});
export type Saying = z.output<typeof saying>;

export const TEST_CHAT = defineSpec({
  name: 'test-chat',
  uses: ['policy', 'chat'],
  state: z.object({ chat: chat.optional() }),
  panel: z.discriminatedUnion('type', [exchange, trial]),
  request: saying,
  entry: originSchema.extend({ kind: z.literal('test-chat'), text: z.string() }),
});

export const STOPPED_UNSENT: Attempt = { state: 'refused', failure: { source: 'bot', reason: 'STOPPED' } };
