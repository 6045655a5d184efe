import { z } from 'zod';
import { actorSchema, type Actor } from '../../access/policy.js';
import { threadCard } from '../../conversation/boards.js';
import { mayChange, onlyAsks } from '../../conversation/fold/state.js';
import { rivalSchema } from '../../conversation/ledger/rivals.js';
import { pickerFields } from '../../conversation/sharing/ask.js';
import { reachSchema, routeSchema } from '../../conversation/sharing/shared.js';
import { cardSchema, questionSchema, type Card } from '../../google/events.js';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import { authorSchema } from '../../runtime/action.js';
import { BoardKind } from '../../runtime/records.js';
import { defineSpec } from '../../runtime/spec.js';
import { audienceSchema } from '../../studio/deployments/live.js';
import { appLabelSchema } from '../../ui/app-label.js';
import { freezeSchema } from '../../ui/freeze.js';

export const MOST_WORDS_CHARS = 1_000;

const decision = z.object({
  by: actorSchema,
  verb: z.enum(['approved', 'declined', 'answered', 'typed', 'skipped', 'withdrawn', 'replaced']),
  words: z.string().optional(),
});
export type Decision = z.output<typeof decision>;

const status = z.discriminatedUnion('state', [
  /** `bounced`: whose earlier answer Arc did not confirm. */
  z.object({ state: z.literal('open'), bounced: actorSchema.optional(), isUnsent: z.boolean().optional() }),
  /** `unconfirmed`: the answer was sent, but its turn was stopped before Arc confirmed it. */
  z.object({ state: z.enum(['sending', 'answered', 'unconfirmed']), decision }),
  z.object({ state: z.enum(['expired', 'forgotten']) }),
  /** A later message took its place. */
  z.object({ state: z.literal('displaced'), by: actorSchema }),
]);
export type CardStatus = z.output<typeof status>;

/** What the bot found out for a card, besides what Arc said. `words` are those of the asker's request. */
const facts = z.object({
  rival: rivalSchema.optional(),
  audience: audienceSchema.optional(),
  ...reachSchema.shape,
  /** It keeps the card from being approved. */
  freeze: freezeSchema.optional(),
  words: z.string().optional(),
  /** The reply to an earlier card that came after them, in a public channel. */
  reply: z.string().optional(),
  /** The message that held them. */
  askedTs: z.string().optional(),
  /** That message has been deleted, or edited since Arc had it. */
  isDisowned: z.boolean().optional(),
  isEdited: z.boolean().optional(),
});

/** A confirmation card or, without `card`, option questions. */
const cardPanel = facts.extend({
  type: z.literal('card'),
  id: z.string(),
  /** Whose work it is part of. They can send it on, and hear how it was decided. */
  asker: actorSchema,
  /** Whoever last sent Arc words before it. For the rule for two editors, it is they who asked. */
  speaker: authorSchema,
  app: appLabelSchema,
  card: cardSchema.optional(),
  raisedAt: z.number().optional(),
  /** Google's clock less ours when it was raised, for a process that has not measured that yet. */
  clockOffsetMs: z.number().optional(),
  questions: z.array(questionSchema),
  thought: z.string().optional(),
  /** Who had sent the session a request or a reply since its last approval. */
  involved: z.array(z.string()).default([]),
  /** An approval was sent and not confirmed, so Arc may have acted on it. */
  mayHaveRun: z.boolean().optional(),
  /** To its thread, if that is public. */
  link: z.string().optional(),
  /** The summary of a reply that had nothing else to say. */
  worked: z.string().optional(),
  /** Set if it stands in for such a reply: whether that would have named the app. */
  namesApp: z.boolean().optional(),
  route: routeSchema.optional(),
  status,
});
export type CardPanel = z.output<typeof cardPanel>;

/** A request that has stepped aside, because it would have closed a card. */
const held = z.object({
  id: z.string(),
  since: z.number(),
  choice: z.enum(['none', 'wait']),
  /** What its author has heard: what sending it would cost, or that no card waits any more. */
  told: z.enum(['nothing', 'cost', 'free']),
  /** The cards that its author has chosen to displace. */
  waived: z.array(z.string()),
});
export type Held = z.output<typeof held>;

/** Asks its author, in private. */
const heldPanel = z.object({
  type: z.literal('held'),
  id: z.string(),
  requestId: z.string(),
  what: z.string(),
  cards: z.array(z.object({ id: z.string(), title: z.string(), guardsAction: z.boolean() })),
  mayDisplace: z.boolean(),
  mayWithdraw: z.boolean().optional(),
});
export type HeldPanel = z.output<typeof heldPanel>;

