import { expect, test } from 'vitest';
import { gate, world, type World, type WorldOptions } from '../world.js';
import { accounts, changing } from './changing.js';

const served = (w: World) => w.google.app.get('deployments/phone-line')?.appVersion;

async function released(google: WorldOptions['google'] = {}, from?: string) {
  const w = await world({ google: { script: changing, ...google } });
  const old = w.google.saveVersion('Release 1');
  w.google.deploy('phone-line', from ?? old);
  const thread = w.ask('deploy');
  const receipt = await w.shown(thread, 'Updated deployment');
  async function preview() {
    await w.slack.click(receipt, 'Roll back');
    return w.offering(thread, 'Cancel');
  }
  return { w, old, thread, receipt, preview };
}

test.each([undefined, '123456'])(
  'an editor rolls back after a preview: once, with a mask and an etag (project number: %s)',
  async (projectNumber) => {
    const { w, old, thread, receipt, preview } = await released({ projectNumber });
    expect(receipt.text).toContain('Its callers hear “Release 2” in place of “Release 1”');
    expect(receipt.text).not.toContain('no Undo');
    await w.slack.click(receipt, 'Roll back', 'UMEMBER');
    await w.told('UMEMBER', 'Only editors');
    const asked = await preview();
    expect(asked.text).toMatch(/from “Release 2” back to “Release 1”/);
    await w.slack.click(asked, 'Roll back', 'UMEMBER');
    await expect.poll(() => w.audit('refusal')).toHaveLength(2);
    expect(w.callsTo('deployments.patch')).toEqual([]);
    await Promise.all([w.slack.click(asked, 'Roll back'), w.slack.click(asked, 'Roll back')]);
    await w.shown(thread, 'Rolled back by Editor');
    await expect.poll(() => w.labels(thread)).toEqual([]);
    expect(w.google.app.get('deployments/phone-line')).toMatchObject({
      appVersion: old,
      channelProfile: { channelType: 'API' },
    });
    expect(w.callsTo('deployments.patch')).toMatchObject([
      { query: { updateMask: 'appVersion' }, body: { etag: expect.any(String) } },
    ]);
    expect(w.audit('rollback')).toMatchObject([{ user: 'UEDITOR', outcome: 'rolled_back' }]);
    await expect.poll(() => accounts(w).slice(1)).toEqual(['unapproved changes UEDITOR', 'rollback UEDITOR']);
    await w.slack.command('/arc changes');
    await w.told('UEDITOR', /Roll back by Editor.*Updated deployment/s);
  },
);

test.each(['@Arc roll back', 'Rollback!', '@Arc roll-back, please'])(
  '%j opens the preview, for an editor',
  async (text) => {
    const { w, thread } = await released();
    w.slack.say({ text: '@Arc undo', thread });
    await w.told('UEDITOR', '“@Arc roll back” does');
    w.slack.say({ text, thread });
    expect((await w.offering(thread, 'Cancel')).text).toMatch(/from “Release 2” back to “Release 1”/);
    w.slack.say({ text: '@Arc roll back', thread, user: 'UMEMBER' });
    await w.told('UMEMBER', 'Only editors');
    expect([w.sent(), w.callsTo('deployments.patch')]).toEqual([['deploy'], []]);
  },
);

test.each([
  '@Arc roll back',
  '@Arc roll back phone line',
  '@Arc rollback now!',
  '@Arc please roll back the Phone Line',
])('%j works in any thread', async (text) => {
  const { w } = await released();
  const thread = w.ask('hello');
  await w.finished(thread);
  w.slack.say({ text, thread });
  await w.shown(thread, 'back to “Release 1”');
  w.slack.say({ text: '@Arc roll back the last edit', thread });
  await w.finished(thread, 2);
});

const OBSTACLES: [string, (w: World, old: string) => unknown, string][] = [
  ['has moved', (w) => w.google.deploy('phone-line', w.google.saveVersion('Hotfix')), 'has moved since'],
  [
    'has moved and come back',
    (w) => ['draft', String(served(w))].map((to) => w.google.deploy('phone-line', to)),
    'has moved since',
  ],
  ['has a split', (w, old) => w.google.deploy('phone-line', { [old]: 20, draft: 80 }), 'has moved since'],
  ['has lost its old version', (w, old) => w.google.app.versions.delete(old), '“Release 1” has been deleted'],
];

