import { expect, test, vi } from 'vitest';
import { PACKAGE } from '../src/process/version.js';
import { runIn, twoApps } from './doctor-world.js';

// A lasting set-up has Application Default Credentials. These give the sandbox's token.
vi.mock('../src/google/credentials.js', async (original) => {
  const real = await original<typeof import('../src/google/credentials.js')>();
  return { ...real, defaultCredentials: () => real.tokenCredentials('sandbox-token') };
});
const LASTING = { GOOGLE_ACCESS_TOKEN: undefined };

const rows = (text: string) =>
  text.split('\n').reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / 80)), 0);

test.each([
  ['before the first start', true, {}],
  ['beside the running bot', false, {}],
  ['in HTTP mode', true, { SLACK_APP_TOKEN: undefined, SLACK_SIGNING_SECRET: 'secret' }],
])('a healthy dev and production app fit one screen, with no warning: %s', async (_, stopped, env) => {
  const w = await twoApps({ stopped });
  const { healthy, report } = await runIn(w, { ...LASTING, ...env });
  expect(healthy).toBe(true);
  expect(rows(report)).toBeLessThanOrEqual(24);
  expect(report).not.toMatch(/^[!✗]/m);
  expect(report.split('\n')[0]).toContain(`arc-slack ${PACKAGE.version}`);
  expect(report).toMatch(/✓ App dev: Card Support, permissions.*✓ App prod: Card Support \(production\), permissions/s);
});

test('the short form makes every check that --verbose shows', async () => {
  const w = await twoApps();
  const callsOf = async (verbose: boolean) => {
    const before = w.google.calls.length;
    const { report } = await runIn(w, {}, { verbose });
    return { report, calls: w.google.calls.slice(before).map(({ method }) => method) };
  };
  const [short, long] = [await callsOf(false), await callsOf(true)];
  expect(short.calls.toSorted()).toEqual(long.calls.toSorted());
  expect(long.report).toMatch(/· Slack does not say which events.*✓ Receipts: ces.changelogs.list/s);
});

test('a failure keeps its whole fix, and its check is not called passed', async () => {
  const w = await twoApps();
  w.google.denied.add('ces.changelogs.list');
  const { healthy, report } = await runIn(w, LASTING);
  expect(healthy).toBe(false);
  expect(report).toMatch(/✗ Receipts: ces.changelogs.list.*\n {4}Grant .* which holds ces.changelogs.list\./);
  expect(report).not.toContain('permissions');
  expect(report).toContain('2 to fix.');
});

test('a check that could be made only in part says so', async () => {
  const w = await twoApps();
  w.google.fault = ({ method }) => (method === 'operations.get' ? { error: 'INVALID_ARGUMENT' } : undefined);
  expect((await runIn(w)).report).toContain('Card Support, permissions (in part)');
});

test('a token that will expire is a warning', async () => {
  const { healthy, report } = await runIn(await twoApps());
  expect([healthy, report.match(/^!.*/gm)]).toEqual([true, ['! GOOGLE_ACCESS_TOKEN expires within an hour']]);
  expect(report).toContain('Nothing to fix. 1 to look at');
});

test('a socket that is not this folder’s bot’s is a warning', async () => {
  const w = await twoApps({ stopped: false });
  const { report } = await runIn(w, { ARC_DATA_DIR: `${w.env.ARC_DATA_DIR}/other` });
  expect(report).toMatch(/! Other socket connections: 1.*\n.*Stop any process/);
});

test('--writes without --live is refused before anything is asked', async () => {
  const w = await twoApps();
  await expect(runIn(w, {}, { writes: true })).rejects.toThrow('--writes needs --live CHANNEL.');
  expect(w.google.calls).toEqual([]);
});
