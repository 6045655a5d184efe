import type { Audit } from '../access/audit.js';
import type { Actor, Policy } from '../access/policy.js';
import type { GoogleAccounts } from '../google/accounts.js';
import type { Log } from '../process/log.js';
import type { Metrics } from '../process/metrics.js';
import type { Timing } from '../process/timing.js';
import type { Unknowns } from '../process/unknowns.js';
import type { ChannelIds } from '../slack/channel-ids.js';
import type { Chat } from '../slack/chat.js';
import type { SlackDirectory } from '../slack/directory.js';
import type { SlackFiles } from '../slack/files.js';
import type { Message } from '../slack/message.js';
import type { Place } from '../slack/place.js';
import type { Store } from '../store/store.js';
import type { Admission } from './admission.js';
import type { Mail } from './mail.js';

/** A reload of arc.yml changes `apps` and `accounts` in place, so keep no copy of them. */
export interface Settings {
  /** The default app comes first. */
  apps: [string, ...string[]];
  transport: 'stream' | 'poll';
  restorePoints: boolean;
  /** Google addresses by Slack id, for people whose Slack email is another. */
  accounts: Record<string, string>;
  /** Browsers can reach the bot, so nobody need paste an address to sign in. */
  hasPublicUrl: boolean;
  readsPerMinute: number;
}

/** For work that meets somebody who is not signed in to Google. */
export interface SignInHelp {
  /** Has a person told, once, that work of theirs is parked because this grant has ended. `about` is its thread. */
  ask(user: string, grant: string, about?: Place): Promise<void>;
  /** The answer with their link. `asker` is the lane that gives it. */
  offer(user: string, why: 'waits' | 'confirms', asker: string): Promise<Message>;
  /** Throws `SignInNeeded` until they are back. False if they have said stop since, or the same wish has gone on already. */
  mayGoOn(awaited: { id: string; by: Actor; since: number; wish: string }): Promise<boolean>;
}

/** What a process has one of. A feature gets only those that it names. */
export interface Services {
  settings: Settings;
  timing: Timing;
  store: Store;
  mail: Mail;
  policy: Policy;
  admission: Admission;
  chat: Chat;
  files: SlackFiles;
  directory: SlackDirectory;
  channelIds: ChannelIds;
  google: GoogleAccounts;
  signIn: SignInHelp;
  audit: Audit;
  metrics: Metrics;
  unknowns: Unknowns;
  log: Log;
}