test.each(OBSTACLES)('a deployment that %s since the preview is left alone', async (_, happen, why) => {
  const { w, old, thread, preview } = await released({ staleEtag: 'accept' });
  const asked = await preview();
  happen(w, old);
  await w.slack.click(asked, 'Roll back');
  await w.shown(thread, why);
  expect(w.callsTo('deployments.patch')).toEqual([]);
});

test('a move there and back is seen though the ledger takes it in during the check', async () => {
  const { w, thread, preview } = await released({ staleEtag: 'accept' });
  const asked = await preview();
  for (const to of ['draft', String(served(w))]) w.google.deploy('phone-line', to);
  const [look, check] = [gate(), gate()];
  const held = { look: 0, check: 0 };
  w.google.fault = ({ method, query }) => {
    if (method !== 'changelogs.list') return undefined;
    if (query.filter) return held.look++ === 0 ? look.opened : undefined;
    return held.look > 0 && ++held.check ? check.opened : undefined;
  };
  w.ask('tighten');
  await expect.poll(() => held.look).toBe(1);
  const before = held.check;
  await w.slack.click(asked, 'Roll back');
  await expect.poll(() => held.check).toBeGreaterThan(before);
  look.open();
  await expect.poll(() => accounts(w).filter((account) => account === 'elsewhere')).toHaveLength(2);
  check.open();
  await w.shown(thread, 'has moved since');
  expect(w.callsTo('deployments.patch')).toEqual([]);
});

test("the etag keeps a colleague's move of the last moment", async () => {
  const { w, thread, preview } = await released();
  w.google.fault = (call) =>
    call.method === 'deployments.patch' ? void w.google.deploy('phone-line', 'draft') : undefined;
  await w.slack.click(await preview(), 'Roll back');
  await w.shown(thread, 'has moved since');
  expect(served(w)).toMatch(/versions\/-$/);
});

test.each([
  [{ drop: true, after: true }, {}, 'Rolled back by Editor'],
  [{ drop: true }, {}, 'not known whether the Roll back took place'],
  [undefined, { deploymentPatch: 'nothing' }, 'does not serve “Release 1”'],
  [
    { error: 'PERMISSION_DENIED', message: "Permission 'ces.deployments.update' denied" },
    {},
    'the role arcSlack from docs/setup.md',
  ],
] as const)('after %j and %j it reports what it found, and sends nothing twice', async (fault, google, outcome) => {
  const { w, thread, preview } = await released(google);
  w.google.fault = (call) => (call.method === 'deployments.patch' ? fault : undefined);
  await w.slack.click(await preview(), 'Roll back');
  await w.shown(thread, outcome);
  expect(w.callsTo('deployments.patch')).toHaveLength(1);
});

test('a restart while it is on its way does not send it again', async () => {
  const { w, thread, preview } = await released();
  w.google.fault = (call) => (call.method === 'deployments.patch' ? { after: true, delayMs: 60_000 } : undefined);
  await w.slack.click(await preview(), 'Roll back');
  await expect.poll(() => w.callsTo('deployments.patch')).toHaveLength(1);
  await w.restart();
  await w.shown(thread, 'Rolled back by Editor');
  expect(w.callsTo('deployments.patch')).toHaveLength(1);
});

test.each([
  ['accept', 'serves the draft again'],
  ['refuse', 'Nothing was rolled back'],
] as const)('the way back to the draft comes with a warning, and Google may %s it', async (deployDraft, outcome) => {
  const { w, thread, preview } = await released({ deployDraft }, 'draft');
  const asked = await preview();
  expect(asked.text).toContain('every edit of the draft is live');
  await w.slack.click(asked, 'Roll back');
  await w.shown(thread, outcome);
});

test('where the changelog does not name the old version, the receipt has Roll back all the same', async () => {
  const w = await world({ google: { script: changing, logDeploymentBodies: false } });
  w.google.deploy('phone-line', w.google.saveVersion('Release 1'));
  await w.offering(w.ask('change'), 'Undo');
  const thread = w.ask('deploy');
  await w.slack.click(await w.offering(thread, 'Roll back'), 'Roll back');
  await w.shown(thread, 'back to “Release 1”');
});

test('a receipt has the diff between the versions, and not their ids', async () => {
  const w = await world({ google: { script: changing } });
  w.google.deploy('phone-line', w.google.saveVersion('Release 1'));
  await w.offering(w.ask('change'), 'Undo');
  const { text } = await w.offering(w.ask('deploy'), 'Roll back');
  expect([text.includes('+ Say hello warmly'), text.includes('versions/')]).toEqual([true, false]);
});
