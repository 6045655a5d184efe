import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decideAll } from '../../src/studio/ledger/attribution.js';
import { makersOf, rowSchema, type Row } from '../../src/studio/ledger/row.js';
import { workSchema, type Work } from '../../src/studio/ledger/work.js';
import { TIMING } from '../../src/process/timing.js';

const BOT = 'bot@p.iam.gserviceaccount.com';
const NOW = 10_000_000;

function work(id: string, startedAt: number, endedAt: number | undefined, more: object = {}): Work {
  const where = { lane: id, channel: 'C', root: '1.0', session: id };
  const asker = { id, name: id };
  return workSchema.parse({
    id,
    reference: id,
    where,
    asker,
    principal: 'shared',
    mark: 0,
    startedAt,
    endedAt,
    ...more,
  });
}

function row(sequence: number, at: number, more: object = {}): Row {
  const change = { action: 'Update', type: 'Agent', name: 'A', path: 'agents/a', inDraft: true, author: BOT };
  return rowSchema.parse({ ...change, sequence, at, source: { kind: 'pending', seenAt: at }, ...more });
}

async function verdicts(works: Work[], rows: Row[], readAt = NOW, now = NOW, writes = []) {
  await decideAll(rows, { works, rows, writes, identities: [BOT], arcAuthors: [], readAt, now, timing: TIMING });
  return rows.map((each) => [each.source.kind, ...makersOf(each).map(({ id }) => id)].join(' '));
}

const edits = { calls: ['update_agent'], named: ['agents/a'] };
const runsCode = { calls: ['run_kestrel_python'] };

test('a change waits for running work that may yet turn out to have made it', async () => {
  expect(await verdicts([work('quiet', 0, undefined)], [row(1, 500)])).toEqual(['pending']);
  expect(await verdicts([], [row(1, 500)])).toEqual(['elsewhere']);
});

test("one turn's only change is its own at once, whatever else runs", async () => {
  expect(await verdicts([work('a', 0, 900, edits), work('quiet', 0, undefined)], [row(1, 500)], 1_000)).toEqual([
    'turn a',
  ]);
});

test('beside code that could have changed anything, a second entry on the resource puts both in doubt', async () => {
  const works = [work('a', 0, 900, edits), work('code', 0, 900, runsCode)];
  expect(await verdicts(works, [row(1, 500)], 1_000)).toEqual(['pending']);
  expect(await verdicts(works, [row(1, 500)])).toEqual(['turn a']);
  expect(await verdicts(works, [row(1, 500), row(2, 600)])).toEqual(['uncertain a code', 'uncertain a code']);
});

test("a doubt between two turns still shows Arc's author, so a colleague's edit is not in doubt", async () => {
  const rows = [row(1, 400, { author: 'sam@example.com' }), row(2, 500)];
  expect(await verdicts([work('a', 0, 900, edits), work('b', 0, 900, edits)], rows)).toEqual([
    'elsewhere',
    'uncertain a b',
  ]);
});

test('a clock that was set back does not hold a decision up', async () => {
  const works = [work('a', NOW, NOW + 900, edits), work('code', NOW, NOW + 900, runsCode)];
  expect(await verdicts(works, [row(1, NOW + 500)], 1_000, 1_000)).toEqual(['turn a']);
});

test("whatever turns overlap, the true maker is named or among the candidates, and a console edit is nobody's", async () => {
  const turn = fc.record({
    start: fc.nat(6_000),
    length: fc.integer({ min: 2, max: 4_000 }),
    path: fc.constantFrom('agents/a', 'agents/b', 'agents/c'),
    how: fc.constantFrom('tool', 'code', 'idle code', 'read', 'console'),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(turn, { maxLength: 7 }), async (turns) => {
      const played = turns.map((each, index) => ({ ...each, id: `t${index}`, at: each.start + (each.length >> 1) }));
      const works = played
        .filter(({ how }) => how !== 'console' && how !== 'read')
        .map(({ id, start, length, path, how }) =>
          work(id, start, start + length, how === 'tool' ? { ...edits, named: [path] } : runsCode),
        );
      const made = played
        .filter(({ how }) => ['tool', 'code', 'console'].includes(how))
        .toSorted((a, b) => a.at - b.at);
      const rows = made.map(({ at, path, how }, index) =>
        row(index + 1, at, { path, author: how === 'console' ? 'sam@example.com' : BOT }),
      );
      const found = await verdicts(works, rows);
      const wrong = made.filter(({ id, how }, index) =>
        how === 'console' ? found[index]!.startsWith('turn') : !found[index]!.split(' ').includes(id),
      );
      expect(wrong).toEqual([]);
    }),
    { seed: 9, numRuns: 1_000 },
  );
});

