import { describe, expect, test } from 'vitest';
import { openStore } from '../../src/store/open.js';
import { gate, world } from '../world.js';

const BILLING = 'projects/demo-project/locations/us/apps/billing';

describe('an app that has left the settings', () => {
  test('is not restored by a preview that was open', async () => {
    const w = await world({ google: { script: (turn) => turn.change('tools/lock-card', { description: 'new' }) } });
    w.google.addApp(BILLING, 'Billing');
    const thread = w.ask('edit the tool');
    await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
    const preview = await w.offering(thread, 'Restore');
    await w.restart({ ARC_APP: BILLING });
    await w.slack.click(preview, 'Restore');
    await w.told('UEDITOR', "no longer one of the bot's apps");
    w.slack.say({ text: 'hello', thread });
    await w.shown(thread, "no longer one of the bot's apps");
    expect([w.callsTo('versions.restore'), w.sent()]).toEqual([[], ['edit the tool']]);
  });

  test('does not hand its channel to the default app, and the refusal says how to rebind', async () => {
    const w = await world({ env: { ARC_APPS: BILLING } });
    w.google.addApp(BILLING, 'Billing');
    await w.slack.command('/arc use billing');
    await expect.poll(() => w.audit('rebind')).toHaveLength(1);
    await w.restart({ ARC_APPS: undefined });
    w.ask('hello', 'UMEMBER');
    await w.slack.command('/arc hello', { user: 'UOTHER' });
    for (const user of ['UMEMBER', 'UOTHER']) await w.told(user, /apps\/billing, is no longer.*\/arc use/);
    expect(w.sent()).toEqual([]);
    await w.slack.command('/arc use card-support');
    await expect.poll(() => w.audit('rebind')).toHaveLength(2);
    await w.finished(w.ask('hello'));
  });
});

test('a waiting request is checked again when it comes up', async () => {
  const end = gate();
  const w = await world({ google: { script: (turn) => turn.wait(end.opened).then(() => turn.text('Done')) } });
  const thread = w.ask('slow');
  await expect.poll(w.sent).toHaveLength(1);
  w.slack.say({ text: '@Arc delete it', thread, user: 'UMEMBER' });
  await w.shown(thread, '1 more request');
  await w.restart({ ARC_USERS: 'UOTHER' });
  end.open();
  await w.told('UMEMBER', 'not on the list');
  await w.shown(thread, 'was not sent to Arc');
  expect(w.sent()).toEqual(['slow']);
});

test('entries, lanes and records that only a later release knows stay in the store, and are logged', async () => {
  const w = await world({ stopped: true, holdsUnknown: true, timing: { unknownLookMs: 50 } });
  const open = () => openStore({ dataDir: w.env.ARC_DATA_DIR, onError: () => undefined });
  const thread = w.slack.say({ text: 'a thread' });
  const later = {
    [`thread:T1:CGENERAL:${thread.ts}`]: { format: 2, value: { kind: 'telepathy' } },
    'planet:T1::mars': { format: 2, value: { kind: 'wake' } },
    'thread:T1:CGENERAL:1.1': { format: 2, value: { kind: 'renamed' } },
    'thread:T1:CGENERAL:2.2': { format: 3, value: { kind: 'renamed' } },
  };
  const record = { format: 2, value: { postings: { a: { panel: { type: 'hologram' } } } } };
  const before = await open();
  await before.records.set('lane:thread:T1:CGENERAL:1.1', record);
  for (const [lane, entry] of Object.entries(later)) await before.inbox.add(lane, 'id', entry);
  await before.close();

  await w.start();
  await expect.poll(() => w.logs.filter((line) => line.message.startsWith('left in the store'))).toHaveLength(4);
  w.slack.say({ text: '@Arc hello', thread });
  await w.finished(thread);
  await w.stop();

  const after = await open();
  for (const [lane, value] of Object.entries(later))
    await expect.poll(() => after.inbox.list(lane)).toContainEqual({ id: 'id', value });
  expect(await after.records.get('lane:thread:T1:CGENERAL:1.1')).toEqual(record);
  await after.close();
});
