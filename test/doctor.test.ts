import { expect, test } from 'vitest';
import { runDoctor } from '../src/doctor/doctor.js';
import { world, type World } from './world.js';

async function doctor(w: World, env = {}, live?: string) {
  const lines: string[] = [];
  const healthy = await runDoctor({ ...w.env, ...env }, live, (line) => lines.push(line));
  return { healthy, report: lines.join('\n') };
}

test('a sound set-up passes, and the check changes nothing', async () => {
  const w = await world({ stopped: true });
  expect(await doctor(w)).toEqual({
    healthy: true,
    report: expect.stringMatching(/No other socket.*App Card Support.*gs:\/\/.*SQLite.*Nothing to fix/s),
  });
  expect([w.google.app.versions.size, w.google.app.sessions.size, w.slack.history().length]).toEqual([0, 0, 0]);
});

test('beside a running bot it notes the socket and the store', async () => {
  const w = await world();
  expect(await doctor(w)).toEqual({
    healthy: true,
    report: expect.stringMatching(/Other socket connections: 1.*is in use/s),
  });
});

test('each failure comes with its fix', async () => {
  const w = await world({ stopped: true, slack: { scopes: ['chat:write', 'users:read'] } });
  for (const permission of ['ces.changelogs.list', 'ces.appVersions.restore', 'storage.objects.create'])
    w.google.denied.add(permission);
  const { healthy, report } = await doctor(w, {
    SLACK_APP_TOKEN: 'xapp-wrong',
    ARC_EDITORS: 'U0GONE',
    ARC_APPS: 'projects/demo-project/locations/us/apps/gone',
  });
  expect(healthy).toBe(false);
  for (const finding of [
    /✗ Scopes not granted: .*files:read.*\n.*arc-slack manifest/,
    /✗ U0GONE.*\n.*ARC_EDITORS/,
    /✗ SLACK_APP_TOKEN.*\n.*connections:write/,
    /✗ Receipts: ces.changelogs.list.*\n.*roles\/ces.appEditor/,
    /✗ Undo: ces.appVersions.restore/,
    /✗ Attachments.*\n.*roles\/storage.objectCreator/,
    /✗ App .*gone.*\n.*ARC_APP/,
  ]) {
    expect(report).toMatch(finding);
  }
  expect((await doctor(w, { SLACK_BOT_TOKEN: 'xoxb-wrong', GOOGLE_ACCESS_TOKEN: 'wrong' })).report).toMatch(
    /refused SLACK_BOT_TOKEN.*UNAUTHENTICATED/s,
  );
  expect((await doctor(w, { ARC_APP: '' })).report).toMatch(/✗ Settings.*ARC_APP is missing/s);
});

test.each([
  [true, 'works'],
  [false, 'not'],
])('--live runs one turn and reports the optional features (present: %s)', async (has, verdict) => {
  const w = await world({
    stopped: true,
    slack: { agentFeatures: has, streaming: has },
    google: { cancelImplemented: has, attachAvailable: has },
  });
  w.google.script = async (turn) => {
    await turn.sleep(100);
    turn.text('It helps with cards.');
    if (has) turn.suggest('More');
  };
  const { healthy, report } = await doctor(w, {}, 'https://x.slack.com/archives/CGENERAL');
  for (const feature of ['Attach', 'Suggestions', 'Cancel', 'Native streaming', 'Agent status'])
    expect(report).toContain(`${feature}: ${verdict}`);
  expect([healthy, w.google.turns.length]).toEqual([true, 1]);
  expect(w.text(w.slack.history()[0])).toContain('It helps with cards.');
});
