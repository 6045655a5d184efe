import { z } from 'zod';
import type { AuditRecord } from '../access/audit.js';
import type { Actor } from '../access/policy.js';
import type { GoogleClients, Principal, Urgency } from '../google/accounts.js';
import type { Log } from '../process/log.js';
import type { Audience } from '../slack/audience.js';
import type { Message } from '../slack/message.js';
import type { Place } from '../slack/place.js';
import type { AppLabel } from '../ui/app-label.js';
import type { Part, Spec } from './spec.js';

/**
 * Work that a lane's record calls for, such as a file to upload. Chores are worked out from the record afresh after each
 * change, so a restart needs no code of its own. One that is not yet due holds no process: the lane sleeps till then.
 */
export interface Chore {
  /** At most one chore of a key runs at a time. */
  key: string;
  /** Now, if it is left out. */
  dueAt?: number;
  /** It changes the record so that the chore is no longer called for, or is due later. The lane then saves. */
  run(): void | Promise<void>;
}

/** Shows a lane's panels in a second channel too. A key is a panel's id, or a name for panels that are yet to come. */
export interface Copies {
  /** From its next change on, the panel is also shown there, under `heading`. Its buttons work in both places. */
  start(key: string, channel: string, heading?: string): void;
  /** The same, in whatever place an earlier key is copied to, if any. */
  follow(key: string, earlier: string): void;
  /** Shows messages under a key that has no panel, and so only in the second channel. */
  post(key: string, messages: Message[]): void;
  /** Leaves these messages in the copy's place, and copies the panel no more. */
  end(key: string, lastWords: Message[]): void;
  /** Why Slack would not take the copy. */
  refusalOf(key: string): string | undefined;
}

/** `id` makes the same letter count once. A letter takes the place of an unsent one that is `about` the same. */
export interface Envelope {
  id?: string;
  about?: string;
}

/** The app that an action in a lane would reach, and whose app that is. It may be unknown, or have left the settings. */
export interface AppInUse {
  app: string;
  of: 'thread' | 'channel';
}

/** What a feature sees of any lane. */
export interface LaneContext {
  readonly name: string;
  readonly place: Place;
  /** Aborts when this process loses the lane. */
  readonly signal: AbortSignal;
  readonly log: Log;
  readonly copies: Copies;
  part<S extends Spec>(spec: S): Part<S>;
  google(principal: Principal, urgency?: Urgency): GoogleClients;
  appInUse(): Promise<AppInUse>;
  labelOf(app: string, principal: Principal): AppLabel;
  newPanelId(): string;
  /** Says something that never changes and has no buttons. */
  notice(text: string, link?: { url: string; label: string }, times?: number[]): void;
  /** Whoever caused some work here. It names the lane's thread only to somebody who acted in its channel. */
  audienceOf(cause: { by: Pick<Actor, 'id'>; channel: string; at?: number }): Audience;
  /** When this person acted here, if nobody has since and the lane has been held all the while. */
  lastActedAt(user: string): number | undefined;
  /** Tells one person: where they acted if they have just done so, and otherwise in their DM. */
  whisper(audience: Audience, message: Message): Promise<void>;
  /** The same for a caller that cannot wait. It leaves once the record is stored, and outlasts a crash. */
  whisperSoon(audience: Audience, message: Message): void;
  /** The lane adds where it happened. */
  audit(record: AuditRecord): void;
  /** Has another lane get an entry, once the record as it is now has been stored. A crash neither loses nor repeats it. */
  post<Entry>(schema: z.ZodType<Entry>, lane: string, entry: NoInfer<Entry>, envelope?: Envelope): void;
  /** Stores the record as it is after the current tick. Saves that overlap become one. */
  save(): Promise<void>;
  /** Repeats a call to the store through an outage, until the lane is lost. */
  persist<T>(call: () => Promise<T>): Promise<T>;
  /** Waits before another try, longer with each attempt. */
  pause(attempt: number, signal?: AbortSignal): Promise<void>;
  /** Runs something in the background that a crash may lose. What must not be lost is a chore. */
  spawn(name: string, task: () => Promise<void>): void;
}
