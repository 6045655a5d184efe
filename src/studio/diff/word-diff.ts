import { align, type Run } from './align.js';

/** A word, a stretch of spaces, or any other character. Scripts that use no spaces go character by character. */
const TOKEN = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}_]){1,100}\p{M}*|\s+|[^]\p{M}*/gu;
/** Six words, with their spaces. */
const CONTEXT_TOKENS = 12;
const MOST_EDITS = 100;

/**
 * Two states of a long line, cut down to the words that changed and a few around them: `[-old-]` in the first and
 * `[+new+]` in the second. Undefined if they are equal, or too unlike for marks to help.
 */
export function markWords(before: string, after: string): [string, string] | undefined {
  if (before === after) return undefined;
  const [old, current] = [before.match(TOKEN) ?? [], after.match(TOKEN) ?? []];
  if (!areAlike(old, current)) return undefined;
  const runs = joinNeighbours(align(old, current, String, MOST_EDITS));
  const sameChars = runs.reduce((sum, run) => sum + ('same' in run ? run.same.join('').length : 0), 0);
  if (sameChars < Math.min(before.length, after.length) / 3) return undefined;
  const side = (kind: 'removed' | 'added', sign: string): string =>
    runs
      .map((run, index) => {
        if ('same' in run) return shorten(run.same, index > 0, index < runs.length - 1);
        return run[kind].length > 0 ? `[${sign}${run[kind].join('')}${sign}]` : '';
      })
      .join('');
  return [side('removed', '-'), side('added', '+')];
}

/** A quick test that spares rewritten lines the costly alignment: do they share short phrases? */
function areAlike(a: string[], b: string[]): boolean {
  const phrases = (tokens: string[]): string[] => tokens.map((token, at) => token + tokens[at + 1] + tokens[at + 2]);
  const known = new Set(phrases(a));
  return phrases(b).filter((phrase) => known.has(phrase)).length >= Math.min(a.length, b.length) / 3;
}

/** Changed words with only a space between them read better as one change. */
function joinNeighbours(runs: Run<string>[]): Run<string>[] {
  const joined: Run<string>[] = [];
  for (const run of runs) {
    const [earlier, gap] = [joined.at(-2), joined.at(-1)];
    const isSpace = gap && 'same' in gap && gap.same.length === 1 && gap.same[0]?.trim() === '';
    if (!isSpace || 'same' in run || !earlier || 'same' in earlier) {
      joined.push(run);
      continue;
    }
    joined.pop();
    earlier.removed.push(gap.same.join('') + run.removed.join(''));
    earlier.added.push(gap.same.join('') + run.added.join(''));
  }
  return joined;
}

function shorten(tokens: string[], followsChange: boolean, leadsToChange: boolean): string {
  const lead = followsChange ? tokens.slice(0, CONTEXT_TOKENS) : [];
  const trail = leadsToChange ? tokens.slice(-CONTEXT_TOKENS) : [];
  if (lead.length + trail.length + 2 >= tokens.length) return tokens.join('');
  const gap = followsChange && leadsToChange ? ' … ' : '…';
  return lead.join('').trimEnd() + gap + trail.join('').trimStart();
}
