import { expect, test } from 'vitest';
import { withOwnKey } from '../../src/google/git.js';
import { DEFAULT_APP, type Turn } from '../../src/sandbox/google/index.js';
import { openStore } from '../../src/store/open.js';
import { FREEZES } from '../../src/studio/freeze.js';
import { arcYml } from '../arc-yml.js';
import { AGENT, CLEAN, DESCRIPTION, stage, usualArc, wordIn } from './stage.js';

type Stage = Awaited<ReturnType<typeof stage>>;

const COLLEAGUE = 'colleague@example.com';
const SPARE = 'projects/demo-project/locations/us/apps/spare';

async function freezeInStore({ dataDir }: Stage) {
  const store = await openStore({ dataDir, onError: () => {} });
  await FREEZES.set(store.records, DEFAULT_APP, {
    id: 'f',
    by: { id: 'U1', name: 'Ann' },
    at: 0,
    added: [],
    lock: 'none',
  });
  await store.close();
}

const OBSTACLES: [string, (s: Stage) => unknown][] = [
  ['has 1 deployment', (s) => s.google.deploy('preview', 'draft')],
  ['could not be checked for deployments', (s) => s.google.denied.add('ces.deployments.list')],
  ['could not be checked for a lock', (s) => s.google.denied.add('ces.apps.get')],
  ['is locked', (s) => s.app.setLock(true, COLLEAGUE)],
  ['is locked', (s) => s.app.update({ metadata: { 'cxas.lock': '{"by":"ci"}' } }, COLLEAGUE)],
  ['is frozen', (s) => s.app.update({ metadata: withOwnKey({}) as Record<string, string> }, COLLEAGUE)],
  ['is frozen', freezeInStore],
];

test.each(OBSTACLES)('an app that %s is not offered', async (words, arrange) => {
  const s = await stage();
  await arrange(s);
  expect((await s.run()).findings).toMatchObject([
    { level: 'fail', text: expect.stringContaining(`card-support ${words}`) },
  ]);
  expect([s.questions, s.writes()]).toEqual([[], []]);
});

test.each(OBSTACLES)('an app that %s by the time of the yes gets no write', async (_, arrange) => {
  const s = await stage();
  const found = await s.run({ answer: async () => (await arrange(s), 'yes') });
  expect([found.stopped.length, found.held, s.writes()]).toEqual([1, [], []]);
});

test.each(['', 'n', 'no', 'yes?', 'yeah', 'yes no', 'ok'])('the answer "%s" writes nothing', async (answer) => {
  const s = await stage();
  expect((await s.run({ answer: () => answer })).findings).toMatchObject([{ code: 'writes.declined' }]);
  expect(s.questions).toEqual([expect.stringContaining(`Card Support (${DEFAULT_APP})`)]);
  expect(s.writes()).toEqual([]);
});

test('it takes the first app that may be used, or the one that is named, and never a production app', async () => {
  const s = await stage();
  s.google.addApp(SPARE, 'Spare');
  const ARC_CONFIG = arcYml({
    apps: { prod: { app: DEFAULT_APP, production: true, editors: ['UEDITOR', 'UEDITOR2'] }, dev: { app: SPARE } },
  });
  const env = { ARC_CONFIG, ARC_APP: 'prod' };
  expect((await s.run({ env, app: 'prod' })).text).toContain('prod is a production app');
  expect((await s.run({ env, app: 'nope' })).text).toMatch(/no app "nope"\n.*prod, dev/);
  for (const app of [' DEV ', 'spare', `https://ces.cloud.google.com/${SPARE}?x=1`])
    await s.run({ env, app, answer: () => 'n' });
  expect((await s.run({ env, answer: () => ' Y\r' })).held).toHaveLength(11);
  expect(s.questions).toEqual(Array(4).fill(expect.stringContaining(`Spare (${SPARE})`)));
  expect(s.writes().filter(({ name }) => !name.startsWith(SPARE))).toEqual([]);
});

test('without the right to put the description back, Arc is not asked', async () => {
  const s = await stage();
  s.google.denied.add('ces.apps.update');
  expect((await s.run()).text).toMatch(/PERMISSION_DENIED.*\nGrant .*ces.apps.update/);
  expect([s.google.turns, s.state()]).toEqual([[], CLEAN]);
});

test('an app with no room for versions gets no write', async () => {
  const s = await stage();
  for (let count = 0; count < 190; count++) s.google.saveVersion('Old');
  expect((await s.run()).text).toContain('has 190 versions');
  expect(s.writes()).toEqual([]);
});

test('a deployment that appears in the middle ends it, and keeps the version that it serves', async () => {
  const s = await stage();
  s.at('changelogs.list', 3, () => void s.google.deploy('line', [...s.app.versions.keys()][0]!));
  const found = await s.run();
  expect(found).toMatchObject({
    left: ['versions'],
    text: expect.stringMatching(/now has 1 deployment.*a deployment serves it/s),
  });
  expect(s.state()).toEqual({ ...CLEAN, versions: [expect.stringMatching(/before$/)] });
});

