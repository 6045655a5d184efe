import { z } from 'zod';
import { shareSchema } from '../../google/studio.js';
import { originSchema } from '../../runtime/action.js';
import { buttonRef } from '../../runtime/panels.js';
import { defineSpec } from '../../runtime/spec.js';
import { summarySchema } from '../../studio/compare/summary.js';
import { alarmNews } from '../../studio/news.js';
import { moveSchema } from '../../studio/receipt.js';
import { appLabelSchema } from '../../ui/app-label.js';
import { choiceFields } from '../deployments/index.js';

/** The move that a Roll back takes back: it leaves `to` for `from`. `sequence` is the changelog's newest entry. */
export const planSchema = moveSchema.extend({
  /** Set for a traffic split, which it ends. */
  shares: z.array(shareSchema).optional(),
  etag: z.string().optional(),
  /** The freeze that was on at the preview. */
  freezeId: z.string().optional(),
  /** What changes for callers. Absent if that could not be read in time. */
  loses: summarySchema.optional(),
  /** The key of the whole diff, where that does not fit. */
  file: z.string().optional(),
  /** The button that opened it was for a release that is no longer live. */
  isOfOther: z.boolean().optional(),
  /** The version was saved after the one that it replaces. */
  isNewer: z.boolean().optional(),
  /** How many versions in between have been deleted. */
  deleted: z.number().optional(),
});
export type Plan = z.output<typeof planSchema>;

const choice = choiceFields.extend({ type: z.literal('rollback-choice') });
export type Choice = z.output<typeof choice>;

/** Tells a production app's editors that a turn has changed a deployment. */
const alarm = alarmNews.omit({ kind: true, principal: true }).extend({
  type: z.literal('alarm'),
  id: z.string(),
  app: appLabelSchema,
  editors: z.array(z.string()),
  /** To its thread, if that is public. */
  link: z.string().optional(),
  rolledBackBy: z.string().optional(),
});
export type Alarm = z.output<typeof alarm>;

/** A preview that was asked for outside the thread that is to show it. */
export const previewEntry = originSchema.extend({
  kind: z.literal('rollback-asked'),
  app: z.string(),
  plan: planSchema,
  from: buttonRef.optional(),
});

export const ROLLBACKS = defineSpec({
  name: 'rollback',
  uses: ['chat', 'mail', 'policy'],
  state: z.object({
    /** The deployment that this thread moved last, which "roll back" means here, and the button for that. */
    moved: z.object({ deployment: z.string(), from: buttonRef.optional() }).optional(),
  }),
  panel: z.discriminatedUnion('type', [choice, alarm]),
  deskPanel: choice,
  entry: z.discriminatedUnion('kind', [previewEntry, alarmNews]),
});

export const outcomeSchema = z.object({
  /** The first two are what a fresh read showed. `unchecked`: Google accepted it, and that read failed. */
  kind: z.enum([
    'rolled_back',
    'no_effect',
    'unchecked',
    'moved',
    'split',
    'no_version',
    'no_deployment',
    'no_draft',
    'locked',
  ]),
  /** Google's words, where it refused. */
  detail: z.string().optional(),
});
export type Outcome = z.output<typeof outcomeSchema>;
