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

/** Whether the draft that answered had the last edit. */
const recency = z.discriminatedUnion('kind', [
  /** `olderSession`: the edit has arrived, but only since the session began. */
  z.object({ kind: z.enum(['current', 'olderSession', 'unknown']) }),
  /** `by` is when it should have arrived, on Google's clock. */
  z.object({ kind: z.literal('arriving'), by: z.number() }),
]);
export type Recency = z.output<typeof recency>;

const step = z.object({
  kind: z.enum(['tool', 'callbackTool', 'guardrail', 'transfer', 'payload']),
  /** Empty if Google gave none. */
  name: z.string(),
  isFake: z.boolean().optional(),
});
export type Step = z.output<typeof step>;

const answered = z.object({
  state: z.literal('answered'),
  text: z.string(),
  /** Who spoke last. */
  agent: z.string().optional(),
  steps: z.array(step),
  ms: z.number(),
  /** The agent's own count of the session's turns; 0 if it gave none. */
  turn: z.number(),
  closing: closing.optional(),
  /** Only the draft's answers have one. */
  recency: recency.optional(),
});
export type Answered = z.output<typeof answered>;

/** One sentence on its way to the agent. No process sends one that has left `waiting`. */
const attempt = z.discriminatedUnion('state', [
  z.object({ state: z.enum(['waiting', 'sent', 'doubtful', 'stopped']) }),
  /** By the gate or by Google. It has a `recency` if a fresh edit could be the cause. */
  z.object({ state: z.literal('refused'), failure: failureSchema, recency: recency.optional() }),
  answered,
]);
export type Attempt = z.output<typeof attempt>;

export function isUnderWay({ state }: Attempt): boolean {
  return state === 'waiting' || state === 'sent';
}

export function recencyIn(tried: Attempt): Recency | undefined {
  return 'recency' in tried ? tried.recency : undefined;
}

/** An edit that had not arrived may explain it, so it is worth asking again. */
export function mayBeOutdated(tried: Attempt): boolean {
  return (recencyIn(tried)?.kind ?? 'current') !== 'current';
}

/** Google can answer so for a minute after an edit. */
export function isBadRequest(tried: Attempt): boolean {
  const status = tried.state === 'refused' && tried.failure.source === 'google' && tried.failure.fault.status;
  return status === 'INVALID_ARGUMENT' || status === 'FAILED_PRECONDITION';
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
  /** The words, if Ask again sent them. */
  repeated: z.string().optional(),
  /** What Ask again sends. With a `ts` it is that message, as it reads by then. */
  again: z.object({ text: z.string(), ts: z.string().optional(), author: actorSchema }).optional(),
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
  /** How often the draft has been asked again. `cause` is then the latest press. */
  repeats: z.number().optional(),
  live: z.discriminatedUnion('kind', [
    z.object({ kind: z.enum(['unchosen', 'none', 'stopped']) }),
    z.object({ kind: z.literal('unreadable'), failure: failureSchema }),
    deployment.extend({ kind: z.literal('deployment'), attempt }),
  ]),
  /** Further deployments that it could be compared with. */
  others: z.array(deployment.extend({ wasTried: z.boolean().optional() })),
});
export type Trial = z.output<typeof trial>;

/** A repeat that got no answer keeps the button, since it has taken the place of the answer that had it. */
export function canAskAgain({ draft, repeats }: Trial): boolean {
  return mayBeOutdated(draft) || (!!repeats && !isUnderWay(draft) && draft.state !== 'answered');
}

/** The bot's side of one session with the agent. */
const session = z.object({
  id: z.string(),
  turns: z.number(),
  startedAt: z.number().optional(),
  lastAt: z.number().optional(),
  closing: closing.optional(),
  /** For Arc, if the chat is handed over. */
  lines: z.array(z.object({ caller: z.string(), ts: z.string().optional(), answer: answered })),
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
  isRepeat: z.boolean().optional(),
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
