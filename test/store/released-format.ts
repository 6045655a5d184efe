import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import type { World } from '../world.js';

/**
 * Starts the bot on a store that a release left in mid-work: one thread with a card, a receipt and an operation, one with
 * a running turn, a queued message and an unread event, and a channel bound to another app. Fixtures are never rewritten.
 */
export async function expectToOpen(w: World, name: string, load: (dump: any[]) => Promise<unknown>) {
  const stored = readFileSync(new URL(`../fixtures/${name}.json`, import.meta.url), 'utf8');
  const { writtenAt, roots } = JSON.parse(stored);
  const [decided, running] = ['change', 'slow'].map((text) => w.slack.say({ text }));
  // The clock and the two threads are moved to this test's; nothing else changes.
  const ageMs = Date.now() - writtenAt;
  const { dump, sessions, buttons } = JSON.parse(
    stored
      .replace(/(?<![\w.-])\d{13}(?![\w-])/g, (ms) => String(Number(ms) + ageMs))
      .replaceAll(roots[0], decided.ts)
      .replaceAll(roots[1], running.ts),
  );
  await load(dump);
  const billing = 'projects/demo-project/locations/us/apps/billing';
  w.google.addApp(billing, 'Billing');
  for (const [index, messages] of [
    ['change', ''],
    ['slow', 'Begun. Ended.'],
  ].entries()) {
    w.google.seedSession({ id: sessions[index].split('/').at(-1), messages });
  }
  for (const [, id] of stored.matchAll(/versions\/([\w-]+)/g))
    w.google.app.saveVersion(w.google.principal, {}, undefined, id);
  w.google.change('agents/front-desk', { instruction: 'Changed' }, w.google.principal);
  const operation = w.google.addOperation('projects/demo-project/locations/us/operations/export');
  await w.start({ ARC_APPS: billing });

  await w.shown(running, /Begun\. Ended\..*You said: waiting.*unread/s);
  for (const button of buttons) {
    const people = { team: { id: 'T1' }, user: { id: 'UEDITOR' }, channel: { id: 'CGENERAL' } };
    await w.slack.interact({
      type: 'block_actions',
      ...people,
      trigger_id: button.value,
      actions: [{ type: 'button', block_id: 'b', ...button }],
    });
  }
  await w.offering(decided, 'Restore');
  await expect
    .poll(() => w.google.calls.find((call) => call.body?.confirmationResponse))
    .toMatchObject({
      name: sessions[0],
      body: { confirmationResponse: { confirmationId: 'step-idx-12', confirmed: true } },
    });
  operation.finish();
  await w.shown(decided, 'Operation export_app finished');
  await w.finished(w.ask('new'));
  expect(w.google.turns.find((turn) => turn.request.message === 'new')?.session).toContain(billing);
  expect(w.sent()).not.toContain('slow');
}
