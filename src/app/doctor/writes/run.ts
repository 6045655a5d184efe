import type { AppRules } from '../../../access/rules.js';
import type { ChangeFeed } from '../../../google/change-feed.js';
import type { GoogleClock } from '../../../google/clock.js';
import type { Google } from '../../../google/connect.js';
import type { Timing } from '../../../process/timing.js';
import type { Traces as UndoTraces } from '../../../studio/owner/entries.js';
import type { Config } from '../../config.js';
import type { Sight } from './sight.js';

/** What the clean-up may have to see to. Each is noted before its call leaves, because the answer can be lost. */
export interface Traces {
  session?: 'idle' | 'busy';
  holdsLock?: boolean;
  /** The names of the versions from before the first that the rehearsal asked for. */
  olderVersions?: Set<string>;
  /** The names of those that it saved. Google's list can omit one. */
  saved: Set<string>;
  /** The states of the draft that hold nobody else's work, so that a copy of one may be deleted. */
  states: Sight[];
  /** The version from the start. */
  wayBack?: { name: string; title: string };
  /** Arc or a restore may have changed more than it should, so `wayBack` stays unless the draft is as it began. */
  mayHaveStrayed?: boolean;
  /** What Arc changed that no version holds, such as an evaluation. */
  besideDraft?: string[];
  restore?: 'running' | 'over';
  /** The keys of the app's metadata that a restore may have changed. */
  keys: UndoTraces['keys'];
  /** A call got no answer, and may yet take effect. */
  isInDoubt?: boolean;
}

/** One rehearsal. */
export interface Run {
  google: Google;
  changes: ChangeFeed;
  clock: GoogleClock;
  config: Config;
  timing: Timing;
  rules: AppRules;
  app: string;
  /** What is added to the description. It also names the session and the versions. */
  word: string;
  session: string;
  /** The description at the start. */
  description: string;
  /** The changelog's newest entry at the start. */
  mark: number;
  /** The accounts that Google has named as the caller's. */
  identities: string[];
  /** The first Ctrl+C. It ends waits and prevents further steps, but cuts off no write. */
  stop: AbortSignal;
  /** The second, which ends every call and the clean-up. */
  signal: AbortSignal;
  traces: Traces;
}

/** It would be unsafe or pointless to go on. The message completes "The rehearsal stopped: …". */
export class Halt extends Error {
  constructor(
    message: string,
    readonly fix: string,
  ) {
    super(message);
  }
}

export function editedMeanwhile(names: string[]): Halt {
  return new Halt(
    `somebody else changed ${names.join(', ')}`,
    'Their change stays. Run this again when nobody is editing the app.',
  );
}
