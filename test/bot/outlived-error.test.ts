import { expect, test } from 'vitest';
import type { GoogleSandboxOptions } from '../../src/sandbox/google/index.js';
import { world } from '../world.js';

/** The stream ends in an error, and the turn is over before the bot can look. */
async function ask(carryOn: boolean, behaviour: GoogleSandboxOptions = {}) {
  const w = await world({ google: behaviour });
  w.google.script = (turn) => {
    turn.text('One.');
    turn.abort('UNAVAILABLE', 'The backend went away.', { carryOn });
    turn.text(' Two.');
  };
  const thread = w.ask('go');
  const [reply] = await w.finished(thread);
  return [reply.markdown, w.labels(thread)];
}

test('a turn that outlived the error of its stream is an answer, with no Retry', async () => {
  expect(await ask(true)).toEqual(['One. Two.', []]);
});

test('a turn that died of the error offers Retry', async () => {
  expect(await ask(false)).toEqual(['One.', ['Retry']]);
});

test.each(['completed', 'error'] as const)('where an idle attach gives "%s", the error stands', async (idleAttach) => {
  expect(await ask(false, { idleAttach })).toEqual(['One.', ['Retry']]);
});