test("a change just after a turn does not use up that turn's call while its own entry is in doubt", async () => {
  const works = [work('code', 0, 600, runsCode), work('a', 400, 900, edits)];
  const rows = [row(1, 500), row(2, 2_400)];
  expect(await verdicts([...works, work('unheard', 2_000, undefined)], rows, 3_000)).toEqual(['pending', 'pending']);
  expect(await verdicts([...works, work('unheard', 2_000, 3_500, edits)], rows)).toEqual(['turn a', 'turn unheard']);
});

test('nor does it when nothing else runs', async () => {
  const works = [work('code', 0, 600, runsCode), work('a', 400, 900, edits)];
  const rows = [row(1, 500), row(2, 2_400)];
  await verdicts(works, rows, 3_000);
  expect((await verdicts(works, rows))[0]).toBe('turn a');
});

test('a change just after a turn waits for running work, whose calls may not have been heard yet', async () => {
  const works = [work('a', 0, 900, edits), work('unheard', 2_000, undefined)];
  expect(await verdicts(works, [row(1, 2_400)], 3_000)).toEqual(['pending']);
});

const sent = { id: 'w', mark: 0, sentAt: 400, endedAt: 600 };

test('a change just after an Undo waits for the turn that was running then, which may not have been heard yet', async () => {
  const undo = [{ ...sent, kind: 'undo', fingerprints: { 'agents/a': 'old' } }];
  const rows = () => [row(1, 500, { fingerprint: 'old' }), row(2, 1_700, { fingerprint: 'new' })];
  const running = [work('a', 1_400, undefined)];
  expect(await verdicts(running, rows(), 4_000, NOW, undo)).toEqual(['undo', 'pending']);
  expect(await verdicts([work('a', 1_400, 4_000, edits)], rows(), NOW, NOW, undo)).toEqual(['undo', 'turn a']);
  // Google's clock may be ahead, so where no turn claims the change, it is the Undo's.
  expect(await verdicts([work('a', 1_400, 4_000)], rows(), NOW, NOW, undo)).toEqual(['undo', 'undo']);
  expect(await verdicts(running, rows(), NOW, NOW, undo)).toEqual(['undo', 'undo']);
});

test('a Roll back keeps its own entry while a turn moves the same deployment', async () => {
  const path = 'deployments/phone';
  const rollback = [{ ...sent, kind: 'write', path, to: 'v1' }];
  const release = work('a', 0, 2_000, { calls: ['update_deployment'], named: [path] });
  const move = (sequence, at, from, to) =>
    row(sequence, at, { type: 'Deployment', path, inDraft: false, move: { from, to } });
  const moves = [move(1, 500, 'v2', 'v1'), move(2, 504, 'v1', 'v3')];
  expect(await verdicts([release], moves, NOW, NOW, rollback)).toEqual(['write', 'turn a']);
  expect(await verdicts([release], [move(1, 1_500, 'v2', 'v1')], NOW, NOW, rollback)).toEqual(['turn a']);
});

test.each([
  ['the next turn’s, on the same agent', {}, work('b', 1_000, 1_900, { ...edits, mark: 1 }), row(2, 1_500)],
  ['a colleague’s, just afterwards', {}, work('b', 0, 1), row(2, 1_500)],
  [
    'that of a turn beside it, though part of its own was missed',
    { isUnseen: true },
    work('b', 0, undefined, { ...edits, named: ['agents/b'] }),
    row(2, 600, { path: 'agents/b' }),
  ],
])('an approved change is not put in doubt by a change that is %s', async (_, more, other, later) => {
  const rows = [row(1, 500), later];
  await verdicts([work('a', 0, 900, { ...edits, ...more, card: { tool: 'update_agent' } }), other], rows);
  expect(makersOf(rows[0])).toMatchObject([{ id: 'a', isApproved: true }]);
});
