import type { Audit } from '../access/audit.js';
import type { Policy } from '../access/policy.js';
import type { GoogleAccounts } from '../google/accounts.js';
import type { Log } from '../process/log.js';
import type { Metrics } from '../process/metrics.js';
import type { Timing } from '../process/timing.js';
import type { Chat } from '../slack/chat.js';
import type { SlackDirectory } from '../slack/directory.js';
import type { SlackFiles } from '../slack/files.js';
import type { Store } from '../store/store.js';
import type { Admission } from './admission.js';
import type { Mail } from './mail.js';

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
  google: GoogleAccounts;
  /** Has a person told, once, that work of theirs is parked because this grant has ended. */
  askToSignIn(user: string, grant: string): Promise<void>;
  audit: Audit;
  metrics: Metrics;
  log: Log;
}
