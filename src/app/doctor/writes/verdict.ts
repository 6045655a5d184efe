import { faultOf } from '../../../google/error.js';
import { grantFor } from '../../../google/roles.js';
import { explainFault } from '../../../ui/failure.js';
import { check, type Finding } from '../finding.js';

/** What the bot's safety rests on. */
const ASSUMPTIONS = {
  card: 'Arc asks for approval before it edits the app',
  edit: 'Arc makes the edit that it is asked for, and no other',
  entry: 'The changelog lists an edit promptly',
  author: 'The bot can tell that an edit was Arc’s',
  version: 'A version holds the draft',
  undo: 'An Undo brings the draft back',
  'undo-entries': 'The bot can tell an Undo from an edit in the changelog',
  lock: 'The app can be locked',
  'lock-arc': 'The lock stops Arc',
  'lock-restore': 'The lock stops a restore',
  unlock: 'The lock comes off',
};
type Assumption = keyof typeof ASSUMPTIONS;

export const ALL_ASSUMPTIONS = Object.keys(ASSUMPTIONS) as Assumption[];

export const REPORT = 'Please report this, with the file from doctor --report.';
export const CALLERS_RIGHTS = 'docs/setup.md says what to add, under "If Arc edits with its caller\'s rights".';

export function held(what: Assumption, detail?: string): Finding {
  return check('writes.held', what).ok(`Held: ${ASSUMPTIONS[what]}${detail ? ` (${detail})` : ''}`);
}

/** `note` where the bot stays safe without it. */
export function broken(what: Assumption, level: 'note' | 'fail', more: string, cause?: string): Finding {
  return check('writes.broken', what)[level](`Did not hold: ${ASSUMPTIONS[what]}`, more, cause);
}

export function untried(what: Assumption, why?: string): Finding {
  return check('writes.untried', what).aside(`Could not be tried: ${ASSUMPTIONS[what]}${why ? ` (${why})` : ''}`);
}

/** Google's answer to a call, and what to do about it. */
export function adviceFor(error: unknown, app: string): string {
  const fault = faultOf(error);
  if (fault.permission) return `Grant the account ${grantFor(fault.permission)}.`;
  return fault.reason || !fault.detail ? explainFault(fault, app) : `Google said: ${fault.detail}`;
}
