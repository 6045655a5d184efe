import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ownName } from '../../src/google/names.js';
import { readStream } from '../../src/google/read-stream.js';

async function read(chunks: Iterable<Uint8Array>) {
  const events = [];
  for await (const event of readStream(Readable.from(chunks), new AbortController().signal)) events.push(event);
  return events;
}

test('any framing, cut at any bytes, gives the same events', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1, maxLength: 6 }),
      fc.constantFrom('\n\n', '\r\n\r\n', '\n\n: ping\n\ndata:\n\n'),
      fc.constantFrom('data: ', 'data:'),
      fc.integer({ min: 1, max: 9 }),
      async (texts, gap, field, size) => {
        const bytes = Buffer.from(texts.map((textChunk) => field + JSON.stringify({ textChunk })).join(gap));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );
        expect(await read(chunks)).toEqual(texts.map((text) => ({ kind: 'text', text })));
      },
    ),
    { seed: 1, numRuns: 100 },
  ));

test('a JSON array is read too, an unknown event only counts, and an odd one is marked', async () => {
  const body = JSON.stringify(
    [{ textChunk: 'a', extra: 1 }, { newKind: {}, sequenceNumber: '2' }, { toolCall: 7 }],
    null,
    2,
  );
  expect(await read([Buffer.from(body)])).toEqual([
    { kind: 'text', text: 'a' },
    { kind: 'other', sequence: 2 },
    { kind: 'unreadable' },
  ]);
});

test.each([
  ['operations/x', 'projects/p/locations/us/operations/x'],
  ['projects/123/locations/us/operations/x', 'projects/p/locations/us/operations/x'],
  ['projects/p/locations/us/apps/a/evaluationRuns/r', 'projects/p/locations/us/apps/a/evaluationRuns/r'],
  ['projects/q/locations/us/operations/x', undefined],
  ['projects/p/locations/us/operations/x:cancel', undefined],
  ['projects/p/locations/us/operations/x?alt=media', undefined],
  ['projects/p/locations/us/apps/a/assistantSessions/s', undefined],
])('the name %s is fetched as %s', (name, fetched) => {
  expect(ownName('projects/p/locations/us/apps/a', name)).toBe(fetched);
});

test.each([
  ['one line', 'data: ', 'x'.repeat(65_536)],
  ['data lines', '', `data: ${'x'.repeat(1000)}\n`.repeat(64)],
  ['long bare lines', '', `${'x'.repeat(1000)}\n`.repeat(64)],
  ['short bare lines', '', 'x\n'.repeat(1000)],
])('an event that never ends is refused: %s', async (_, start, chunk) => {
  function* endless() {
    yield Buffer.from(start);
    for (;;) yield Buffer.from(chunk);
  }
  await expect(read(endless())).rejects.toMatchObject({ outcome: 'unknown', fault: { reason: 'too_large' } });
});

test('the limit is on one event, not on the stream', async () => {
  const event = Buffer.from(`data: {"textChunk":"${'x'.repeat(1_000_000)}"}\n\n`);
  expect(await read(Array.from({ length: 10 }, () => event))).toHaveLength(10);
});
