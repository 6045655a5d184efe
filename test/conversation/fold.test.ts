import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ArcEvent } from '../../src/google/events.js';
import { fold } from '../../src/conversation/fold/fold.js';
import { findPendingWork, pendingWorkInText } from '../../src/conversation/fold/pending-work.js';
import { emptyTurn } from '../../src/conversation/fold/state.js';

test('replays and snapshots that go back never lose or repeat text', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.string(), fc.nat(3), fc.boolean()), { maxLength: 20 }), (steps) => {
      const events = steps.map(([text], index): ArcEvent => ({ kind: 'text', text, sequence: index + 1 }));
      const delivered = steps.flatMap(([, back, isSnapshot], index): ArcEvent[] => {
        const from = Math.max(0, index - back);
        const snapshot: ArcEvent = { kind: 'snapshot', events: events.slice(0, from), resolved: from };
        return [...(isSnapshot ? [snapshot] : []), ...events.slice(from, index + 1)];
      });
      expect(delivered.reduce(fold, emptyTurn())).toMatchObject({
        text: steps.map(([text]) => text).join(''),
        missed: false,
      });
    }),
    { seed: 1 },
  );
});

test('a gap in the numbers is noticed, also at the end', () => {
  const first = fold(emptyTurn(), { kind: 'text', text: 'a', sequence: 1 });
  expect(fold(first, { kind: 'text', text: 'c', sequence: 3 }).missed).toBe(true);
  expect([2, 3].map((final) => fold(first, { kind: 'completed', reason: 'COMPLETED', final }).missed)).toEqual([
    false,
    true,
  ]);
});

const marker = { lro_status: 'PENDING', operation_name: 'operations/x' };

test.each([
  marker,
  { output: marker },
  { output: JSON.stringify(marker) },
  { result: { value: marker } },
  { rpc_calls: [{}, { pending_lro: marker }] },
  { stdout: `starting\n${JSON.stringify(marker)}\n` },
  { status: 'PENDING', name: 'operations/x' },
])('long work is found in %j', (response) => {
  expect(findPendingWork(response, 'copy_app')).toEqual([
    { kind: 'operation', name: 'operations/x', type: 'copy_app' },
  ]);
});

test('sample JSON in an answer starts no work, and a real marker does', () => {
  const samples = '{"job_id": "J-1001", "status": "RUNNING"} and {"status":"PENDING","operation":"refund"}';
  const real = '{"status":"PENDING","operation":"operations/op-1"}';
  expect(pendingWorkInText(`${samples} ${real}`)).toMatchObject([{ name: 'operations/op-1' }]);
});
