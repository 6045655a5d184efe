import type { Message } from '../message.js';
import { hashOf } from './messages.js';
import { DELETED, THREAD_GONE, type Posting, type Slot } from './posting.js';

/**
 * What a panel's writer has to do next. It follows from the stored posting and the panel as they are now, so a new
 * process arrives at the same state as the one that it takes over from.
 */
export type WriterState =
  /** A post was begun and its answer lost: read the thread to see whether it landed. */
  | { name: 'searching' }
  /** End a native stream that cannot go on. */
  | { name: 'closing'; slot: Slot }
  /** More text may come: show as much as the budget can spare. */
  | { name: 'growing' }
  /** What Slack shows as finished must also be what a restart finds. */
  | { name: 'storing' }
  /** The panel needs fewer messages than it has, or new ones because it has news. */
  | { name: 'trimming'; keep: number }
  /** A message is missing. `stale` is the first that shows something old, if any does. */
  | { name: 'posting'; stale?: number }
  | { name: 'editing'; stale: number; slot: Slot }
  /** Slack shows all of it, and also a message that is no longer wanted. */
  | { name: 'deleting'; ts: string }
  /** A write may have landed late: wait, and read the thread once more. */
  | { name: 'rechecking' }
  | { name: 'done' }
  /** Slack lets nothing be written in this thread. */
  | { name: 'shutOut' };

/** What only the running writer knows. */
export interface Situation {
  /** For a panel that grows: whether more may come, and whether this process has its stream open. */
  growth?: { isLive: boolean; isStreamOpen: boolean };
  isStored: boolean;
  wanted(): Message[];
}

/** What is left to do about a post that fell out of a deleted thread into the channel, or still may. */
function tidyingOf({ refusal, leftovers: [stray], doubt }: Posting): WriterState | undefined {
  if (refusal !== THREAD_GONE) return undefined;
  if (stray) return { name: 'deleting', ts: stray };
  return doubt ? { name: 'rechecking' } : undefined;
}

export function isRefused(posting: Posting): boolean {
  return !!posting.refusal && !tidyingOf(posting);
}

export function stateOf(posting: Posting, situation: Situation): WriterState {
  const { slots, leftovers } = posting;
  const { growth } = situation;
  if (posting.refusal) return tidyingOf(posting) ?? { name: 'shutOut' };
  if (slots.some((slot) => !slot.ts)) return { name: 'searching' };

  const streaming = slots.find((slot) => slot.streaming);
  if (growth && streaming && !(growth.isLive && growth.isStreamOpen)) return { name: 'closing', slot: streaming };
  if (growth?.isLive) return { name: 'growing' };
  if (!situation.isStored) return { name: 'storing' };

  const wanted = situation.wanted();
  if (slots.length > wanted.length) return { name: 'trimming', keep: wanted.length };
  if (wanted[0]?.isNews && slots[0] && !slots[0].isNews) return { name: 'trimming', keep: 0 };
  const stale = slots.findIndex((slot, at) => slot.ts !== DELETED && wanted[at] && slot.hash !== hashOf(wanted[at]));
  const slot = slots[stale];
  // Posts come before edits, so that a 429 on edits holds up nothing else.
  if (slots.length < wanted.length) return { name: 'posting', stale: slot && stale };
  if (slot) return { name: 'editing', stale, slot };

  if (leftovers[0]) return { name: 'deleting', ts: leftovers[0] };
  return posting.doubt ? { name: 'rechecking' } : { name: 'done' };
}
