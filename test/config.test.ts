import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findAppFile, loadEnvFile, parseConfig, SETTING_NAMES } from '../src/app/config.js';
import { arcYml } from './arc-yml.js';

const APP = 'projects/example.com:p/locations/us/apps/Card-1';
const least = { SLACK_BOT_TOKEN: 'xoxb-1', SLACK_APP_TOKEN: 'xapp-1', ARC_APP: APP, ARC_EDITORS: 'U0ALL' };

test('four settings are enough', () => {
  expect(parseConfig(least)).toMatchObject({
    ARC_APP: APP,
    ARC_EDITORS: ['U0ALL'],
    ARC_TRANSPORT: 'stream',
    PORT: 3000,
    ARC_RESTORE_POINTS: true,
  });
});

test('all problems are reported at once, each with its fix, and no secret is echoed', () => {
  const parse = () =>
    parseConfig({
      SLACK_BOT_TOKEN: 'xoxp-hunter2',
      PORT: 'web',
      ARC_EDITORS: '@somebody',
      ARC_CHANNELS: 'general',
      ARC_API_URL: 'http://ces.example',
      REDIS_URL: 'hunter2@host',
    });
  for (const part of [
    /SLACK_BOT_TOKEN must.*xoxb-.*OAuth/,
    /SLACK_APP_TOKEN is missing.*SLACK_SIGNING_SECRET/,
    /ARC_APP is missing.*projects\//,
    /PORT must be/,
    /"@somebody".*member ids/,
    /"general".*channel ids/,
    /loopback only/,
    /REDIS_URL must/,
  ]) {
    expect(parse).toThrow(part);
  }
  expect(parse).not.toThrow(/hunter2/);
});

test.each([
  ['ARC_APP', ` "https://ces.cloud.google.com/${APP}/agents/root?tab=1#x" `, APP],
  ['ARC_APP', `https://ces.cloud.google.com/${APP.replace(':', '%3A')}/`, APP],
  ['ARC_APPS', `${APP}, '${APP}2',`, [APP, `${APP}2`]],
  [
    'ARC_EDITORS',
    'u01abc; <@U02DEF|x> <!subteam^S03>,https://x.slack.com/team/W04',
    ['U01ABC', 'U02DEF', 'S03', 'W04'],
  ],
  ['ARC_CHANNELS', 'https://x.slack.com/archives/C01AB, dm', ['C01AB', 'DM']],
  ['ARC_TRANSPORT', 'Stream\r', 'stream'],
  ['ARC_RESTORE_POINTS', 'OFF', false],
  ['ARC_BUCKET', 'gs://my-bucket/', 'my-bucket'],
  ['SLACK_BOT_TOKEN', '“xoxb-1”', 'xoxb-1'],
  ['SLACK_API_URL', 'http://localhost:1/api/', 'http://localhost:1/api'],
  ['PORT', '', 3000],
])('%s=%j', (name, typed, value) => {
  expect(parseConfig({ ...least, [name]: typed })).toHaveProperty(name, value);
});

