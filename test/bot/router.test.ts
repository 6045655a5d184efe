import { describe, expect, onTestFinished, test } from 'vitest';
import { defineFeature } from '../../src/conversation/feature.js';
import { FEATURES } from '../../src/features/index.js';
import { defineSpec } from '../../src/runtime/spec.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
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
  await w.shown(thread, 'was not sent: when its time came');
  expect(w.sent()).toEqual(['slow']);
});

test('a damaged entry is kept aside, and holds up nothing', async () => {
  const w = await world({ stopped: true, holdsDamage: true });
  const open = () => openStore({ dataDir: w.env.ARC_DATA_DIR, onError: () => undefined });
  const thread = w.slack.say({ text: 'a thread' });
  const lane = `thread:T1:CGENERAL:${thread.ts}`;
  const damaged = { format: 3, value: { kind: 'message' } };
  const before = await open();
  await before.inbox.add(lane, 'id', damaged);
  await before.close();

  await w.start();
  w.slack.say({ text: '@Arc hello', thread });
  await w.finished(thread);
  expect(w.logs.filter((line) => line.message === 'a damaged entry was set aside')).toHaveLength(1);
  await w.stop();

  const after = await open();
  expect(await after.records.get(`damaged:${lane}:id`)).toMatchObject({ value: damaged });
  await after.close();
});

test('a command that Google refuses is explained by the router', async () => {
  const word = 'peek';
  const spec = defineSpec({ name: word, uses: [] });
  const run = (desk: any) => desk.google('shared').studio.deployments(DEFAULT_APP);
  FEATURES.push(defineFeature(spec, { commands: [{ word, about: '', may: 'use', ifRefused: 'No peeking.', run }] }));
  onTestFinished(() => void FEATURES.pop());
  const w = await world();
  w.google.denied.add('ces.deployments.list');
  await w.slack.command('/arc peek');
  await w.told('UEDITOR', `No peeking. Google denied the bot ces.deployments.list on ${DEFAULT_APP}`);
});
