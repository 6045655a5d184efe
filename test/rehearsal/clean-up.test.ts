import { expect, test } from 'vitest';
import { unlist } from '../../src/sandbox/google/version-routes.js';
import { CLEAN, stage, usualArc } from './stage.js';

/** Every write of a rehearsal, up to the clean-up's first. */
const WRITES = [
  ['apps.patch', 1],
  ['versions.create', 1],
  ['streamChatAiAssistant', 1],
  ['streamChatAiAssistant', 2],
  ['versions.create', 2],
  ['apps.patch', 2],
  ['versions.restore', 1],
  ['apps.patch', 3],
  ['streamChatAiAssistant', 3],
  ['streamChatAiAssistant', 4],
  ['apps.patch', 4],
  ['versions.delete', 1],
] as const;

test.each(WRITES)('nothing is left when the answer to %s %i is lost', async (method, nth) => {
  const s = await stage();
  s.at(method, nth, () => ({ drop: true, after: true }));
  expect(await s.run()).toMatchObject({ left: [], broken: [] });
  expect(s.state()).toEqual(CLEAN);
  expect(s.google.turns.length).toBeLessThanOrEqual(4);
});

test.each(WRITES.slice(0, -1))('nothing is left when Google refuses %s %i', async (method, nth) => {
  const s = await stage();
  s.at(method, nth, () => ({ error: 'INVALID_ARGUMENT' }));
  expect((await s.run()).left).toEqual([]);
  expect(s.state()).toEqual(CLEAN);
});

test.each([...WRITES, ['versions.restore', 2], ['changelogs.list', 3]] as const)(
  'nothing is left after Ctrl+C at %s %i',
  async (method, nth) => {
    const s = await stage();
    s.at(method, nth, () => s.interrupt());
    expect((await s.run()).left).toEqual([]);
    expect(s.state()).toEqual(CLEAN);
  },
);

test('after Ctrl+C no further step begins', async () => {
  const s = await stage();
  s.at('versions.create', 2, () => s.interrupt());
  expect((await s.run()).stopped).toEqual(['interrupt']);
  expect(s.writes().filter(({ method, body }) => method === 'versions.restore' || body?.locked)).toEqual([]);
});

test('a turn that cannot be cancelled is waited for, and its edit removed', async () => {
  const s = await stage({ cancelImplemented: false });
  const cancelled = new Promise<void>((resolve) => s.at('cancelAssistantTurn', 1, resolve));
  s.google.script = async (turn) => {
    if (turn.answer) {
      s.interrupt();
      await cancelled;
      await new Promise<void>((resolve) => s.at('sessions.get', 2, resolve));
    }
    return usualArc(turn);
  };
  expect((await s.run()).left).toEqual([]);
  expect(s.app.history.filter(({ cause }) => cause.kind === 'turn')).toHaveLength(1);
  expect(s.state()).toEqual(CLEAN);
});

test('a second Ctrl+C lists all that may be left', async () => {
  const s = await stage();
  s.at('streamChatAiAssistant', 3, () => {
    s.interrupt();
    s.interrupt();
  });
  const { left, text } = await s.run();
  expect(left).toEqual(expect.arrayContaining(['lock', 'description', 'versions']));
  expect(text).toMatch(/perhaps the lock\nUnlock it.*delete those whose name begins with arc-slack-rehearsal-/s);
  expect(text).not.toContain('Cleaned up');
});

test('a stream that breaks is read from the session', async () => {
  const s = await stage({ script: (turn) => [turn.cut(), usualArc(turn)][1] });
  expect((await s.run()).held).toHaveLength(11);
  expect(s.google.turns).toHaveLength(4);
});

test('a request that never reached Arc is not sent again', async () => {
  const s = await stage();
  s.at('streamChatAiAssistant', 1, () => ({ drop: true }));
  expect((await s.run()).text).toContain('lost on its way');
  expect([s.google.turns, s.state()]).toEqual([[], CLEAN]);
});

test('a restore that does not end keeps its versions, and is named', async () => {
  const s = await stage({ restoreMs: 'manual' });
  expect((await s.run({ timing: { undoWaitMs: 50 } })).left).toEqual(['restore', 'versions', 'versions']);
  expect(s.state()).toMatchObject({ description: CLEAN.description, versions: { length: 2 } });
});

test('each version that cannot be deleted is named by its id', async () => {
  const s = await stage();
  s.google.denied.add('ces.appVersions.delete');
  const { left, text } = await s.run();
  expect(left).toHaveLength(s.app.versions.size);
  for (const name of s.app.versions.keys()) expect(text).toContain(name.split('/').at(-1));
});

test('a version that the list omits is deleted, and one that somebody renamed is not', async () => {
  const s = await stage();
  s.at('apps.patch', 3, () => {
    const [before, after] = s.app.versions.values();
    unlist(before!);
    s.app.relabelVersion(after!, { displayName: 'Mine now' }, 'colleague@example.com');
  });
  await s.run();
  expect(s.state()).toEqual({ ...CLEAN, versions: ['Mine now'] });
});

test('words that cannot be taken out are named', async () => {
  const s = await stage();
  s.at('versions.create', 2, () => {
    s.google.denied.add('ces.apps.update');
    s.interrupt();
  });
  const { left, text } = await s.run();
  expect(left).toEqual(['description']);
  expect(text).toContain(`remove ${/arc-slack-rehearsal-\w+/.exec(String(s.state().description))![0]}`);
});
