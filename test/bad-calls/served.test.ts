import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { defineFeature, threadPanel } from '../../src/conversation/feature.js';
import { listingCalls } from '../../src/features/bad-calls/index.js';
import { FEATURES } from '../../src/features/index.js';
import { lastSegment } from '../../src/google/names.js';
import { defineSpec } from '../../src/runtime/spec.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { actions } from '../../src/ui/blocks.js';
import type { Buttons } from '../../src/ui/buttons.js';
import { pack } from '../../src/ui/pack.js';
import { arcYml } from '../arc-yml.js';
import { personal } from '../sign-in/personal.js';
import { ago, answer, linked, reads } from './listing.js';

const panel = z.object({ type: z.literal('version-calls'), id: z.string() });
const SPEC = defineSpec({ name: 'version-calls', uses: [], panel });

/** A thread whose reply has a button for the new version's calls, copied to the approvals channel as a release's is. */
async function withButton() {
  const served = { app: DEFAULT_APP, deployment: 'phone-line', version: '', from: ago(600) };
  FEATURES.push(
    defineFeature(SPEC, {
      hooks: {
        turnEnded(thread) {
          const id = thread.newPanelId();
          thread.copies.start(id, 'CAPPROVALS');
          thread.part(SPEC).show({ type: 'version-calls', id });
        },
      },
      panels: {
        'version-calls': threadPanel({
          render: (_: z.output<typeof panel>, button: Buttons<'calls'>) =>
            pack('Calls', [], actions(button('calls', 'Bad calls'))),
          buttons: { calls: (thread, _, { visitor }) => listingCalls(thread, visitor, served) },
        }),
      },
    }),
  );
  onTestFinished(() => void FEATURES.pop());
  const apps = {
    prod: { app: DEFAULT_APP, production: true, users: ['UMEMBER'], channels: ['CGENERAL'], approvals: 'CAPPROVALS' },
  };
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'], env: { ARC_CONFIG: arcYml({ apps }) } });
  const { google } = w;
  w.slack.addChannel('CAPPROVALS');
  const old = google.saveVersion('Old');
  google.change('agents/disputes', { instruction: 'New' });
  const version = google.saveVersion('New');
  served.version = lastSegment(version);
  for (const id of ['phone-line', 'web']) google.deploy(id, old);
  const record = (id: string, call: object) =>
    google.callers.record(google.app, { id, at: ago(30), signs: ['tool'], version, ...call });
  return { w, old, record, message: await w.offering(w.ask('hello'), 'Bad calls') };
}

test('a version’s list has only its calls on that deployment, also for an editor in the approvals channel', async () => {
  const { w, old, record } = await withButton();
  record('wanted', {});
  record('fine', { signs: [] });
  record('other-version', { version: old });
  record('other-deployment', { deployment: 'web' });
  record('earlier', { at: ago(700) });
  await answer(w);
  await expect.poll(() => w.slack.history('CAPPROVALS')).toHaveLength(1);
  await w.slack.click(w.slack.history('CAPPROVALS')[0], 'Bad calls');
  const list = await w.told('UEDITOR', 'This version answered 2 of the 4 calls. A sign of trouble in 1 of those.');
  expect(list.channel).toBe('CAPPROVALS');
  expect(linked(list)).toEqual(['wanted']);
  expect(list.buttons.map(({ label }) => label)).toEqual(['Refresh']);
  expect(JSON.stringify(list.blocks)).toContain('To ask Arc why, use `/arc calls` for prod in <#CGENERAL>.');
  expect((await answer(w, '/arc calls prod')).buttons.map(({ label }) => label)).toContain('Ask Arc why');
});

test('it has the bad calls that other samples read, outside its totals, and only for somebody who may list them', async () => {
  const { w, old, record, message } = await withButton();
  record('found-earlier', {});
  await answer(w);
  w.google.callers.traffic(w.google.app, { count: 4_000, from: ago(599), deployment: 'web', says: () => ['Hello'] });
  w.google.callers.logOf(w.google.app).keepLast(4_000);
  record('clean', { version: old, signs: [] });
  await w.slack.click(message, 'Bad calls');
  const list = await w.told('UEDITOR', 'This version answered 0 of the 200 read');
  expect(list.threadTs).toBe(message.threadTs);
  expect(linked(list)).toEqual(['found-earlier']);
  expect(list.text).toContain('also hold 1 call found earlier');
  expect(reads(w).filter((id) => id === 'found-earlier')).toHaveLength(1);

  w.google.signIn.accounts.of('member@example.com').denied.add('ces.conversations.list');
  await w.slack.click(message, 'Bad calls', 'UMEMBER');
  await w.told('UMEMBER', 'The calls could not be read');
  expect(w.slack.ephemerals('UMEMBER').flatMap(linked)).toEqual([]);
});
