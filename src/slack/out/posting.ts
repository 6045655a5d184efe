import type { Form } from '../../view/fallback.js';
import type { Panel } from '../../view/panel.js';
import type { SlackApi } from './api.js';
import type { Place } from './history.js';

/** One Slack message of a panel. Without `ts`, a post was begun and its outcome is not known. */
export interface Slot {
  key: string;
  ts?: string;
  /** Of what it shows, where that is known. */
  hash?: string;
  streaming?: boolean;
}

/** A panel, and what Slack shows of it. Stored, so that any process can go on from here. */
export interface Posting {
  panel: Panel;
  slots: Slot[];
  /** Messages to delete when there is budget. */
  leftovers: string[];
  form: Form;
  createdAt: number;
  /** Slack shows all of it. */
  clean: boolean;
  /** A finished form of it was shown, so a message that somebody deletes stays deleted. */
  delivered?: boolean;
  /** A write may land late, so look again afterwards. */
  doubt?: boolean;
}

/** What the writers of one thread work with. */
export interface Surface {
  api: SlackApi;
  botUserId: string;
  place: Place;
  signal: AbortSignal;
  /** Who receives a native stream, where one may be used. */
  native: boolean;
  /** The streams that this thread's panels have begun, as far as this process knows. */
  streams: Set<Slot>;
  /** Stores the postings; rejects once the thread is no longer ours. */
  save(): Promise<void>;
  /** Runs a write only while the thread is ours, and tells the next owner if it may have landed later. */
  fenced<T>(panelId: string, write: () => Promise<T>): Promise<T>;
}
