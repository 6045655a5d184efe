import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadEnvFile, parseConfig, SETTING_NAMES } from '../src/config.js';

const APP = 'projects/example.com:p/locations/us/apps/Card-1';
const least = { SLACK_BOT_TOKEN: 'xoxb-1', SLACK_APP_TOKEN: 'xapp-1', ARC_APP: APP };

test('three settings are enough, and nobody is an editor by default', () => {
  expect(parseConfig(least)).toMatchObject({
    ARC_APP: APP,
    ARC_EDITORS: [],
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

test('a .env saved on Windows reads the same, and the environment wins over it', () => {
  const folder = mkdtempSync(join(tmpdir(), 'arc-slack-env-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const lines = [
    '\uFEFFSLACK_BOT_TOKEN = "xoxb-1"',
    '# a comment',
    'export SLACK_APP_TOKEN=xapp-1 # another',
    '',
    `  arc_app='${APP}'`,
    'PORT=1',
  ];
  writeFileSync(join(folder, '.env'), lines.join('\r\n'));
  const environment = { PORT: '3000' };
  loadEnvFile(join(folder, '.env'), environment);
  expect(parseConfig(environment)).toEqual(parseConfig(least));
});

test.each(['.env.example', 'docs/configuration.md'])('%s names every setting', (path) => {
  const text = readFileSync(path, 'utf8');
  expect(SETTING_NAMES.filter((name) => !new RegExp(`\\b${name}\\b`).test(text))).toEqual([]);
});
