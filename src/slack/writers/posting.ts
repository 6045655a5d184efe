import { z } from 'zod';
import type { SlackApi } from '../api.js';
import type { Budget } from '../budget.js';
import { FORMS } from '../message.js';
import type { Place } from '../place.js';
import type { Panel } from './view.js';

/** The refusal for a thread whose first message was deleted. No mending brings that back. */
export const THREAD_GONE = 'thread_not_found';

/** Stands in a slot for the `ts` of a message that somebody deleted after reading it. */
export const DELETED = 'deleted';

/** One Slack message of a panel. Without `ts`, a post was begun and its outcome is not known. */
const slot = z.object({
  key: z.string(),
  ts: z.string().optional(),
  /** Of what it shows, where that is known. */
  hash: z.string().optional(),
  streaming: z.boolean().optional(),
  /** It was posted as news. */
  isNews: z.boolean().optional(),
});

/** What Slack shows of a panel. Stored, so that any process can go on from here. */
export const postedSchema = z.object({
  slots: z.array(slot),
  /** Messages to delete when there is budget. */
  leftovers: z.array(z.string()),
  form: z.enum(FORMS),
  createdAt: z.number(),
  /** It outlasted a restore then, so it counts as that young. */
  keptAt: z.number().optional(),
  /** Slack shows all of it. */
  clean: z.boolean(),
  /** A finished form of it was shown, so a message that somebody deletes stays deleted. */
  delivered: z.boolean().optional(),
  /** A write may land late, so look again afterwards. */
  doubt: z.boolean().optional(),
  /** Slack's code for why nothing can be written here. The panel waits until the thread is mended. */
  refusal: z.string().optional(),
});

export type Slot = z.output<typeof slot>;

/** A panel, and what Slack shows of it. */
export type Posting = z.output<typeof postedSchema> & { panel: Panel };

/** What the writers of one thread work with. */
export interface Surface {
  api: SlackApi;
  /** For one panel's writer, the share of that panel's person. */
  budget: Budget;
  botUserId: string;
  place: Place;
  signal: AbortSignal;
  /** Who receives a native stream, where one may be used. */
  native: boolean;
  /** The streams that this thread's panels have begun, as far as this process knows. */
  streams: Set<Slot>;
  /** Stores the postings; rejects once the thread is no longer ours. */
  save(): Promise<void>;
  /** Like `save`, where nothing follows from the change. */
  saveProgress(): Promise<void>;
  /** Runs a write only while the thread is ours, and tells the next owner if it may have landed later. */
  fenced<T>(panelId: string, write: () => Promise<T>): Promise<T>;
}
