import { z } from 'zod';

/** A restore point: a version that equalled the draft before a request. */
export const pointSchema = z.object({
  version: z.string(),
  /** The changelog's newest entry when it was saved. */
  mark: z.number(),
  /** By Google's clock. An older entry is in the version, even if it was listed only after `mark`. */
  savedAt: z.number().optional(),
  /** How many Undos the app had had by then. */
  undos: z.number().default(0),
  /** The bot's own Google account, if the bot itself saved this version. */
  identity: z.string().optional(),
});
export type Point = z.output<typeof pointSchema>;

/** Why there is no restore point, or no longer one. */
export const noUndoSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['off', 'slow', 'failed', 'uncounted', 'locked', 'joined', 'gone', 'overtaken']) }),
  /** `personal`: it was denied to the asker's own account. */
  z.object({ kind: z.literal('denied'), permission: z.string(), personal: z.boolean().optional() }),
  z.object({ kind: z.literal('full'), count: z.number() }),
]);
export type NoUndo = z.output<typeof noUndoSchema>;
