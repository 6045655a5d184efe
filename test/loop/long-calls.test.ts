import { expect, test } from 'vitest';
import { MOST_CHARS, transcriptOf } from '../../src/features/calls/transcript.js';
import type { CallTurn } from '../../src/google/conversations.js';
import { appMessage } from '../../src/google/messages.js';
import { traceOf } from '../../src/google/spans.js';

const FAILED = { toolResponse: { displayName: 'lookup', response: { error: 'down' } } };
const HANDOVER = { toolCall: { displayName: 'end_session', args: { session_escalated: true } } };

function turn(words: string, chunks: object[] = [], more: Partial<CallTurn['trace']> = {}): CallTurn {
  const messages = [
    { role: 'user', chunks: [{ text: words }] },
    { role: 'Desk', chunks },
  ].map((each) => appMessage.parse(each));
  return { messages, trace: { ...traceOf({}, messages), ...more } };
}

const of = (turns: CallTurn[]) => transcriptOf({ startTime: '', turns });
const talk = (count: number, more = {}) =>
  Array.from({ length: count }, (_, index) => turn(`said ${index + 1} ${'word '.repeat(80)}`, [], more));
const keptIn = (text: string) => [...text.matchAll(/^\[Turn (\d+)[.\]]/gm)].map(([, number]) => Number(number));

test('a short call goes whole', () => {
  expect(of([turn('hello')])).toEqual({ text: 'Caller: "hello"' });
});

test('a long one keeps its opening, its end, and the turns around each sign', () => {
  const turns = talk(200)
    .with(69, turn('again', [FAILED]))
    .with(149, turn('a person!', [HANDOVER]));
  const { text, cut } = of(turns);
  expect(keptIn(text)).toEqual(expect.arrayContaining([1, 2, 68, 69, 70, 71, 72, 148, 149, 150, 151, 200]));
  expect(text).toMatch(/\[Turn 70\. A tool failed\].*\[Turns 7\d to 14\d of 200 left out\].*\[Turn 150\. Handed/s);
  expect(cut).toEqual({ kept: keptIn(text).length, of: 200, hasTrouble: true });
  expect(text.length).toBeGreaterThan(MOST_CHARS * 0.9);
});

test('a sign in every turn does not crowd out a rarer one', () => {
  const { text } = of(talk(200, { latencyMs: 9_000 }).with(149, turn('a person!', [HANDOVER])));
  expect(keptIn(text)).toEqual(expect.arrayContaining([1, 149, 150, 151, 200]));
});

test('one huge line is cut, and the other turns stay whole', () => {
  const { text, cut } = of([turn('hello'), turn('😀'.repeat(500_000), [{ text: 'Sorry?' }]), turn('bye')]);
  expect(text).toMatch(/"hello".*😀… \[the rest of this line is left out\]\nAgent "Desk": "Sorry\?".*"bye"/su);
  expect(cut).toEqual({ kept: 3, of: 3, hasTrouble: false });
});

test('one huge turn keeps the lines around its trouble', () => {
  const chunks: object[] = Array.from({ length: 5_000 }, (_, index) => ({ text: `step ${index}` }));
  const { text } = of([turn('hello', chunks.with(2_500, FAILED))]);
  expect(text).toMatch(/"hello".*of 5001 left out.*step 2499"\nThe tool "lookup" returns.*step 2501.*step 4999/s);
});

test('any call fits, keeps every kind of sign, and accounts for each turn once', () => {
  let seed = 7;
  const below = (most: number) => (seed = (seed * 48_271) % 2_147_483_647) % most;
  const words = () => '<é '.repeat(below([5, 100, 3_000][below(3)]));
  const troubled = () => [
    turn(words(), [{ text: words() }, FAILED]),
    turn(words(), [HANDOVER, { text: words() }]),
    turn(words(), [{ text: `${words()} default_api.x()` }]),
    turn(words(), [], { latencyMs: 4_000, unknownGuardrails: 1 }),
    turn(words(), [], { guardrails: [{ name: 'Safety', reason: words() }] }),
  ];
  for (let round = 0; round < 60; round++) {
    const chatter = () => Array.from({ length: below(12) }, () => ({ text: words() }));
    const turns = Array.from({ length: below(40) }, () => turn(words(), chatter()));
    for (const each of troubled()) turns.splice(below(turns.length + 1), 0, each);
    const { text, cut } = of(turns);
    expect(text.length).toBeLessThanOrEqual(MOST_CHARS);
    expect(text).not.toContain('<');
    if (!cut) continue;
    for (const sign of ['A tool failed', 'Handed to', 'Code was', 'Waited over', 'A guardrail fired'])
      expect(text).toContain(`. ${sign}`);
    const counted = [...text.matchAll(/^\[Turns? (\d+)(?: to (\d+))?/gm)].flatMap(([, from, to = from]) =>
      Array.from({ length: Number(to) - Number(from) + 1 }, (_, index) => Number(from) + index),
    );
    expect(counted).toEqual(turns.map((_, index) => index + 1));
  }
});
