import { expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { DAMAGED, OWNER, TORN } from '../store/damage.js';
import { site, sqlite } from '../store/engine.js';
import { accounts, GUARDRAIL } from './changing.js';

test('an Undo lists the changes on a damaged page of the ledger too', async () => {
  const w = await site(await sqlite(), undefined, DAMAGED);
  const thread = w.ask('change');
  const receipt = await w.offering(thread, 'Undo');
  w.google.change('agents/disputes', { description: 'A colleague’s' });
  for (let index = 0; index < 110; index++) w.google.change(GUARDRAIL, { description: `Edit ${index}` });
  await w.offering(w.ask('tighten'), 'Undo');
  await expect.poll(() => accounts(w).filter(Boolean)).toHaveLength(113);
  await w.spoil('records', 'ledger-page:', TORN);
  await w.start();
  await w.slack.click(receipt, 'Undo');
  expect((await w.offering(thread, 'Restore')).text).toMatch(/disputes/i);
});

test('an app that was made again gets receipts though its ledger, from an earlier release, has no witness', async () => {
  const w = await site(await sqlite());
  for (let index = 0; index < 10; index++) w.google.change(GUARDRAIL, { description: `Edit ${index}` });
  await w.offering(w.ask('change'), 'Undo');
  await w.stop();
  await w.inStore(async ({ records }) => {
    const stored = await records.get(`lane:${OWNER}`);
    const old = JSON.parse(JSON.stringify(stored), (key, value) => (key === 'life' ? undefined : value));
    expect(old).not.toEqual(stored);
    await records.set(`lane:${OWNER}`, old);
    expect(await records.delete(`app-life:${DEFAULT_APP}`)).toBe(true);
  });
  w.google.app.remake();
  await w.start();
  await w.shown(w.ask('change'), '+ Say hello warmly.');
  await w.offering(w.ask('tighten'), 'Undo');
});
