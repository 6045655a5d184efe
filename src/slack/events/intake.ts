import type { Content } from './content.js';

/** A message event, as Slack sends it. */
export interface IncomingMessage {
  type: string;
  channel: string;
  ts: string;
  subtype?: string;
  user?: string;
  bot_id?: string;
  edited?: unknown;
  thread_ts?: string;
  text?: string;
  files?: unknown[];
  attachments?: unknown;
  blocks?: unknown;
  /** Of an edit or a deletion. */
  message?: Partial<IncomingMessage>;
  previous_message?: Partial<IncomingMessage>;
  deleted_ts?: string;
}

/** Slack's own notices come from these, with nothing else to tell them from a person's message. */
export const SLACK_ITSELF = ['USLACKBOT', 'USLACK'];

export interface FormAnswer {
  option?: number;
  /** The boxes that were ticked. */
  ticked?: number[];
  words?: string;
  /** The id of somebody who was picked. */
  person?: string;
}

/** `id` is the same when Slack delivers the event again. */
interface ByPerson {
  id: string;
  user: string;
  channel: string;
}

/** Everything that Slack can tell the bot, without the differences between its kinds of payload. */
export type Incoming =
  | { kind: 'message'; message: IncomingMessage; shared?: boolean }
  | (ByPerson & { kind: 'command'; text: string; responseUrl: string })
  /** `responseUrl` is given for a button on a private message, which it can replace. */
  | (ByPerson & { kind: 'click'; verb: string; index?: number; value: string; triggerId: string; responseUrl?: string })
  | (ByPerson & { kind: 'form'; name: string; reference: string; answers: FormAnswer[] })
  | (ByPerson & {
      kind: 'shortcut';
      triggerId: string;
      responseUrl: string;
      root: string;
      ts: string;
      author?: string;
      appName?: string;
      content: Content;
    })
  | (ByPerson & { kind: 'tab'; tab: string })
  /** An admin has deactivated `user`. It happened in no channel. */
  | (ByPerson & { kind: 'deactivated' })
  /** The bot was let into a channel, or put out of it. */
  | { kind: 'membership'; id: string; channel: string; isIn: boolean }
  | { kind: 'newChannelId'; from: string; to: string }
  /** Slack's own Stop, and a person's new title for an agent session. */
  | (ByPerson & { kind: 'stopped' | 'renamed'; root: string });

/** Stores an event. It calls no outside service, so that Slack is acknowledged in time. */
export type Intake = (event: Incoming) => Promise<void>;
