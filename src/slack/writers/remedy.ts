import { SlackError } from '../error.js';
import { FORMS, type Form } from '../message.js';
import type { Posting } from './posting.js';
import type { WriterState } from './writer-state.js';

/** Failures in a row after which another way to the same end is tried as well. */
const STUBBORN = 3;

/** What follows from a step that failed. */
export type Remedy =
  /** Anything that is not known to last: the same again, after a pause. */
  | { name: 'retry' }
  /** The budget knows when to go on. */
  | { name: 'wait-for-budget' }
  /** The panel stays unfinished, for a process with a new token. */
  | { name: 'wait-for-token' }
  | { name: 'simplify'; form: Form }
  /** The message turns out to be streaming still. */
  | { name: 'close-stream' }
  /** The message cannot be changed, so the finished panel is posted anew. */
  | { name: 'post-anew' }
  /** The same, but only once Slack is seen to answer other calls: an outage would merely put the thread out of order. */
  | { name: 'post-anew-if-well' }
  /** It was read in its finished form and then deleted, so it stays deleted. */
  | { name: 'leave-deleted' }
  /** The thread cannot be read: a second copy is then better than none. */
  | { name: 'stop-looking' }
  | { name: 'shutOut'; code: string }
  /** Slack takes the content in no form. */
  | { name: 'drop'; code: string };

function simpler({ form }: Posting): Remedy | undefined {
  const next = FORMS[FORMS.indexOf(form) + 1];
  return next && { name: 'simplify', form: next };
}

function forRefusal({ reason, code, method }: SlackError, posting: Posting): Remedy {
  if (reason === 'token') return { name: 'wait-for-token' };
  if (reason === 'place') return { name: 'shutOut', code };
  if (method.startsWith('conversations.')) return { name: 'stop-looking' };
  if (code === 'streaming_state_conflict' && method === 'chat.update') return { name: 'close-stream' };
  const simplified = reason === 'content' ? simpler(posting) : undefined;
  if (simplified) return simplified;
  if (reason === 'content' && posting.delivered) return { name: 'drop', code };
  if (method === 'chat.update') return { name: posting.delivered ? 'leave-deleted' : 'post-anew' };
  return { name: reason === 'content' ? 'drop' : 'shutOut', code };
}

/** `failures` counts this one too. */
export function remedyFor(error: unknown, failures: number, state: WriterState, posting: Posting): Remedy {
  if (!(error instanceof SlackError)) return { name: 'retry' };
  if (error.outcome === 'limited') return { name: 'wait-for-budget' };
  if (error.outcome === 'refused') return forRefusal(error, posting);
  if (failures < STUBBORN) return { name: 'retry' };
  // These may well be lasting. The other way loses nothing if they are not.
  const changesReply = !posting.delivered && (state.name === 'editing' || state.name === 'closing');
  if (error.isUnfamiliar && changesReply) return { name: 'post-anew-if-well' };
  return (error.code === 'http_413' && simpler(posting)) || { name: 'retry' };
}
