import { expect, test } from 'vitest';
import { emptyTurn } from '../../src/conversation/fold/state.js';
import { workSummary } from '../../src/conversation/reply/view.js';
import { world } from '../world.js';

const APP_LINK = 'https://ces.cloud.google.com/';

test('a short turn ends with Arc’s words, and only the first reply of a thread names the app', async () => {
  const w = await world();
  const thread = w.ask('one');
  await w.finished(thread);
  await w.restart();
  w.slack.say({ text: 'two', thread });
  const [first, second] = await w.finished(thread, 2);
  expect(JSON.stringify(first.blocks)).toContain(APP_LINK);
  expect(first.text).not.toContain('Worked');
  expect(second.text.trim()).toBe('You said: two');
});

test('a turn in which a call failed says so, however short it was', async () => {
  const w = await world();
  w.google.script = (turn) => {
    turn.tool('list_agents', { response: { error: 'No' } });
    turn.text('Done');
  };
  const [reply] = await w.finished(w.ask('go'));
  expect(reply.text).toMatch(/Worked for \d+ s, using list_agents \(1 call failed\)/);
});

test.each([
  [29, undefined],
  [30, 'Worked for 30 s'],
  [150, 'Worked for 3 min'],
])('a turn of %i s ends with: %s', (seconds, summary) => {
  expect(workSummary({ said: emptyTurn(), seconds })).toBe(summary);
});
