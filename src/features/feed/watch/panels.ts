import { z } from 'zod';
import { appLabelSchema } from '../../../ui/app-label.js';
import { failureSchema } from '../../../ui/failure.js';
import { digestSchema } from '../digest/panel.js';
import { itemSchema } from '../news.js';

/** Where everybody signs in: the person under whose Google account the feed reads. */
const account = z.string().optional();

const item = itemSchema.extend({
  type: z.literal('item'),
  account,
  /** The changes whose diffs its thread has been given. */
  threaded: z.array(z.number()).default([]),
  /** Who pressed Ask Arc why. */
  askedBy: z.string().optional(),
  /** The releases that have been rolled back from here, by their entries. */
  rolledBack: z.array(z.object({ sequence: z.number(), by: z.string() })).optional(),
});
export type ItemPanel = z.output<typeof item>;

/** The feed cannot read, or could not until `endedAt`. */
const trouble = z.object({
  type: z.literal('trouble'),
  id: z.string(),
  app: appLabelSchema,
  account,
  source: z.enum(['changes', 'runs']),
  failure: failureSchema,
  endedAt: z.number().optional(),
  /** The watch ended first. */
  isMoot: z.boolean().optional(),
});
export type TroublePanel = z.output<typeof trouble>;

export const watchPanel = z.discriminatedUnion('type', [item, trouble, digestSchema]);
