import { expect } from 'vitest';
import { gate, world } from '../world.js';

/** A thread whose first turn runs until `end` is opened. */
export async function busy() {
  const end = gate();
  const w = await world();
  w.google.script = async (turn) =>
    turn.text(turn.message === 'slow' ? await turn.wait(end.opened.then(() => 'Done')) : 'ok');
  const thread = w.ask('slow');
  await expect.poll(w.sent).toEqual(['slow']);
  return { w, thread, end };
}
