import { expect } from 'vitest';
import type { CARRIED_OVER_STATES } from '../states/carried-over.js';
import type { Upgrade } from '../upgrade.js';
import type { Checks } from './outcomes.js';
import { THREAD_CHECKS } from './threads.js';

async function expectAllShown(w: Upgrade) {
  const [run, undo, forget, suggestions] = w.threads;
  await w.shown(run, /4 of 5 passed.*Result: SUCCEEDED/s);
  await w.shown(undo, 'Cancelled by Editor');
  await w.shown(forget, 'Editor kept the session');
  await w.shown(suggestions, /Editor chose.*You said: Second idea/s);
  expect(w.google.turns).toHaveLength(6);
}

async function expectReceiptWithoutUndo(w: Upgrade) {
  w.endSlowTurns();
  expect((await w.shown(w.thread, 'Updated agent')).text).toContain('no Undo');
  expect(w.labels(w.thread)).not.toContain('Undo');
}

/** A release in between changes nothing about what must come of a state. */
export const CARRIED_OVER_CHECKS: Checks<typeof CARRIED_OVER_STATES> = {
  unshown: { 'each outcome is shown': expectAllShown },
  'unshown-from-1': { 'each outcome is shown': expectAllShown },
  'no-undo': { 'the receipt says why it has no Undo': expectReceiptWithoutUndo },
  'no-undo-from-1': { 'the receipt says why it has no Undo': expectReceiptWithoutUndo },
  'accepted-from-1': THREAD_CHECKS.accepted,
  'late-look-from-1': THREAD_CHECKS['late-look'],
  'card-from-1': THREAD_CHECKS.card,
  'undo-preview-from-1': THREAD_CHECKS['undo-preview'],
  'undo-waiting-from-1': THREAD_CHECKS['undo-waiting'],
  'undo-running-from-1': THREAD_CHECKS['undo-running'],
  'undo-handed-over-from-1': THREAD_CHECKS['undo-running'],
};