/** Tells the asker what somebody else has decided. Only found in stored threads: Arc's answer has that news. */
const decided = z.object({
  type: z.literal('decided'),
  id: z.string(),
  asker: actorSchema,
  by: actorSchema,
  verb: z.enum(['approved', 'declined', 'replied', 'replaced']),
});
export type Decided = z.output<typeof decided>;

const request = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('decision'),
    cardId: z.string(),
    answer: z.union([
      z.object({ confirmationId: z.string(), confirmed: z.boolean() }),
      z.object({ confirmationId: z.string(), answerText: z.string() }),
    ]),
    asker: actorSchema,
    tool: z.string().optional(),
    targets: z.array(z.string()).optional(),
  }),
  /** The answer to option questions, which Arc takes as an ordinary message. */
  z.object({ kind: z.literal('options'), cardId: z.string(), text: z.string(), asker: actorSchema.optional() }),
]);
export type CardRequest = z.output<typeof request>;

export const APPROVALS = defineSpec({
  name: 'approvals',
  uses: ['chat', 'directory', 'google', 'policy', 'store', 'timing'],
  state: z.object({
    /** For the cards of the turn that is ending. */
    facts: facts.default({}),
    /** The latest request in somebody's own words, in Slack's encoding. */
    words: z
      .object({
        by: actorSchema,
        text: z.string(),
        ts: z.string().optional(),
        revised: z.enum(['edited', 'withdrawn']).optional(),
      })
      .optional(),
    /** The latest reply in words to a card, if no request has come since. */
    reply: z.string().optional(),
    /** Who has sent the session a request or a reply to a card since its last approval. */
    involved: z.array(z.string()).default([]),
    /** Who did so last. */
    speaker: authorSchema.optional(),
    /** The latest request was a typed answer to a question, and so carries on the one before. */
    isTypedAnswer: z.boolean().optional(),
    /** Whether the channel was public when the latest card came. */
    isPublic: z.boolean().optional(),
    held: z.array(held).default([]),
  }),
  panel: z.discriminatedUnion('type', [
    cardPanel,
    heldPanel,
    pickerFields.extend({ type: z.literal('picker') }),
    decided,
  ]),
  request,
});

const waiting = threadCard.extend({
  /** In a public channel, so it may be shown to editors who are not in the thread. */
  isPublic: z.boolean(),
  cards: z.array(
    z.object({
      title: z.string(),
      asker: actorSchema,
      guardsAction: z.boolean(),
      barred: z.array(z.string()),
      raisedAt: z.number().optional(),
      sent: z.object({ channel: z.string(), editor: z.string().optional() }).optional(),
    }),
  ),
});
export type Waiting = z.output<typeof waiting>;

/** The threads in which cards wait. */
export const WAITING = new BoardKind('approvals', waiting, SESSION_LIFE_MS);

export function guardsAction(panel: CardPanel): panel is CardPanel & { card: Card } {
  return !!panel.card && !onlyAsks(panel.card);
}

/** It would create, change or delete a deployment. No card says how. */
export function deploys(tool = '', targets: string[] = []): boolean {
  return mayChange(tool) && (/deploy/i.test(tool) || targets.some((resource) => /(^|\/)deployments\//.test(resource)));
}

export function offersRelease({ card }: Pick<CardPanel, 'card'>): boolean {
  const targets = card?.targets.map(({ resource }) => resource);
  return !!card && !onlyAsks(card) && deploys(card.tool, targets);
}

/** On a production app a deployment moves only by a release. */
export function needsRelease(panel: Pick<CardPanel, 'app' | 'card'>): boolean {
  return !!panel.app.production && offersRelease(panel);
}

export const RELEASE_NOTE =
  '(Note from the Slack bot: on this production app you cannot create, change or delete a deployment, and no card for that can be approved. People release with “@Arc release”, which saves the draft as a version for a second person to approve, and go back with “@Arc roll back”. Do not try to deploy.)';

/** Whose request a card is. On a production app a reply in words takes it over from whoever began the work. */
export function ownerOf({ app, asker, speaker }: CardPanel): Actor {
  return app.production ? { id: speaker.id, name: speaker.name } : asker;
}

/** Arc still waits on it, as far as the bot knows. */
export function isWaiting({ status: { state } }: CardPanel): boolean {
  return state === 'open' || state === 'sending';
}
