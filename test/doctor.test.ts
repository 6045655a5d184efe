import { expect, test } from 'vitest';
import { ownLabels } from '../src/google/own-versions.js';
import { DEFAULT_APP } from '../src/sandbox/google/index.js';
import { arcYml } from './arc-yml.js';
import { runIn } from './doctor-world.js';
import { world, type World } from './world.js';

const doctor = (w: World, env = {}, live?: string) => runIn(w, env, { live, verbose: true });

test('a sound set-up passes, and the check changes nothing', async () => {
  const w = await world({ stopped: true });
  expect(await doctor(w)).toEqual({
    healthy: true,
    report: expect.stringMatching(
      /SQLite.*older manifest lacks channel_left.*No other socket.*App Card Support.*gs:\/\/.*Nothing to fix/s,
    ),
  });
  expect([w.google.app.versions.size, w.google.app.sessions.size, w.slack.history().length]).toEqual([0, 0, 0]);
});

test('beside a running bot it expects the socket and the store to be taken', async () => {
  const w = await world();
  expect(await doctor(w)).toEqual({
    healthy: true,
    report: expect.stringMatching(/✓ The store .* is in use.*✓ Other socket connections: 1/s),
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
    /✗ Receipts: ces.changelogs.list.*\n.*arcSlack/,
    /✗ Undo: ces.appVersions.restore.*\n.*arcSlack/,
    /✗ Attachments.*\n.*arcSlackFiles/,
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
  [{}, '', true, /✓ Who may ask on dev: only its editors/],
  [{}, '*', true, /✓ Who may ask on dev: every full member/],
  [{}, 'UMEMBER', true, /✓ Who may ask on dev: its editors and ARC_USERS/],
  [{ production: true }, '*', true, /✓ Who may ask on dev: only its editors/],
  [{ users: ['SSTAFF'] }, '', true, /✓ Who may ask on dev: its editors and its users\n(?!! dev)/],
  [{ users: ['SSTAFF'] }, 'UMEMBER', true, /! dev lists users .* leaves them out: UOTHER\n.*Add them to ARC_USERS/],
  [{ production: true, listeners: ['SSTAFF'] }, '', true, /✓ Who may read the calls of dev: .* and 2 listeners/],
  [{ production: true, listeners: ['SEMPTY'] }, '', true, /! The listeners of dev hold no active person/],
  [{ production: true, listeners: ['*'] }, '', true, /! Every full member may read what callers said to dev/],
  [{ production: true, listeners: ['UGONE'] }, '', false, /✗ UGONE cannot be looked up/],
  [{ listeners: ['UMEMBER'] }, '', false, /✗ Settings.*dev has listeners in arc.yml, but is not a production app/s],
  [{ editors: [] }, '', false, /✗ Settings.*Nobody may ask on dev: it has no editors and no users. Give it/s],
  [{ editors: ['SEMPTY'] }, '', false, /✗ Nobody may ask on dev.*\n.*editors in arc.yml/],
  [{ editors: [], users: ['SSTAFF'] }, 'UEDITOR', false, /✗ Nobody may ask on dev.*\n.*editors in arc.yml/],
])('it says who may ask with %j and ARC_USERS=%s', async (rules, ARC_USERS, healthy, finding) => {
  const w = await world({ stopped: true });
  w.slack.setUserGroup('SSTAFF', ['UMEMBER', 'UOTHER']);
  w.slack.setUserGroup('SEMPTY', []);
  const ARC_CONFIG = arcYml({ apps: { dev: { app: w.env.ARC_APP, ...rules } } });
  expect(await doctor(w, { ARC_CONFIG, ARC_USERS })).toEqual({ healthy, report: expect.stringMatching(finding) });
});

test('a list that Google rejects as invalid fails, and a rejected probe is not a tick', async () => {
  const w = await world({ stopped: true });
  w.google.fault = (call) =>
    ['evaluationRuns.list', 'operations.get'].includes(call.method) ? { error: 'INVALID_ARGUMENT' } : undefined;
  expect(await doctor(w)).toEqual({
    healthy: false,
    report: expect.stringMatching(/· Following operations.*✗ Comparing evaluation runs.*INVALID_ARGUMENT.*1 to fix/s),
  });
});

test.each([
  [undefined, true, /✓ Slack accepts the bot's Block Kit for replies and receipts, .*forms, App Home, charts/],
  ['invalid_blocks', false, /✗ Slack refuses the bot's Block Kit for replies/],
  ['unknown_method', true, /· Block Kit is not checked/],
])('it has Slack validate the Block Kit (error: %s)', async (error, healthy, finding) => {
  const w = await world({ stopped: true });
  w.slack.onCall(({ method }) => (error && method === 'blocks.validate' ? { error } : undefined));
  expect(await doctor(w)).toEqual({ healthy, report: expect.stringMatching(finding) });
});

test('an install with only the earlier role passes, and hears what Roll back needs', async () => {
  const w = await world({ stopped: true });
  w.google.denied.add('ces.deployments.update');
  expect(await doctor(w)).toEqual({
    healthy: true,
    report: expect.stringMatching(/! Release and Roll back: ces.deployments.update.*\n.*arcSlack/),
  });
});

test.each([
  [true, '✓ The changelog comes newest first'],
  [false, '✗ The changelog does not come newest first'],
])("it checks the changelog's order (honoured: %s)", async (changelogOrder, line) => {
  const w = await world({ stopped: true, google: { changelogOrder } });
  for (const description of ['a', 'b']) w.google.change('app', { description });
  expect((await doctor(w)).report).toContain(line);
});

test.each([
  [10, 140, /✓ Versions: 150 of 200, 140 of them/],
  [10, 185, /! Versions: 195 .*\n.*deletes its oldest.*no Undo/],
  [160, 0, /! Versions: 160 .*\n.*only its newest/],
  [190, 0, /✗ Versions: 190 .*\n.*no Undo/],
])('it checks the room beside %i releases and %i restore points', async (releases, points, finding) => {
  const w = await world({ stopped: true });
  for (let n = 0; n < releases; n++) w.google.saveVersion(`Release ${n}`);
  for (let n = 0; n < points; n++)
    w.google.app.saveVersion('a@example.com', ownLabels('request', 'Ann', 'https://x/1'));
  expect((await doctor(w)).report).toMatch(finding);
  expect(w.google.app.versions.size).toBe(releases + points);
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

test('a role without the permissions for calls and results is told what it lacks, and passes', async () => {
  const w = await world({ stopped: true });
  for (const name of ['conversations.get', 'evaluationResults.list', 'evaluations.list'])
    w.google.denied.add(`ces.${name}`);
  const { healthy, report } = await doctor(w);
  expect(healthy).toBe(true);
  expect(report.match(/which holds ces\.\S+/g)).toHaveLength(3);
  expect(w.callsTo('runSession')).toEqual([]);
});

test('it tries each permission that a release needs, and neither saves nor runs anything', async () => {
  const w = await world({ stopped: true });
  const names = [
    'appVersions.create',
    'appVersions.get',
    'appVersions.delete',
    'agents.list',
    'tools.list',
    'toolsets.list',
    'guardrails.list',
    'examples.list',
    'apps.runEvaluation',
    'deployments.get',
    'deployments.update',
  ];
  const env = { ARC_RESTORE_POINTS: 'off' };
  const held = await doctor(w, env);
  expect(w.google.app.history).toEqual([]);
  for (const name of names) w.google.denied.add(`ces.${name}`);
  const denied = await doctor(w, env);
  expect(denied.healthy).toBe(true);
  for (const name of names) {
    expect(held.report).toMatch(new RegExp(`✓ .*: ces.${name}\n`));
    expect(denied.report).toContain(`the role arcSlack from docs/setup.md, which holds ces.${name}.`);
  }
  expect((await doctor(w)).report).toContain('✗ Restore points: ces.appVersions.create');
});

const prod = (rules = {}) => ({
  ARC_CONFIG: arcYml({ apps: { prod: { app: DEFAULT_APP, production: true, ...rules } } }),
});
const EXPOSED =
  /✗ Phone line \(phone-line\) serves the draft of prod.*\n.*\/arc release.*list phone-line under .*previews/;

test.each([
  [100, {}, false, EXPOSED],
  [10, {}, false, EXPOSED],
  [100, { previews: ['web'] }, false, EXPOSED],
  [0, {}, true, /✓ No deployment of prod serves the draft\n/],
  [100, { previews: ['phone-line'] }, true, /✓ No deployment of prod serves the draft, outside its previews\n[^!]/],
  [100, { production: false }, true, /^(?!.*serves the draft)/s],
  [0, { previews: ['phone'] }, true, /! prod lists phone under previews, but .*\n.*are phone-line, web\./],
])('with the draft at %i percent and the rules %j', async (draft, rules, healthy, finding) => {
  const w = await world({ stopped: true });
  const version = w.google.saveVersion('Release 1');
  w.google.deploy('phone-line', draft === 100 ? 'draft' : { [version]: 100 - draft, draft });
  w.google.deploy('web', version);
  expect(await doctor(w, prod(rules))).toEqual({ healthy, report: expect.stringMatching(finding) });
});

test('a production app whose deployments cannot be read fails', async () => {
  const w = await world({ stopped: true });
  w.google.denied.add('ces.deployments.list');
  expect(await doctor(w, prod())).toEqual({
    healthy: false,
    report: expect.stringMatching(/✗ The deployments of prod cannot be read.*\n.*refuses requests.*arcSlack/),
  });
});
