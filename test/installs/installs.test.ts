import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, test, vi, type TestContext } from 'vitest';
import { GoogleSandbox, DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { createDemoScript } from '../../src/sandbox/google/scenes.js';
import { sandboxSettings } from '../../src/sandbox/settings.js';
import { SlackSandbox } from '../../src/sandbox/slack/index.js';
import { sh, snapshot, userEnv } from './checkout.js';
import { replayDockerfile } from './image.js';
import { expectDemo, launch } from './running.js';

vi.setConfig({ testTimeout: 1_200_000, hookTimeout: 600_000 });

const { version, dependencies, files } = JSON.parse(readFileSync('package.json', 'utf8'));
const work = mkdtempSync(join(tmpdir(), 'arc-slack-installs-'));
const repository = join(work, 'repository');

/** The environment of a user who has this npm. */
const withNpm = (major: number) => ({ PATH: `${work}/npm${major}/node_modules/.bin:${userEnv.PATH}` });

beforeAll(async () => {
  await snapshot(repository);
  await Promise.all([10, 11].map((major) => sh(`npm install --prefix npm${major} npm@${major}`, work)));
});
afterAll(() => rmSync(work, { recursive: true }));

async function clone(name: string) {
  await sh(`git clone -q repository ${name}`, work);
  return join(work, name);
}

async function expectGlobalInstall(context: TestContext, what: string, name: string, major: number) {
  const { expect } = context;
  const prefix = join(work, name);
  await sh(`npm install -g --prefix "$TO" ${what}`, work, { ...withNpm(major), TO: prefix });
  const [command, folder] = [join(prefix, 'bin/arc-slack'), join(prefix, 'lib/node_modules/arc-slack')];

  expect(await sh('bin/arc-slack --version', prefix)).toBe(version);
  expect(await sh('bin/arc-slack manifest', prefix)).toContain('bot_events');
  expect(files.filter((path: string) => !existsSync(join(folder, path)))).toEqual([]);
  expect(readFileSync(join(folder, 'dist/sandbox/THIRD-PARTY-NOTICES.txt'), 'utf8')).toMatch(/^react \d[^]+^ws \d/m);
  expect(existsSync(join(folder, 'node_modules/ws'))).toBe(false);
  // Neither the lock file nor `overrides` applies here.
  const fromBolt = createRequire(createRequire(join(folder, 'package.json')).resolve('@slack/bolt'));
  expect(fromBolt('@slack/socket-mode/package.json').version).toBe(dependencies['@slack/socket-mode']);
  await expectDemo(context, [command, 'demo'], work);
}

test.concurrent('a clone runs the demo', async (context) => {
  const { expect } = context;
  const folder = await clone('clone');
  await sh('npm ci', folder);
  expect(await sh('node dist/cli.js --version', folder)).toBe(version);
  expect(await sh('git status --porcelain', folder)).toBe('');
  await expectDemo(context, ['npm', 'run', 'demo'], folder);
});

test.concurrent('a git URL runs the demo, with npm 10, and with npm 11 over that install', async (context) => {
  for (const major of [10, 11]) await expectGlobalInstall(context, `git+file://${repository}`, 'from git', major);
});

test.concurrent('a tarball that is packed in a fresh clone runs the demo', async (context) => {
  const folder = await clone('packed');
  await sh('npm pack', folder);
  await expectGlobalInstall(context, `--ignore-scripts ./packed/arc-slack-*.tgz`, 'from a tarball', 11);
});

test.concurrent("the image's files run the bot, and say where the demo is", async (context) => {
  const { expect, onTestFinished } = context;
  const { app, entrypoint } = await replayDockerfile(repository, join(work, 'docker'));
  const command = entrypoint.join(' ');
  expect(await sh(`${command} --version`, app)).toBe(version);
  expect(readdirSync(join(app, 'dist'))).not.toContain('sandbox');
  expect(readdirSync(join(app, 'node_modules'))).not.toContain('ws');
  await expect(sh(`${command} demo`, app)).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^The Docker image holds no demo\..*\n$/),
  });

  const slack = await SlackSandbox.start();
  const google = await GoogleSandbox.start({ script: createDemoScript(0) });
  onTestFinished(() => slack.close());
  onTestFinished(() => google.close());
  const settings = { ARC_APP: DEFAULT_APP, ARC_EDITORS: 'UEDITOR', ARC_DATA_DIR: join(work, 'data'), no_proxy: '*' };
  const bot = launch(context, [...entrypoint, 'start'], app, { ...sandboxSettings(slack, google), ...settings });
  bot.stdout.resume();
  await expect.poll(() => slack.connections, { timeout: 60_000 }).toBeGreaterThan(0);
  const question = slack.say({ text: '@Arc Explain this app' });
  await expect
    .poll(() => JSON.stringify(slack.replies(question)), { timeout: 60_000 })
    .toContain("answers a bank's card line");
});
