import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PROCESS_TERMINAL } from '../src/app/doctor/writes/terminal.js';
import { PACKAGE } from '../src/process/version.js';
import { openStore } from '../src/store/open.js';
import { FORMAT_VERSION } from '../src/store/store.js';
import { arcYml } from './arc-yml.js';
import { runIn } from './doctor-world.js';
import { personal } from './sign-in/personal.js';
import { world, type World } from './world.js';

// Whatever is private has "zebra" in it.
const APP = 'projects/zebra-project/locations/us/apps/zebra-app';
const SAID =
  'Permission zebra.secret.get denied: zebra@example.com asked "zebra" at https://zebra.example/ from 10.9.8.7';

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'arc-slack-zebra-'));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}

async function planted() {
  const w = await world({ stopped: true, google: { token: 'zebra-token', script: (turn) => turn.text(SAID) } });
  const app = w.google.addApp(APP, 'Zebra Support');
  w.google.deploy('zebra-web', 'draft', 'zebra@example.com', app);
  w.slack.addPerson({ id: 'UZEBRA1', name: 'Zebra Ann', email: 'zebra@example.com' });
  w.slack.setUserGroup('SZEBRA1', ['UZEBRA1', 'UEDITOR'], 'zebra-leads');
  w.slack.addChannel('CZEBRA1').name = 'zebra-room';
  const rules = { editors: ['UZEBRA1', 'SZEBRA1'], approvals: 'CZEBRA1', previews: ['zebra-web'] };
  Object.assign(w.env, {
    ARC_APP: 'zebra',
    ARC_CONFIG: arcYml({
      apps: { zebra: { app: APP, production: true, ...rules } },
      accounts: { UZEBRA1: 'zebra@example.com' },
    }),
    ARC_CHANNELS: 'CZEBRA1',
    ARC_DATA_DIR: folder(),
    SLACK_SIGNING_SECRET: 'zebra-secret',
  });
  return w;
}

/** Runs doctor, and fails if the file holds anything private. */
async function reportOf(w: Pick<World, 'env'>, env = {}, options = {}) {
  const path = join(folder(), 'report.json');
  const { healthy, report: screen } = await runIn(w, env, { ...options, report: path, verbose: true });
  const text = readFileSync(path, 'utf8');
  expect(screen).toContain(`The report is in ${path}`);
  expect(text).not.toMatch(/zebra|xox|xapp|sandbox|example\b|demo-project|card.support|UEDITOR|:\/\/|\w@|\/tmp/i);
  expect(text).not.toMatch(/127\.0\.0\.1|10\.9\.8\.7/);
  expect(text).not.toContain(`"${hostname()}"`);
  return { healthy, screen, ...JSON.parse(text) };
}

test('a healthy run, with a real turn, gives versions, shapes and findings and nothing private', async () => {
  const report = await reportOf(await planted(), {}, { live: 'CZEBRA1' });
  expect(report.screen).toMatch(/zebra-room.*Zebra Support/s);
  expect(report).toMatchObject({
    healthy: true,
    versions: {
      'arc-slack': PACKAGE.version,
      node: process.versions.node,
      '@slack/bolt': expect.stringMatching(/^\d/),
    },
    store: { kind: 'sqlite', formatOfProgram: FORMAT_VERSION },
    settings: { SLACK_BOT_TOKEN: 'set', ARC_CHANNELS: 1, ARC_USERS: 'all', SLACK_RATE_FACTOR: 1000 },
    apps: [{ production: true, editors: 2, approvals: true, previews: 1 }],
    accounts: 1,
  });
  expect(report.findings).toContainEqual({ level: 'ok', code: 'app.deployments', app: 1 });
  expect(report.findings.filter(({ code }) => code.startsWith('live.'))).not.toEqual([]);
});

test.each([
  [{ error: 'PERMISSION_DENIED', message: SAID, reason: 'ZEBRA' }, 'PERMISSION_DENIED'],
  [{ error: 'INVALID_ARGUMENT', message: SAID }, 'INVALID_ARGUMENT'],
] as const)('of Google’s error %# only the status is kept', async (fault, cause) => {
  const w = await planted();
  w.google.fault = ({ method }) => (method === 'apps.get' ? undefined : fault);
  const report = await reportOf(w, {}, { live: 'CZEBRA1' });
  expect(report.screen).toContain('zebra');
  expect(report.findings).toContainEqual({ level: 'fail', code: 'app.deployments', app: 1, cause });
});

test.each([
  ['user_not_found', 'user_not_found'],
  ['zebra_workspace', 'unlisted'],
  [SAID, 'not_from_slack'],
])('of Slack’s error %# only a listed code is kept', async (error, cause) => {
  const w = await planted();
  w.slack.onCall(({ method }) => (method === 'auth.test' ? undefined : { error }));
  const { findings } = await reportOf(w, {}, { live: 'CZEBRA1' });
  expect(findings).toContainEqual({ level: 'fail', code: 'access.person', cause });
});