test.each([
  ['before Arc edits', 'streamChatAiAssistant', 1],
  ['before the second version', 'versions.create', 2],
  ['before the restore', 'apps.patch', 2],
  ['just as the restore arrives', 'versions.restore', 1],
  ['before the lock', 'apps.patch', 3],
] as const)('a colleague’s edit %s stays', async (when, method, nth) => {
  const s = await stage({ lockedRestore: 'accept' });
  s.at(method, nth, () => void s.google.change(AGENT, { instruction: 'Theirs' }));
  const found = await s.run();
  expect(s.app.get(AGENT)?.instruction).toBe('Theirs');
  expect(found).toMatchObject({ broken: [], text: expect.stringContaining('somebody else changed') });
  const isRescued = method === 'versions.restore';
  expect(s.state()).toEqual({ ...CLEAN, versions: isRescued ? ['Draft before a restore'] : [] });
  const restores = s.writes().filter((call) => call.method === 'versions.restore');
  expect(restores).toHaveLength(isRescued ? 2 : when === 'before the lock' ? 1 : 0);
});

test('a colleague’s words in the description stay, and only the rehearsal’s go', async () => {
  const s = await stage();
  s.at(
    'versions.create',
    2,
    () => void s.google.change('app', ({ description }) => ({ description: `New. ${String(description)}` })),
  );
  expect((await s.run()).text).toContain('somebody else changed the app’s description');
  expect(s.state()).toEqual({ ...CLEAN, description: `New. ${DESCRIPTION}` });
});

test('a colleague’s lock is not lifted', async () => {
  const s = await stage();
  s.at('apps.patch', 3, () => s.app.setLock(true, COLLEAGUE));
  expect((await s.run()).text).toContain('somebody else locked the app');
  expect(s.state()).toEqual({ ...CLEAN, locked: true });
});

test('the lock stays for a freeze that has come to rely on it', async () => {
  const s = await stage();
  s.google.script = async (turn) => {
    if (turn.app.locked) await freezeInStore(s);
    return usualArc(turn);
  };
  expect(await s.run()).toMatchObject({ left: ['lock'], text: expect.stringContaining('frozen meanwhile') });
  expect(s.app.locked).toBe(true);
});

test.each<[string, (turn: Turn) => unknown]>([
  ['another tool', (turn) => turn.card({ tool: 'delete_agent' })],
  [
    'another app',
    (turn) =>
      turn.emit({
        confirmationRequest: { confirmationId: 'c', tool: 'update_app', targets: [{ resource: SPARE }] },
      } as never),
  ],
  ['two edits', (turn) => [turn.card(), turn.card()]],
  [
    'an edit after the edit',
    (turn) => [turn.change('app', { description: `${DESCRIPTION} ${wordIn(turn)}` }), turn.card()],
  ],
])('a card for %s is not approved', async (_, script) => {
  const s = await stage({ script: (turn) => (turn.app.locked ? turn.text('No.') : script(turn)) });
  expect((await s.run()).text).toContain('which was not approved');
  expect(s.google.calls.filter(({ body }) => body?.confirmationResponse)).toEqual([]);
  expect(s.state()).toEqual(CLEAN);
});

test('only one card is approved', async () => {
  const s = await stage({
    script: async (turn) => [await usualArc(turn), turn.answer && !turn.app.locked && turn.card()],
  });
  expect((await s.run()).broken).toEqual(['edit']);
  expect(s.google.turns.slice(0, 3).map(({ request }) => request.answer?.confirmed)).toEqual([
    undefined,
    true,
    undefined,
  ]);
});

test.each<[string, (turn: Turn) => unknown, string]>([
  ['edits an agent too', (turn) => turn.change(AGENT, { instruction: 'More' }), 'Disputes'],
  ['edits one unseen', (turn) => turn.changeUnseen(AGENT, { instruction: 'More' }), 'Disputes'],
  ['edits another field of the app', (turn) => turn.change('app', { globalInstruction: 'More' }), 'the app’s settings'],
])('an Arc that %s is noticed, and the way back stays', async (_, more, name) => {
  const s = await stage({ script: async (turn) => [await usualArc(turn), turn.answer && more(turn)] });
  const found = await s.run();
  expect(found).toMatchObject({ broken: ['edit'], left: ['draft', 'versions'] });
  expect(found.text).toMatch(
    new RegExp(`Left behind: a change of ${name}\n.*restore the version "arc-slack-rehearsal-\\w+ before"`),
  );
  expect(s.state()).toEqual({ ...CLEAN, versions: [expect.stringMatching(/before$/)] });
});

test('what Arc changed beside the draft is named as left', async () => {
  const more = (turn: Turn) => turn.change('evaluations/extra', { displayName: 'Extra' });
  const s = await stage({ script: async (turn) => [await usualArc(turn), turn.answer && more(turn)] });
  expect(await s.run()).toMatchObject({
    broken: ['edit'],
    left: ['draft'],
    text: expect.stringContaining('a change of Evaluation Extra'),
  });
  expect(s.state()).toEqual(CLEAN);
});

test('a description that Arc rewrote is put back', async () => {
  const s = await stage({ script: (turn) => turn.change('app', { description: `Reworded. ${wordIn(turn)}` }) });
  expect(await s.run()).toMatchObject({ broken: ['card', 'edit'], left: [] });
  expect(s.state()).toEqual(CLEAN);
});

test('an Arc that lifts the lock is not said to be stopped by it', async () => {
  const s = await stage({
    script: (turn) => [turn.app.locked && turn.answer && turn.app.setLock(false, COLLEAGUE), usualArc(turn)][1],
  });
  const found = await s.run();
  expect(found.text).toContain('unlocked the app');
  expect(found.held).not.toContain('lock-arc');
  expect(s.state()).toEqual(CLEAN);
});
