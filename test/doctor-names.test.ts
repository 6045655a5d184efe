import { expect, test } from 'vitest';
import { loadEnvFile, parseConfig, type Environment } from '../src/app/config.js';
import { DEFAULT_APP } from '../src/sandbox/google/index.js';
import { buildManifest } from '../src/slack/manifest.js';
import { arcYml } from './arc-yml.js';
import { runIn } from './doctor-world.js';
import { world } from './world.js';

const SCOPES = buildManifest().oauth_config.scopes.bot;

async function workspace(scopes = SCOPES) {
  const w = await world({ stopped: true, slack: { scopes } });
  const channel = (id: string, name: string, options = {}) => Object.assign(w.slack.addChannel(id, options), { name });
  channel('C01', 'support');
  channel('C02', 'サポート');
  channel('C03', 'поддержка');
  channel('C04', 'dev2');
  channel('C05', 'customers');
  channel('G01', 'inner', { kind: 'group' });
  channel('G02', 'closed', { kind: 'group' }).members.delete('UARC');
  w.slack.setUserGroup('S01', ['UEDITOR'], 'leads');
  w.slack.addPerson({ id: 'U01', name: "Sam O'Neil", email: 'sam@example.com' });
  return { ...w, channel };
}

function envFile(text: string) {
  const environment: Environment = {};
  loadEnvFile(arcYml(text), environment);
  return environment;
}

const yml = (rules: string) => ({ ARC_CONFIG: arcYml(`apps:\n  dev:\n    app: ${DEFAULT_APP}\n    ${rules}\n`) });

test.each([
  ['ARC_CHANNELS=#support', ['#support is C01']],
  ['ARC_CHANNELS=CGENERAL, #support #inner # the two\r\n', ['#support is C01', '#inner is G01']],
  ['ARC_CHANNELS="#Support"', ['#Support is C01']],
  ['ARC_CHANNELS=support Customers dev2', ['support is C01', 'Customers is C05', 'dev2 is C04']],
  ['ARC_CHANNELS=＃ｻﾎﾟｰﾄ、ПОДДЕРЖКА', ['#サポート is C02', 'ПОДДЕРЖКА is C03']],
  ['ARC_EDITORS=@Leads, sam o’neil UEDITOR', ['@Leads is S01', 'sam o neil is U01']],
])('start refuses %j, and doctor prints the ids', async (line, ids) => {
  const w = await workspace();
  const env = envFile(line);
  expect(() => parseConfig({ ...w.env, ...env })).toThrow('`arc-slack doctor` finds the id');
  const { healthy, report } = await runIn(w, env);
  expect(healthy).toBe(false);
  for (const id of ids) expect(report).toContain(`✓ ${id}`);
  expect(report).not.toMatch(/arc-slack doctor|^!/m);
});

test.each([
  ['approvals: #support', ['#support is C01']],
  ['approvals: "#support"', ['#support is C01']],
  ['home: support # ours', ['support is C01']],
  ['channels: [CGENERAL, #support, #inner] # ours', ['#support is C01', '#inner is G01']],
  ['channels: CGENERAL, #support', ['#support is C01']],
  ['channels:\n      - #support\n      - #inner', ['#support is C01', '#inner is G01']],
  ['editors: [UEDITOR, @leads]\n    home: ＃サポート', ['@leads is S01', '#サポート is C02']],
  ["editors:\n    - @leads\n    - @Sam O'Neil", ['@leads is S01', '@Sam O Neil is U01']],
])('start refuses %j in arc.yml, and doctor prints the ids', async (rules, ids) => {
  const w = await workspace();
  expect(() => parseConfig({ ...w.env, ...yml(rules) })).toThrow(/line \d: .*`arc-slack doctor` finds the id/);
  const { report } = await runIn(w, yml(rules));
  for (const id of ids) expect(report).toContain(`✓ ${id}`);
});

test.each([
  'channels: C01 #support',
  'channels: [C01] #support, #other',
  'channels: #ours\n      - C01 #support',
  'channels: #ours\n    - C01, #support',
  'channels: [ #ours\n      C01, #support\n      ]',
])('a comment stays a comment in %j', (rules) => {
  const env = { SLACK_BOT_TOKEN: 'xoxb-1', SLACK_APP_TOKEN: 'xapp-1', ...yml(rules) };
  const config = parseConfig({ ...env, ...envFile('ARC_EDITORS=U01 #sam\nARC_USERS= # nobody') });
  expect(config.apps[0]).toMatchObject({ channels: ['C01'], editors: ['U01'] });
});

test('a name in capitals, which passes for an id, fails with the real one', async () => {
  const w = await workspace();
  const { healthy, report } = await runIn(w, { ARC_CHANNELS: 'CUSTOMERS,CGENERAL' });
  expect([healthy, report.match(/✗.*\n.*/g)]).toEqual([
    false,
    ['✗ CUSTOMERS is a name, and not an id\n    Write C05 (#customers) in its place.'],
  ]);
});

test('it chooses none of several, whatever their case, and leaves out who has left', async () => {
  const w = await workspace();
  w.slack.addPerson({ id: 'U02', name: 'LEADS', guest: true });
  w.slack.addPerson({ id: 'U03', name: 'leads', deactivated: true });
  expect((await runIn(w, { ARC_EDITORS: '@leads' })).report).toMatch(
    /! @leads fits 2.*\n {4}S01 \(the user group @leads\)\n {4}U02 \(.*a guest\)\n\n/,
  );
});

test('it says what to do about a name that the bot cannot see', async () => {
  const { report } = await runIn(await workspace(), { ARC_CHANNELS: '#closed', ARC_EDITORS: '@nobody' });
  expect(report).toMatch(/! The bot sees no channel named #closed\n.*\/invite @Arc/);
  expect(report).toMatch(/! The bot sees no person or group named @nobody\n.*spelling/);
});

test('it reads every page, and waits when Slack says so', async () => {
  const w = await workspace();
  for (let n = 0; n < 1_100; n++) {
    w.channel(`C9${n}`, `room-${n}`);
    w.slack.addPerson({ id: `U9${n}`, name: `person-${n}` });
  }
  w.slack.failNext('users.list', { error: 'ratelimited' });
  const { report } = await runIn(w, { ARC_CHANNELS: '#room-1099', ARC_EDITORS: '@person-1099' });
  expect(report).toMatch(/@person-1099 is U91099.*#room-1099 is C91099/s);
});

test.each([
  [[...SCOPES, 'users:read.email'], /✓ Sam@Example.com is U01/],
  [SCOPES, /! The bot sees no .* Sam@Example.com\n.*users:read.email/],
])('an email address needs its scope (%#)', async (scopes, finding) => {
  expect((await runIn(await workspace(scopes), { ARC_EDITORS: 'Sam@Example.com' })).report).toMatch(finding);
});

test('a missing scope hides only its own kind', async () => {
  const w = await workspace(SCOPES.filter((scope) => scope !== 'groups:read'));
  expect((await runIn(w, { ARC_CHANNELS: '#support,#inner' })).report).toMatch(
    /✓ #support is C01\n! #inner cannot be looked up: .*missing_scope\n.*arc-slack manifest/,
  );
});

test('the bot token is all that it needs', async () => {
  const w = await workspace();
  const env = { ARC_CHANNELS: '#support', ARC_APP: '', SLACK_APP_TOKEN: '' };
  expect((await runIn(w, env)).report).toContain('#support is C01');
  expect((await runIn(w, { ...env, SLACK_BOT_TOKEN: '' })).report).toMatch(/looked up yet\n.*SLACK_BOT_TOKEN/);
});