test('a .env saved on Windows reads the same, and the environment wins over it unless it is blank', () => {
  const folder = mkdtempSync(join(tmpdir(), 'arc-slack-env-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const lines = [
    '\uFEFFSLACK_BOT_TOKEN = "xoxb-1"',
    '# a comment',
    'export SLACK_APP_TOKEN=xapp-1 # another',
    '',
    `  arc_app='${APP}'`,
    'ARC_EDITORS=U0ALL',
    'PORT=1',
  ];
  writeFileSync(join(folder, '.env'), lines.join('\r\n'));
  const environment = { PORT: '3000', ARC_EDITORS: ' ' };
  loadEnvFile(join(folder, '.env'), environment);
  expect(parseConfig(environment)).toEqual(parseConfig(least));
});

test.each(['.env.example', 'docs/configuration.md'])('%s names every setting', (path) => {
  const text = readFileSync(path, 'utf8');
  expect(SETTING_NAMES.filter((name) => !new RegExp(`\\b${name}\\b`).test(text))).toEqual([]);
});

describe('arc.yml', () => {
  const DEV = 'projects/one/locations/us/apps/cards';
  const PROD = 'projects/two/locations/us/apps/cards';
  const FILE = `apps:
  dev: # the default
    app: ${DEV}
  prod:
    app: https://ces.cloud.google.com/${PROD}/agents/root
    production: true
    editors: [U0123ABCD, S0456EFGH]
    users: [U0789IJKL]
    channels: [C0123ABCD, dm]
    approvals: C0456EFGH
accounts:
  U0123ABCD: Someone@example.com
`;
  const read = (content: string | Buffer, more = {}) =>
    parseConfig({ ...least, ARC_APP: '', ARC_CONFIG: arcYml(content), ...more });

  test('gives each app its rules, and the first is the default', () => {
    const { ARC_APP, apps, accounts } = read(FILE);
    expect(ARC_APP).toBe(DEV);
    expect(accounts).toEqual({ U0123ABCD: 'someone@example.com' });
    expect(apps).toEqual([
      { name: DEV, shortName: 'dev', production: false, editors: ['U0ALL'] },
      {
        name: PROD,
        shortName: 'prod',
        production: true,
        editors: ['U0123ABCD', 'S0456EFGH'],
        users: ['U0789IJKL'],
        channels: ['C0123ABCD', 'DM'],
        approvals: 'C0456EFGH',
      },
    ]);
  });

  test.each([PROD, 'Prod'])('ARC_APP=%s picks the default, which keeps its rules; ARC_APPS adds apps', (ARC_APP) => {
    expect(read(FILE, { ARC_APP, ARC_APPS: `${APP} ${DEV}` }).apps).toMatchObject([
      { name: PROD, production: true },
      { name: DEV, shortName: 'dev' },
      { name: APP, editors: ['U0ALL'] },
    ]);
  });

  test.each([
    ['saved on Windows', `\uFEFF${FILE.replaceAll('\n', '\r\n')}`],
    ['copied from a web page', FILE.replaceAll(' ', '\u00a0')],
    ['wide spaces before a comment and after a colon', FILE.replace(' #', '\u3000#').replace(': true', ':\u3000true')],
    ['a wide space on a line that says nothing', FILE.replace('accounts', '\u3000# 本番\n\u3000\naccounts')],
    ['typed in full width', FILE.replace('editors: [U0123ABCD, ', 'ｅｄｉｔｏｒｓ：［Ｕ０１２３ＡＢＣＤ、')],
    ['curled quotes and unseen marks', FILE.replace('U0789IJKL', '„U0789\u200bIJKL“\u200e')],
    ['a list without brackets', FILE.replace('[U0123ABCD, S0456EFGH]', 'U0123ABCD, S0456EFGH')],
    ['a list with dashes', FILE.replace('[C0123ABCD, dm]', '\n      - C0123ABCD\n      - DM')],
    ['a pasted link', FILE.replace('C0456EFGH', 'https://x.slack.com/archives/C0456EFGH')],
    ['a pasted mention', FILE.replace('[U0789IJKL]', '<@U0789IJKL>')],
    ['Yes for true', FILE.replace('true', 'Yes')],
    ['a merged mapping', FILE.replace('production: true', '<<: { production: true }')],
  ])('%s reads the same', (_, content) => {
    expect(read(content).apps).toEqual(read(FILE).apps);
  });

  test('all mistakes come together, with those of the environment, each with its line and fix', () => {
    const wrong = FILE.replace(DEV, 'cards')
      .replace('production', 'prodution')
      .replace('S0456EFGH', 'leads')
      .replace('users', 'owner')
      .replace('C0456EFGH', '#approvals')
      .replace('Someone@example.com', 'someone');
    for (const part of [
      /PORT must be/,
      /line 3: app holds "cards".*projects\//,
      /line 6: prodution is not a key of an app. Did you mean production\?/,
      /line 7: editors holds "leads".*member ids/,
      /line 8: owner is not a key.*editors, users/,
      /line 10: approvals holds "#approvals".*channel's id/,
      /line 12: U0123ABCD must be a Google address/,
    ])
      expect(() => read(wrong, { PORT: 'web' })).toThrow(part);
  });

  test.each([
    [FILE.replace('    production', '\tproduction'), /line 6: .*Use spaces/],
    [FILE.replace('    production', '  \u3000production'), /line 6: .*ideographic space \(U\+3000\)/],
    [FILE.replace('[U0789IJKL]', '[*]'), /line 8: .*Write "\*"/],
    [FILE.replace('[U0789IJKL]', '[@U0789IJKL]'), /line 8: .*bare id/],
    [FILE.replace('[U0789IJKL]', '*leads'), /line 8: \*leads refers to nothing/],
    [FILE.replace('[U0789IJKL]', ''), /line 8: users has no value/],
    [FILE.replace('users: [U0789IJKL]', 'listeners: [ann]'), /line 8: listeners holds "ann".*member ids/],
    [FILE.replace('users', 'listener'), /line 8: listener is not a key.*Did you mean listeners/],
    [FILE.replace('users', 'editors'), /line 8: this key is given twice/],
    [FILE.replace('    approvals', 'approvals'), /line 10: approvals is not a key of the file.*indent it/],
    [FILE.replace('    approvals', '  approvals'), /line 10: approvals must have its settings below it/],
    [FILE.replace('C0456EFGH', '[C01, C02]'), /line 10: approvals must be one channel/],
    [FILE.replace('[C0123ABCD, dm]', '[]'), /line 9: channels is empty/],
    [FILE.replace('true', 'maybe'), /line 6: production must be true or false/],
    [FILE.replace(PROD, DEV), /line 4: prod is the same app as dev/],
    [FILE.replace('prod:', 'DEV:'), /line 4: DEV differs from dev only in case/],
    [FILE.replace('prod:', '2024:'), /line 4: 2024 cannot be a short name/],
    [FILE.replace('apps', 'Apps'), /line 1: Apps is not a key.*Did you mean apps/],
    [FILE.replace(`app: ${DEV}`, 'production: no'), /line 2: app is missing/],
    [Buffer.from(`\uFEFF${FILE}`, 'utf16le'), /Save it as UTF-8/],
    ['accounts:\n  U0123ABCD: someone@example.com', /ARC_APP is missing/],
  ])('mistake %#', (content, message) => {
    expect(() => read(content)).toThrow(message);
  });

  test.each(['', ' \n\n', '\uFEFF', '# nothing yet', '---', '{}', 'apps:', 'apps: {}', 'apps:\n  # dev:\naccounts:'])(
    'an empty file (%j) stops the start, though ARC_APP is set',
    (content) => {
      expect(() => read(content, { ARC_APP: PROD })).toThrow(/^Fix .*arc.yml:\n {2}- It names no app.*delete it.*$/);
    },
  );

  test('no setting gets round the rules of a production app', () => {
    expect(() => read(FILE, { ARC_TRANSPORT: 'poll' })).toThrow(/poll.*production app prod/);
    expect(() => read(FILE, { ARC_APPS: PROD.replace('two', '1234') })).toThrow(/looks like.*without its rules/);
    expect(() => parseConfig({ ...least, ARC_CONFIG: 'no-such.yml' })).toThrow(/no-such.yml.*cannot be read/s);
  });

  test('is found in the working folder, unless ARC_CONFIG names another', () => {
    const path = arcYml(FILE);
    const [unset, set] = [{ ARC_CONFIG: '' }, { ARC_CONFIG: 'other.yml' }];
    for (const environment of [unset, set]) findAppFile(dirname(path), environment);
    expect([unset.ARC_CONFIG, set.ARC_CONFIG]).toEqual([path, 'other.yml']);
  });
});
