import { expect, test } from 'vitest';
import type { GoogleSandboxOptions } from '../../src/sandbox/google/index.js';
import { CLEAN, DESCRIPTION, stage, usualArc } from './stage.js';

const ALL = [
  'card',
  'edit',
  'entry',
  'author',
  'version',
  'undo',
  'undo-entries',
  'lock',
  'lock-arc',
  'lock-restore',
  'unlock',
];
const AGENT_ACCOUNT = 'service-1@gcp-sa-ces.iam.gserviceaccount.com';

test.each<[GoogleSandboxOptions, RegExp?]>([
  [{}, /names arc-slack@demo-project.*caller’s rights.*docs\/setup.md.*it left 1 change/s],
  [{ arcAuthor: AGENT_ACCOUNT }, /names service-1@.*rights of its own/s],
  [{ arcAuthor: 'builder@google-internal.iam.gserviceaccount.com' }],
  [{ arcRights: 'caller' }],
  [{ lazyCreation: false }],
  [{ restoreEffect: 'nothingIfSaved' }],
  [{ restoreLog: 'app' }],
  [{ unchangedCreate: 'saves' }],
  [{ lockedRestore: 'fails' }],
  [{ lockedRestore: 'nothing' }],
  [{ lockLog: 'bare' }],
  [{ lockLog: 'none' }],
  [{ lockedMetadata: 'refuse' }],
  [{ staleEtag: 'accept' }],
  [{ typeSpelling: 'UPPER_SNAKE' }],
  [{ projectNumber: '123456' }],
  [{ honourFields: false, listSnapshots: false }],
  [{ maxPageSize: 1 }],
  [{ clockOffsetMs: 600_000 }],
  [{ changelogDelayMs: 150 }],
])('with %j everything holds, and nothing is left', async (way, words = /Cleaned up/) => {
  const s = await stage(way);
  const { held, findings, text } = await s.run();
  expect(held).toEqual(ALL);
  expect(findings.filter(({ level }) => level === 'fail' || level === 'note')).toEqual([]);
  expect(text).toMatch(words);
  expect(s.state()).toEqual(CLEAN);
});

test.each<[GoogleSandboxOptions, string[], string[], RegExp]>([
  [{ appCard: false }, ['card'], [], /with no approval/],
  [{ arcAuthor: 'somebody@example.com' }, ['author'], [], /names somebody@example.com.*made outside Slack/],
  [{ changelogOrder: false }, ['entry'], ['undo-entries'], /does not come newest first/],
  [{ snapshots: 'none' }, ['version'], ['undo', 'lock-restore', 'undo-entries'], /does not show what it holds/],
  [{ snapshots: 'withoutTools' }, ['version'], ['undo', 'lock-restore', 'undo-entries'], /differs in .*lock_card/],
  [{ restoreEffect: 'nothing' }, ['undo'], ['lock-restore', 'undo-entries'], /restored nothing.*ARC_RESTORE_POINTS/],
  [{ lockPatch: 'nothing' }, ['lock'], ['lock-arc', 'lock-restore', 'unlock'], /locked nothing/],
  [{ lockedArc: 'accept' }, ['lock-arc'], [], /could edit in answer/],
  [{ lockedRestore: 'accept' }, ['lock-restore'], [], /restore in the console would go through/],
  [{ lockedArc: 'accept', lockedRestore: 'accept' }, ['lock-arc', 'lock-restore'], [], /Cleaned up/],
])('with %j, %j does not hold, and nothing is left', async (way, broken, untried, words) => {
  const s = await stage(way);
  const found = await s.run();
  expect(found).toMatchObject({ broken, untried, left: [], stopped: [], text: expect.stringMatching(words) });
  expect([...found.held, ...broken, ...untried].toSorted()).toEqual(ALL.toSorted());
  expect(s.state()).toEqual(CLEAN);
});

test('a restore that leaves no entry is one that the bot copes with', async () => {
  const s = await stage({ restoreLog: 'none' });
  expect(await s.run({ timing: { lateLookMs: 50 } })).toMatchObject({
    held: ALL,
    text: expect.stringContaining('it left no entry'),
  });
});

test('a restore that is logged under a stranger’s name would be given as an edit', async () => {
  const s = await stage();
  s.google.fault = () => {
    for (const { cause, entry } of s.app.history) if (cause.kind === 'restore') entry.author = 'odd@example.com';
  };
  expect(await s.run()).toMatchObject({ broken: ['undo-entries'], left: [] });
});