test('a rehearsal that fails adds its verdicts, and none of its words', async () => {
  const w = await planted();
  const spare = `${APP}-spare`;
  w.google.addApp(spare, 'Zebra Spare');
  const ask = vi.spyOn(PROCESS_TERMINAL, 'ask').mockImplementation(async () => {
    w.google.fault = () => ({ error: 'INVALID_ARGUMENT', message: SAID });
    return 'yes';
  });
  onTestFinished(() => ask.mockRestore());
  const { screen, findings } = await reportOf(w, { ARC_APPS: spare }, { live: 'CZEBRA1', writes: spare });
  expect(ask).toHaveBeenCalledOnce();
  expect(screen).toContain('10.9.8.7');
  expect(findings).toContainEqual(expect.objectContaining({ level: 'fail', code: expect.stringMatching(/^writes\./) }));
});

test('wrong settings are named, and their values are not', async () => {
  const report = await reportOf(await planted(), {
    SLACK_APP_TOKEN: 'zebra',
    ARC_TRANSPORT: 'zebra',
    ARC_MAX_TURNS: 'zebra',
    ARC_STREAMING: 'Edit',
    ARC_BUCKET: 'zebra-bucket',
    ARC_CHANNELS: '#zebra-room',
    ARC_EDITORS: '@Zebra Ann, zebra@example.com',
    REDIS_URL: 'zebra:password@10.9.8.7',
    ARC_CONFIG: arcYml('zebra: [zebra'),
  });
  expect(report.screen).toContain('#zebra-room is CZEBRA1');
  expect(report.findings[0]).toEqual({ level: 'fail', code: 'settings', subject: 'arc.yml' });
  expect(report).toMatchObject({
    healthy: false,
    settings: { ARC_TRANSPORT: 'wrong', ARC_MAX_TURNS: 'wrong', ARC_STREAMING: 'edit', ARC_BUCKET: 'set' },
    unknown: { metByBot: 'not read (settings)' },
  });
});

test('a dead token, a missing bucket and a store that cannot be used give away nothing', async () => {
  const w = await planted();
  const env = { SLACK_BOT_TOKEN: 'xoxb-zebra', ARC_BUCKET: 'zebra-bucket', ARC_DATA_DIR: arcYml('zebra') };
  const { findings } = await reportOf(w, env);
  expect(findings).toContainEqual({ level: 'fail', code: 'slack.token', cause: 'invalid_auth' });
  expect(findings).toContainEqual({ level: 'fail', code: 'store', cause: 'unusable' });
});

test('a check that breaks off is a failure, and there is still a report', async () => {
  const w = await planted();
  w.slack.onCall(({ method }) => (method === 'auth.test' ? { error: 'zebra' } : undefined));
  const { findings } = await reportOf(w, {}, { live: 'CZEBRA1' });
  expect(findings.at(-1)).toEqual({ level: 'fail', code: 'doctor.broke' });
});

test('personal sign-in gives away no client, key or address', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  await w.stop();
  const report = await reportOf(w, { GOOGLE_CLIENT_SECRET: 'zebra', ARC_PUBLIC_URL: 'zebra.example' });
  expect(report.settings).toMatchObject({ ARC_IDENTITY: 'personal', ARC_SECRET_KEY: 1, GOOGLE_CLIENT_ID: 'set' });
});

test('it holds what doctor met, and what the bot has met, while the bot runs', async () => {
  const w = await world({ stopped: true });
  const { ARC_DATA_DIR: dataDir } = w.env;
  const seen = { from: 'google', kind: 'new', path: 'event.mood', type: 'string', count: 2 };
  const store = await openStore({ dataDir, onError: () => {} });
  await store.boards.put('unknowns', 'zebra', [seen, { ...seen, path: SAID, type: 'zebra', count: 1 }], 3_600_000);
  await store.close();
  await w.start();
  w.google.fault = ({ method }) => (method === 'operations.get' ? { html: 403 } : undefined);
  const { unknown, store: shape } = await reportOf(w);
  expect(shape.format).toBe(FORMAT_VERSION);
  expect(unknown.metByBot).toEqual(
    expect.arrayContaining([seen, { ...seen, path: 'unlisted', type: 'unlisted', count: 1 }]),
  );
  expect(unknown.metByDoctor).toContainEqual(expect.objectContaining({ kind: 'unreadable', type: 'not JSON' }));
});

test('it overwrites no file', async () => {
  const w = await world({ stopped: true });
  const here = folder();
  const mine = join(here, 'arc-slack-report.json');
  writeFileSync(mine, 'mine');
  await expect(runIn(w, {}, { report: mine })).rejects.toThrow('exists already');
  await expect(runIn(w, {}, { report: join(here, 'no', 'file') })).rejects.toThrow(/cannot be written.*ENOENT/);
  expect(w.google.calls).toEqual([]);

  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(here);
  onTestFinished(() => cwd.mockRestore());
  expect((await runIn(w, {}, { report: true })).report).toContain(join(here, 'arc-slack-report-2.json'));

  const late = join(here, 'late');
  w.slack.onCall(() => {
    writeFileSync(late, 'mine');
    return undefined;
  });
  await expect(runIn(w, {}, { report: late })).rejects.toThrow('EEXIST');
  expect([readdirSync(here).length, readFileSync(mine, 'utf8'), readFileSync(late, 'utf8')]).toEqual([
    3,
    'mine',
    'mine',
  ]);
});
