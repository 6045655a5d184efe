// The one place that decides when two things that people typed are the same. What it returns is for comparing: words
// that go on to Arc or to the agent stay as typed.

/** Zero-width and bidi marks, variation selectors, the soft hyphen, controls, and Arabic's tatweel and vowel marks. */
const UNSEEN =
  /[\p{Default_Ignorable_Code_Point}\p{Cf}\u0640]|[\u0610-\u061A\u064B-\u0652\u0670\u06D6-\u06ED]|[^\P{Cc}\p{White_Space}]/gu;

/** Punctuation that NFKC leaves alone, with its ASCII counterpart. */
const PUNCTUATION: [RegExp, string][] = [
  [/[‘’‚‛‹›ʼ]/g, "'"],
  [/(?!')[\p{Quotation_Mark}《》〈〉]/gu, '"'],
  [/[、،]/g, ','],
  [/[。۔।]/g, '.'],
  [/؛/g, ';'],
  [/؟/g, '?'],
  [/[—―]/g, ' - '],
  [/[\p{Pd}−]/gu, '-'],
];

const DIGIT = /\p{Nd}/u;

/** Unicode keeps each script's digits in a row, from zero to nine. */
function digitValue(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (DIGIT.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

/** One width and nothing invisible. Spaces and punctuation stay, for a text in which they are syntax. */
export function asItLooks(text: string): string {
  return text.normalize('NFKC').replace(UNSEEN, '').normalize();
}

/**
 * A text as its reader sees it: one width, ASCII digits, spaces and punctuation, and nothing invisible. It keeps case
 * and line breaks, so it also serves for ids and addresses.
 */
export function normalise(text: string): string {
  return PUNCTUATION.reduce((result, [marks, ascii]) => result.replace(marks, ascii), asItLooks(text))
    .replace(/[^\P{Nd}0-9]/gu, digitValue)
    .replace(/[^\P{White_Space}\n]+/gu, ' ')
    .trim();
}

/** Accents and the hamza, which people leave out. Japanese voicing marks make another word, so they stay. */
const ACCENTS = /[\u0300-\u036F\u0653-\u065F\u20E3]/gu;
const EMOJI_CODE = /:(?:[a-z+-][\w+-]*):/g;
/** A sign before a word makes it a name, as in "#status". */
const NO_WORD = /[#@$](?!\p{L})|[^\p{L}\p{M}\p{N}#@$]/gu;

/** Only the words, in lower case with one space between them: no accents, punctuation, formatting marks or emoji. */
export function bareWords(text: string): string {
  const plain = normalise(text).normalize('NFD').replace(ACCENTS, '');
  // By way of capitals, so that "ß" is "ss".
  const lower = plain.toLowerCase().toUpperCase().toLowerCase().replaceAll('ς', 'σ').normalize();
  return lower.replace(EMOJI_CODE, ' ').replace(NO_WORD, ' ').replace(/ +/g, ' ').trim();
}

/** The words of a text, each as typed. */
export function typedWords(text: string): string[] {
  return text.split(/\p{White_Space}+/u).filter(normalise);
}

/** An id, an address or a number, without the quotes, formatting marks and punctuation around it. */
export function bareName(text: string): string {
  const [, before = '', name = ''] = /^([ \n`"'<([*~_,¡]*)([^]*)$/.exec(normalise(text)) ?? [];
  // An id may end in an underscore.
  const closing = ` \n\`"'>)]*~.,;:!${before.includes('_') ? '_' : ''}`;
  return name.slice(0, name.split('').findLastIndex((char) => !closing.includes(char)) + 1);
}

type Likeness = (text: string) => string;

/** From the strictest to the loosest, so that two names which differ only in punctuation can both be typed. */
export const AS_SPELT: Likeness[] = [(text) => text, (text) => bareName(text).toLowerCase()];
export const LOOSELY: Likeness[] = [...AS_SPELT, bareWords, (text) => bareWords(text).replaceAll(' ', '')];

/** The things that a typed name fits best. */
export function named<T>(
  things: readonly T[],
  typed: string,
  namesOf: (thing: T) => (string | undefined)[],
  likenesses = LOOSELY,
): T[] {
  for (const likeness of likenesses) {
    const wanted = likeness(typed);
    const found = things.filter((thing) => wanted && namesOf(thing).some((name) => name && likeness(name) === wanted));
    if (found.length > 0) return found;
  }
  return [];
}

export function isQuestion(text: string): boolean {
  return /\?[ !*_~]*$/.test(normalise(text).slice(-20));
}

export function isQuote(char: string): boolean {
  return /^["'`]$/.test(normalise(char));
}

/** What stands between two marks that enclose the whole text, as typed. */
function between(text: string, isPair: (open: string, close: string) => boolean): string | undefined {
  const chars = Array.from(text);
  const [first, last] = [chars.findIndex(normalise), chars.findLastIndex(normalise)];
  const [open, close] = [normalise(chars[first] ?? ''), normalise(chars[last] ?? '')];
  if (first === last || !isPair(open, close)) return undefined;
  const inner = chars.slice(first + 1, last).join('');
  // In "a" or "b" the outer quotes are no pair. A mark within a word, such as an apostrophe, closes nothing.
  const loose = normalise(inner).replace(/(?<=[\p{L}\p{N}])['_](?=[\p{L}\p{N}])/gu, '');
  return loose.includes(close) ? undefined : inner;
}

/** What stands in quotes of any language, if the whole text does. */
export function inQuotes(text: string): string | undefined {
  return between(text, (open, close) => isQuote(open) && open === close);
}

/** As typed, but without Slack's formatting marks around the whole. */
export function unformatted(text: string): string {
  const inner = between(text, (open, close) => /^[*_~]$/.test(open) && open === close);
  return inner === undefined ? text.trim() : unformatted(inner);
}

/** The same without quotes, or the brackets of a usage line, around the whole. */
export function unwrapped(text: string): string {
  const plain = unformatted(text);
  return (inQuotes(plain) ?? between(plain, (open, close) => open + close === '<>') ?? plain).trim();
}