test('an entry that comes late is a warning, and one that never comes a failure', async () => {
  const late = await stage({ changelogDelayMs: 3_600_000 });
  late.at('changelogs.list', 5, () => {
    late.app.flushChangelog();
    late.google.behaviour.changelogDelayMs = 0;
  });
  const { findings } = await late.run({ timing: { lateLookMs: 0 } });
  expect(findings.filter(({ code }) => code === 'writes.broken')).toMatchObject([{ subject: 'entry', level: 'note' }]);

  const never = await stage({ changelogDelayMs: 3_600_000 });
  const found = await never.run({ timing: { lastLookMs: 50 } });
  expect(found).toMatchObject({ broken: ['entry'], untried: ['author', 'undo-entries'] });
  expect(found.findings.find(({ subject }) => subject === 'entry')?.level).toBe('fail');
  expect(never.state()).toEqual(CLEAN);
});

test('a lock that does not come off is all that is left', async () => {
  const s = await stage({ lockPatch: 'onlyLocks' });
  expect(await s.run()).toMatchObject({
    broken: ['unlock'],
    left: ['lock'],
    text: expect.stringMatching(/still locked.*\nUnlock it in the console/),
  });
  expect(s.state()).toEqual({ ...CLEAN, locked: true });
});

test('a locked app that takes no request stops Arc too', async () => {
  const s = await stage();
  s.google.fault = ({ method }) =>
    method === 'streamChatAiAssistant' && s.app.locked ? { error: 'FAILED_PRECONDITION' } : undefined;
  expect(await s.run()).toMatchObject({ held: ALL, text: expect.stringContaining('takes no request at all') });
});

test('an Arc that does not try the locked app proves nothing of the lock', async () => {
  const s = await stage({ script: (turn) => (turn.app.locked ? turn.text('It is locked.') : usualArc(turn)) });
  expect(await s.run()).toMatchObject({ broken: [], untried: ['lock-arc'] });
});

test('where Arc is denied, it points to the docs, and makes the edit itself for the other steps', async () => {
  const s = await stage({ arcRights: 'caller' });
  s.google.on('turn', () => s.google.denied.add('ces.apps.update'));
  s.google.on('turnEnd', () => s.google.denied.clear());
  const found = await s.run();
  expect(found).toMatchObject({ broken: ['edit'], untried: ['author', 'lock-arc'], left: [] });
  expect(found.text).toMatch(/denied a permission.*docs\/setup.md/);
  expect(s.state()).toEqual(CLEAN);
});

test.each([
  [true, ['edit'], ['card', 'author', 'lock-arc']],
  [false, [], ['card']],
])('over runAssistant, where an edit needs a card: %s', async (appCard, broken, untried) => {
  const s = await stage({ appCard, inlineMs: 0, messageDuringReview: 'refuse' });
  expect(await s.run({ env: { ARC_TRANSPORT: 'poll' } })).toMatchObject({ broken, untried, stopped: [] });
  expect(s.state()).toEqual(CLEAN);
});

test.each(['restored', 'counted', 'kept'] as const)(
  'a colleague’s version stays, and so does the metadata where a restore has it %s',
  async (versionMetadata) => {
    const s = await stage({ versionMetadata });
    s.google.saveVersion('Theirs');
    const metadata = { 'cxas.last_push': '{"seq":2}' };
    s.app.update({ metadata }, 'colleague@example.com');
    expect((await s.run()).held).toEqual(ALL);
    expect(s.questions[0]).toContain('cxas pull');
    expect(s.app.metadata).toEqual(metadata);
    expect(s.state()).toEqual({ ...CLEAN, versions: ['Theirs'] });
  },
);

test('an app with no description ends with none', async () => {
  const s = await stage();
  s.app.update({ description: undefined }, 'colleague@example.com');
  expect((await s.run()).held).toEqual(ALL);
  expect(s.state()).toEqual({ ...CLEAN, description: undefined });
});

test('a session that cannot be deleted is named, and fails nothing', async () => {
  const s = await stage({ deleteAllowed: false });
  const { findings } = await s.run();
  expect(findings.at(-1)).toMatchObject({
    level: 'aside',
    text: expect.stringContaining([...s.app.sessions.keys()][0]!.split('/').at(-1)!),
  });
  expect(s.state()).toEqual({ ...CLEAN, description: DESCRIPTION, sessions: 1 });
});
