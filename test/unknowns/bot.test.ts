import { expect, test } from 'vitest';
import { storedUnknowns } from '../../src/runtime/unknowns.js';
import { openStore } from '../../src/store/open.js';
import { AGENT, changing } from '../bot/changing.js';
import { world } from '../world.js';

test('a card that cannot be read is not offered and not hidden, and the store keeps what each start met', async () => {
  const card: any = { confirmationRequest: { confirmationId: 'c', tool: ['secret'] } };
  const w = await world({ google: { script: (turn) => [turn.text('May I?'), turn.emit(card)] } });
  for (let start = 0; start < 2; start++) {
    const thread = w.ask('go');
    await w.shown(thread, 'Part of this answer came in a form that the bot cannot read');
    expect(w.text(thread)).toContain('May I?');
    expect(w.labels(thread)).not.toContain('Approve');
    await w.restart();
  }
  await w.stop();
  const store = await openStore({ dataDir: w.env.ARC_DATA_DIR, onError: () => {} });
  const stored = await storedUnknowns(store).finally(() => store.close());
  expect(stored).toContainEqual({
    from: 'google',
    kind: 'unreadable',
    path: 'event.confirmationRequest.tool',
    type: 'array',
    count: 2,
  });
  expect(JSON.stringify(w.logs)).not.toContain('secret');
});

test('a turn that ends in a new way says so', async () => {
  const w = await world();
  const events = [{ textChunk: 'Half' }, { turnCompleted: { reason: 'OUT_OF_TOKENS' } }];
  w.google.playNext(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  await w.shown(w.ask('go'), /Half.*in a way that the bot does not know/s);
});

test('an odd entry in the changelog stops no receipt', async () => {
  const w = await world({ google: { script: changing } });
  Object.assign(w.google.change(AGENT, { description: 'New' }), { author: 7, newResource: 'x', action: [] });
  expect((await w.offering(w.ask('change'), 'Undo')).text).toContain('Updated agent');
  expect(w.logs).toContainEqual(expect.objectContaining({ kind: 'unreadable', path: 'changelogs[].author' }));
});
