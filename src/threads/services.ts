import type { Audit } from '../access/audit.js';
import type { Policy } from '../access/policy.js';
import type { AppNames } from '../google/app-names.js';
import type { Arc } from '../google/arc.js';
import type { ChangeFeed } from '../google/change-feed.js';
import type { Storage } from '../google/storage.js';
import type { Studio } from '../google/studio.js';
import type { Log } from '../log.js';
import type { Metrics } from '../metrics.js';
import type { Chat } from '../slack/out/chat.js';
import type { SlackDirectory } from '../slack/out/directory.js';
import type { SlackFiles } from '../slack/out/files.js';
import type { Store } from '../store/store.js';
import type { Timing } from '../timing.js';
import type { Admission } from './admission.js';

/** All that a worker may use. */
export interface Services {
  /** The default app comes first. */
  apps: [string, ...string[]];
  transport: 'stream' | 'poll';
  restorePoints: boolean;
  timing: Timing;
  store: Store;
  policy: Policy;
  admission: Admission;
  chat: Chat;
  files: SlackFiles;
  directory: SlackDirectory;
  arc: Arc;
  studio: Studio;
  storage: Storage;
  changes: ChangeFeed;
  appNames: AppNames;
  audit: Audit;
  metrics: Metrics;
  log: Log;
}
