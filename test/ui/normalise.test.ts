import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stopIn } from '../../src/conversation/stop-words.js';
import { parsePeriod } from '../../src/features/history/period.js';
import { parseVariables } from '../../src/features/test-chat/variables.js';
import { bareName, bareWords, named, normalise, unwrapped } from '../../src/ui/normalise.js';

const RUNS = { seed: 7, numRuns: 300 };
const UNSEEN = ['', '', '', '\u200b', '\u200d', '\u200f', '\u202b', '\u2066', '\ufe0f', '\u00ad', '\ufeff', '\u0640'];
const SPACES = [' ', '  ', '\u00a0', '\u3000', '\u202f', '\t'];
const ZEROS = [0x30, 0xff10, 0x660, 0x6f0, 0x966, 0xe50, 0x1d7d8];
const PAIRS = ['', '**', '__', '~~', '``', '""', '“”', '„“', '«»', '「」', '‘’', '（）'];
const ENDS = ['', '.', '!', '。', '！', '…', '،'];

function forms(char: string): string[] {
  if (char === ' ') return SPACES;
  if (/\d/.test(char)) return ZEROS.map((zero) => String.fromCodePoint(zero + Number(char)));
  if (char === '-') return ['-', '‐', '‑', '–', '－'];
  if (!/[a-z]/.test(char)) return [char];
  return [char, char.toUpperCase()].flatMap((each) => [each, String.fromCodePoint(each.charCodeAt(0) + 0xfee0)]);
}

/** The same words as another keyboard, or a paste, may leave them. */
function disguised(text: string) {
  const chars = Array.from(text).flatMap((char) => [fc.constantFrom(...forms(char)), fc.constantFrom(...UNSEEN)]);
  return fc
    .tuple(fc.tuple(...chars), fc.constantFrom(...PAIRS), fc.constantFrom(...ENDS))
    .map(([parts, [open = '', close = ''], end]) => `${open}${parts.join('')}${close}${end}`);
}

function holds(text: string, check: (typed: string) => unknown) {
  fc.assert(
    fc.property(disguised(text), (typed) => void check(typed)),
    RUNS,
  );
}

test('a name is found in any disguise, and no other is', () => {
  const names = ['prod', 'prod-2', 'phone line 10', 'phone line 1', '本番'];
  for (const name of names) holds(name, (typed) => expect(named(names, typed, (each) => [each])).toEqual([name]));
});

test('so are a stop, a page and a date', () => {
  for (const words of ['stop', 'bitte stopp', 'توقف', '止めてください'])
    holds(words, (typed) => expect(stopIn(typed)).toEqual({ strength: 'stop', hasMore: false }));
  holds('12', (typed) => expect(bareName(typed)).toBe('12'));
  const now = Date.UTC(2026, 8, 1);
  for (const date of ['2026-07-01', '1 july 2026', '2026年7月1日'])
    holds(date, (typed) => expect(parsePeriod(typed, '', now)).toMatchObject({ from: Date.UTC(2026, 6, 1) }));
});

test('normalising twice changes nothing, whatever the text', () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => {
    expect(normalise(normalise(text))).toBe(normalise(text));
    expect(bareWords(normalise(text))).toBe(bareWords(text));
  });
  fc.assert(property, RUNS);
});

test('names that differ only in punctuation or voicing stay apart', () => {
  const names = ['v1.2', 'v12', 'v1-2', 'カート', 'カード'];
  for (const name of names) expect(named(names, `*${name}*`, (each) => [each])).toEqual([name]);
  expect(named(names, 'v1 2', (each) => [each])).toEqual(['v1.2', 'v1-2']);
  expect(named(['!'], '?', (each) => [each])).toEqual([]);
});

test.each([
  ['\u200f«Ｇrüße, ５»', 'Ｇrüße, ５'],
  ['*“it’s lost”*', 'it’s lost'],
  ['‘it’s lost’', 'it’s lost'],
  ['"a" or "b"', '"a" or "b"'],
  ['_snake_case_', 'snake_case'],
])('%j is passed on as %j', (typed, words) => expect(unwrapped(typed)).toBe(words));

test.each(['„50667“', '«50667»', '»50667«', '「50667」', '”50667”', '‚50667‘', '＂50667＂'])(
  'the test variable zip = %s is text',
  (value) => expect(parseVariables(`zip = ${value}`)).toEqual({ zip: '50667' }),
);

test('a test variable keeps its words as typed, and every digit', () => {
  const lines = [
    'caller = {"id": 12345678901234567890, "rate": [0.12345678901234567891, 1.50, 1e400, 1e-400, 2e3], "n": "1e400"}',
    'curled = {„name“： «Ｏ’Neil», “id”: 9007199254740993}',
    'said = she said “no”',
    'ａｇｅ\u200b＝４２',
    'long = 0.30000000000000000001',
    'code = 12e4',
    'none = null',
  ];
  expect(parseVariables(lines.join('\n'))).toEqual({
    caller: { id: '12345678901234567890', rate: ['0.12345678901234567891', 1.5, '1e400', '1e-400', 2000], n: '1e400' },
    curled: { name: 'Ｏ’Neil', id: '9007199254740993' },
    said: 'she said “no”',
    age: 42,
    long: '0.30000000000000000001',
    code: '12e4',
    none: null,
  });
  expect(parseVariables('{“id”: 12345678901234567890}')).toEqual({ id: '12345678901234567890' });
});
