import { bareWords, normalise } from '../ui/normalise.js';
import { EVERYWHERE, LANGUAGES, type Language } from './stop-languages.js';

// A stop that is taken for a request waits behind the very turn that it means. A request that is taken for a stop ends
// a turn and is not sent. So a word counts by how surely it means stop.

const STRENGTHS = ['stop', 'cancel', 'everyday'] as const;
type Strength = (typeof STRENGTHS)[number];
type Role = keyof Language;

export interface StopSaid {
  /** The field of `Language` that its surest word is from. */
  strength: Strength;
  /** It has a reason or other words with it, as in "Stop, wrong app". */
  hasMore: boolean;
}

const MOST_CHARS = 300;
const MOST_CHARS_BEFORE = 60;

/** These scripts put no space between a word and its neighbours, or not reliably. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;
const LETTER = '[\\p{sc=Latin}\\p{sc=Arabic}\\d]';

interface Vocabulary {
  /** By phrase, without its spaces. */
  roles: Map<string, Role>;
  /** Finds the longest phrase at each place. */
  pattern: RegExp;
}

/** A phrase with several roles has the first. */
function vocabularyOf(languages: Partial<Language>[], roles: Role[]): Vocabulary {
  const phrases = roles.flatMap((role) =>
    languages.flatMap((language) => language[role]?.split(',') ?? []).map((each) => [bareWords(each), role] as const),
  );
  const longestFirst = phrases.map(([phrase]) => phrase).toSorted((a, b) => b.length - a.length);
  const spaced = longestFirst.filter((phrase) => !UNSPACED.test(phrase));
  const unspaced = longestFirst.filter((phrase) => UNSPACED.test(phrase)).map((each) => each.replaceAll(' ', ' ?'));
  const sources = [`(?<!${LETTER})(?:${spaced.join('|')})(?!${LETTER})`, ...unspaced];
  return {
    roles: new Map(phrases.map(([phrase, role]) => [phrase.replaceAll(' ', ''), role] as const).toReversed()),
    pattern: new RegExp(sources.join('|'), 'gu'),
  };
}

const ALL = Object.values(LANGUAGES);
/** A clause is read in one language at a time: "no" may stand before "stop", but not before "pare". */
const VOCABULARIES = ALL.map((each) => vocabularyOf([each, EVERYWHERE], [...STRENGTHS, 'wrong', 'polite', 'filler']));
const NO = vocabularyOf(ALL, ['no']);
const CONDITION = vocabularyOf(ALL, ['condition']).pattern;
const AND = vocabularyOf(ALL, ['and']).pattern;

/** The roles of a clause's phrases, if it holds nothing else. */
function rolesIn(words: string, { roles, pattern }: Vocabulary): Role[] | undefined {
  if (words.replace(pattern, '').trim()) return undefined;
  return (words.match(pattern) ?? []).flatMap((phrase) => roles.get(phrase.replaceAll(' ', '')) ?? []);
}

/** With none of these, it is a courtesy or an exclamation. */
interface Clause {
  words: string;
  strength?: Strength;
  isReason?: boolean;
  isUnknown?: boolean;
}

function clauseOf(text: string): Clause {
  // "Stooop" is a key held down.
  const words = bareWords(text).replace(/(\p{L})\1{2,}/gu, '$1');
  const readings = [...VOCABULARIES, NO]
    .map((vocabulary) => rolesIn(words, vocabulary))
    .filter((roles) => roles !== undefined)
    // "Para eso" is "for that".
    .filter((roles) => roles.includes('stop') || !(roles.includes('everyday') && roles.includes('filler')));
  if (readings.length === 0) return { words, isUnknown: true };
  const all = readings.flat();
  return { words, strength: STRENGTHS.find((each) => all.includes(each)), isReason: all.includes('wrong') };
}

/** Quotations and code are spoken of, not said. */
const QUOTED = /^>.*$|```[^]*?(?:```|$)|`[^`]*`|"[^"]*"|(?<!\p{L})'[^']*'(?!\p{L})/gmu;
const CLAUSE_END = /[,;!?\n]|\.(?![a-z\d])|\.{2,}|--| - /i;

function clausesOf(text: string): Clause[] {
  return text.split(CLAUSE_END).map(clauseOf);
}

/** "Stop, help and start are the keywords" */
function isList(text: string): boolean {
  const [, first, second = '', comma] = /^\s*([^\s,]+), ?([^,]+)(,)?/.exec(text) ?? [];
  if (!first) return false;
  const { words, isUnknown } = clauseOf(second);
  const and = words.search(AND);
  const item = (and > 0 ? words.slice(0, and) : comma ? words : '').trim();
  return !!isUnknown && !!item && !item.includes(' ') && (!UNSPACED.test(item) || item.length <= 4);
}

/** "Stop, I meant prod" or "Not that one. Stop!": one clause is a stop by itself, beside words that may be anything. */
function strengthBesideMore(text: string): Strength | undefined {
  const spoken = text.replace(QUOTED, 'quoted');
  if (isList(spoken)) return undefined;
  const clauses = clausesOf(spoken).filter(({ strength, isReason, isUnknown }) => strength || isReason || isUnknown);
  const [first, second] = clauses;
  const mayComeLast = clauses.length === 2 && text.length < MOST_CHARS_BEFORE && !first?.words.match(CONDITION);
  const strength = first?.strength ?? (mayComeLast ? second?.strength : undefined);
  return strength === 'everyday' && !clauses.some(({ isReason }) => isReason) ? undefined : strength;
}

/** Whether a typed text asks for a stop, and how surely. The caller knows whether there is anything to stop. */
export function stopIn(typed: string): StopSaid | undefined {
  const text = normalise(typed.slice(0, MOST_CHARS));
  const clauses = clausesOf(text);
  const isAllKnown = typed.length <= MOST_CHARS && !clauses.some(({ isUnknown }) => isUnknown);
  const strength = isAllKnown
    ? STRENGTHS.find((each) => clauses.some((clause) => clause.strength === each))
    : strengthBesideMore(text);
  return strength && { strength, hasMore: !isAllKnown || clauses.some(({ isReason }) => isReason) };
}

/** It is a stop even where nothing seems to run. */
export function isSureStop(said: StopSaid | undefined): boolean {
  return said?.strength === 'stop' && !said.hasMore;
}
