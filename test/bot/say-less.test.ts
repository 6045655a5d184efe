import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { world, type World } from '../world.js';
import { approving } from './approving.js';
import { changing, previewed } from './changing.js';
import { readingLoad } from './reading-load.js';

test.each([true, false])(
  'one approved change takes three messages, and under 45 words of the bot’s own (production: %s)',
  async (production) => {
    const w = await approving({ production });
    const thread = w.ask('ask first');
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve', 'ULEAD');
    await w.offering(thread, 'Undo');
    await w.finished(thread, 2);
    await w.shown(thread, 'Approved by Lead');
    const { messages, words } = readingLoad(w.slack.replies(thread), ['Done']);
    expect(messages).toBe(3);
    expect(words).toBeLessThan(45);
    expect(w.text(thread).match(/\bprod\b/g)).toHaveLength(production ? 2 : 1);
  },
);

/** The new messages, unlike the edits, that hold a mention of the asker in their text and in their blocks. */
function notifications(w: World) {
  return w.slack.calls.filter(
    ({ method, args }) =>
      method === 'chat.postMessage' &&
      [args.text, args.blocks].every((part) => JSON.stringify(part)?.includes('<@UMEMBER>')),
  );
}

describe.each([
  ['a channel', false],
  ['a DM, where answers stream', true],
])('in %s, the first post of Arc’s answer notifies the asker', (_place, isDm) => {
  test.each<[string, string, (turn: Turn) => unknown, RegExp]>([
    ['an answer', 'Approve', (turn) => turn.text('Done'), /Lead approved your request.\nDone/],
    ['no words', 'Approve', () => undefined, /Lead approved your request.\nArc finished without/],
    ['only another card', 'Approve', (turn) => turn.card({ tool: 'update_tool' }), /Lead approved your request/],
    ['a failure', 'Approve', (turn) => turn.error('INTERNAL', 'Broken'), /Lead approved your request.\n⚠️/],
    ['a no', 'Decline', (turn) => turn.text('As you wish'), /Lead declined your request.\nAs you wish/],
  ])('with %s', async (_case, label, answer, shown) => {
    const w = await approving({}, { google: { script: (turn) => (turn.answer ? answer(turn) : changing(turn)) } });
    const thread = isDm ? w.inDm('ask first') : w.ask('ask first', 'UMEMBER');
    if (isDm) await w.slack.click(await w.offering(thread, 'Ask for approval'), 'Ask for approval', 'UMEMBER');
    await w.slack.click(await w.copy(), label, 'ULEAD');
    await w.finished(thread, 2);
    const reply = await w.shown(thread, shown);
    expect(w.text(thread).match(/your request/g)).toHaveLength(1);
    expect(notifications(w)).toHaveLength(1);
    expect(w.slack.pings.filter(({ target }) => target === 'UMEMBER')).toMatchObject([{ ts: reply.ts }]);
  });
});

test('no card, receipt or preview says who may press, and each refusal does', async () => {
  const script = (turn: Turn) =>
    turn.message === 'which' ? turn.questions({ question: 'Tone?', options: [{ title: 'Warm' }] }) : changing(turn);
  const w = await world({ google: { script } });
  const { thread, receipt, preview } = await previewed(w);
  const [guarded, asked] = [w.ask('ask first'), w.ask('which')];
  const presses = [
    [receipt, 'Undo'],
    [preview, 'Restore'],
    [preview, 'Cancel'],
    [await w.offering(guarded, 'Approve'), 'Approve'],
    [await w.offering(asked, 'Warm'), 'Warm'],
  ] as const;
  for (const each of [thread, guarded, asked]) expect(w.text(each)).not.toMatch(/editors?\b|Editors|can approve/);
  for (const [message, label] of presses) await w.slack.click(message, label, 'UMEMBER');
  await expect
    .poll(() => w.slack.ephemerals('UMEMBER').map(({ text }) => text))
    .toEqual(presses.map(() => expect.stringMatching(/^Only .*editor.* Ask an editor: @/)));
});
