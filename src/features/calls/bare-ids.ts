import { normalise } from '../../ui/normalise.js';

// A call's id is whatever the caller's side made up, so a word can only be guessed to be one. Google has the last word.

/** With its dots, so that a file's name or a version is one word. */
const WORD = /[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?/g;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
/** What stands before an id: "call", "Call ID:", "conversation #". Arc's own tool calls have ids too. */
const CUE = /(?<!(?:tool|function|api)[\s_-])\b(?:call|conversation)s?(?:[\s_-]?ids?)?(?: is)?[\s:=#*_`"'(]+$/i;
const OPENING_QUOTE = /[`"']$/;
const CUE_CHARS = 40;
const [LEAST_CHARS, MOST_CHARS] = [5, 128];

export interface BareId {
  id: string;
  /** The person says that it is a call, so they are told if it is not found. */
  isMeant: boolean;
}

/** Nobody would make such a word up. Commit hashes and the ids of other things pass too. */
function looksGenerated(word: string): boolean {
  const isMixed = (part: string): boolean => /\d/.test(part) && /[a-z]/i.test(part);
  const isRandom = (part: string): boolean =>
    /^[\da-f]{8,}$/i.test(part) || (part.length >= 12 && /\d[a-z]+\d/i.test(part));
  return UUID.test(word) || word.split(/[_-]/).some((part) => isMixed(part) && isRandom(part));
}

/** Without addresses, paths and mentions. */
function plainWords(text: string): string {
  return normalise(text)
    .replace(/[!-~]+/g, (run) => (/[/@]/.test(run) ? '|' : run))
    .replace(/\.{2,}/g, ' ');
}

/** The words of a text that may be ids of calls, the likeliest first. An id that opens a thread by itself is meant as one. */
export function bareIdsIn(text: string, opensThread = false): BareId[] {
  const plain = plainWords(text);
  const words = [...plain.matchAll(WORD)];
  const found = words.flatMap(({ 0: id, index }) => {
    if (id.length < LEAST_CHARS || id.length > MOST_CHARS || id.includes('.') || !/\d/.test(id)) return [];
    const before = plain.slice(Math.max(0, index - CUE_CHARS), index);
    const [isCued, isGenerated] = [CUE.test(before) || /^call-/i.test(id), looksGenerated(id)];
    const isAlone = words.length === 1;
    if (!isCued && !isGenerated && !isAlone && !OPENING_QUOTE.test(before)) return [];
    const isMeant = (isCued && isGenerated) || (opensThread && isAlone && UUID.test(id));
    return { id, isMeant, rank: Number(isCued) * 2 + Number(isGenerated) };
  });
  return found.toSorted((a, b) => b.rank - a.rank).map(({ id, isMeant }) => ({ id, isMeant }));
}
