import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { defineFeature, type Feature } from '../../src/conversation/feature.js';
import { FEATURES } from '../../src/features/index.js';
import { defineSpec } from '../../src/runtime/spec.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { sendOnce } from '../../src/studio/gate/gate.js';
import { say } from '../../src/ui/answers.js';
import { gate, world } from '../world.js';
import { pin } from './pin/index.js';

async function worldWith(feature: Feature) {
  FEATURES.push(feature);
  onTestFinished(() => void FEATURES.pop());
  const w = await world();
  w.google.deploy('kiosk', 'draft');
  const thread = w.ask('hello');
  await w.finished(thread);
  w.google.saveVersion('Spring');
  return { w, thread };
}

test('a confirmed write takes one folder, and gets the freeze, the restart, the ledger and the audit with it', async () => {
  const { w, thread } = await worldWith(pin);
  w.slack.say({ text: '@Arc pin', thread });
  const preview = await w.offering(thread, 'Pin');
  expect(preview.text).toContain('The kiosk will serve Spring');
  await w.slack.click(preview, 'Pin', 'UMEMBER');
  await w.told('UMEMBER', 'Only editors');

  await w.slack.command('/arc freeze');
  await expect.poll(() => w.audit('freeze')).toHaveLength(1);
  await w.slack.click(preview, 'Pin');
  await w.told('UEDITOR', 'Editor has frozen this app');
  await w.slack.command('/arc unfreeze');
  await expect.poll(() => w.audit('unfreeze')).toHaveLength(1);

  w.google.fault = ({ method }) => (method === 'deployments.patch' ? { after: true, delayMs: 5_000 } : undefined);
  await w.slack.click(preview, 'Pin');
  await expect.poll(() => w.google.app.get('deployments/kiosk')?.appVersion).not.toMatch(/-$/);
  await w.restart();
  await w.shown(thread, 'Pinned by Editor');
  expect(w.callsTo('deployments.patch')).toHaveLength(1);
  expect(w.audit('pin')).toMatchObject([{ user: 'UEDITOR', outcome: 'pinned' }]);
  await expect.poll(() => w.audit('changes').map(({ outcome }) => outcome)).toContain('pin');
  await w.slack.command('/arc changes');
  await w.told('UEDITOR', 'Pin by Editor');
});

test('the architecture page shows that very write', () => {
  const code = readFileSync('test/architecture/pin/index.ts', 'utf8');
  expect(readFileSync('docs/architecture.md', 'utf8')).toContain(code.slice(code.indexOf('const plan')));
});

/** Moves the kiosk straight from a handler, noting nothing of its own. */
function move(lane: any, { cause }: any, calls = 1) {
  const { studio } = lane.google('shared');
  return sendOnce(lane, {
    id: `move-${cause.at}`,
    app: DEFAULT_APP,
    cause,
    may: 'edit',
    effect: 'change',
    async call(permit) {
      for (let call = 0; call < calls; call++)
        await studio.moveDeployment(DEFAULT_APP, 'kiosk', { versionId: '-' }, permit, lane.signal);
    },
  }).then(({ state }) => say(state));
}

const hasty = defineFeature(defineSpec({ name: 'hasty', uses: [] }), {
  commands: [{ word: 'hasty', about: '', may: 'edit', run: (desk, { visitor }) => move(desk, visitor) }],
  words: [1, 2].map((calls) => ({
    word: `hasty${calls}`,
    action: (thread, visitor) => ({ may: 'edit', run: () => move(thread, visitor, calls) }),
  })),
});

test('a write from a lane that stores nothing fails, and is not sent', async () => {
  const { w } = await worldWith(hasty);
  await w.slack.command('/arc hasty');
  await w.told('UEDITOR', 'ran into an error');
  expect(JSON.stringify(w.logs)).toContain('needs a stored record');
  expect(w.callsTo('deployments.patch')).toEqual([]);
});

test('the gate’s own note keeps a write from going again after a restart', async () => {
  const { w, thread } = await worldWith(hasty);
  const held = gate();
  w.google.fault = ({ method }) => (method === 'deployments.patch' ? held.opened.then(() => undefined) : undefined);
  w.slack.say({ text: '@Arc hasty1', thread });
  await expect.poll(() => w.callsTo('deployments.patch')).toHaveLength(1);
  await w.restart();
  held.open();
  await w.told('UEDITOR', 'doubtful');
  expect(w.callsTo('deployments.patch')).toHaveLength(1);
});

test('a permit is good for one call', async () => {
  const { w, thread } = await worldWith(hasty);
  w.slack.say({ text: '@Arc hasty2', thread });
  await w.told('UEDITOR', 'doubtful');
  expect(w.callsTo('deployments.patch')).toHaveLength(1);
});
