// Cuts a list of texts to a size, around those that show trouble. It serves a call's turns, and the lines of one turn.

/** Room for one line that says what is left out. */
const GAP_CHARS = 60;

export interface Piece {
  length: number;
  /** The kinds of trouble that it shows. */
  signs: readonly string[];
  /** Its text, in at most so many characters. */
  within(mostChars: number): string;
}

/** The greatest length at which all pieces fit, if the longer ones are cut to it. */
function fairShare(pieces: Piece[], mostChars: number): number {
  let left = mostChars - pieces.length + 1;
  for (const [index, length] of pieces
    .map((piece) => piece.length)
    .toSorted((a, b) => a - b)
    .entries()) {
    const share = Math.floor(left / (pieces.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}

/**
 * The pieces' places, the most needed first: the opening, the first of each kind of trouble and the end, and outwards
 * from those. A trouble that repeats comes later, or fifty slow answers would crowd out what led to one handover.
 */
function byNeed(pieces: Piece[]): number[] {
  const seen = new Set<string>();
  const ranks = pieces.map(({ signs }, index) => {
    const isFirst = signs.some((sign) => !seen.has(sign));
    for (const sign of signs) seen.add(sign);
    if (index === 0 || isFirst) return 0;
    return index === pieces.length - 1 ? 0.5 : signs.length > 0 ? 1.75 : Infinity;
  });
  const places = [...ranks.keys()];
  const rankOf = (index: number): number => ranks[index] ?? Infinity;
  for (const index of places) ranks[index] = Math.min(rankOf(index), rankOf(index - 1) + 1);
  for (const index of places.toReversed()) ranks[index] = Math.min(rankOf(index), rankOf(index + 1) + 1);
  return places.toSorted((a, b) => rankOf(a) - rankOf(b));
}

/** Long pieces are shortened first, though not below `leastChars`. Then pieces are left out, and `noun` names them. */
export function cutAround(
  pieces: Piece[],
  mostChars: number,
  leastChars: number,
  noun: 'Turn' | 'Line',
): { text: string; kept: number } {
  const share = fairShare(pieces, mostChars);
  if (share >= leastChars) return { text: pieces.map((piece) => piece.within(share)).join('\n'), kept: pieces.length };

  const kept = new Map<number, string>();
  let left = mostChars - GAP_CHARS;
  for (const index of byNeed(pieces)) {
    const text = pieces[index]?.within(leastChars) ?? '';
    // It opens a gap, narrows one or closes one.
    const gaps =
      1 - Number(index === 0 || kept.has(index - 1)) - Number(index === pieces.length - 1 || kept.has(index + 1));
    left -= text.length + 1 + gaps * GAP_CHARS;
    if (left < 0) break;
    kept.set(index, text);
  }
  const gap = (from: number, to: number): string[] => {
    const which = to - from === 1 ? `${noun} ${to}` : `${noun}s ${from + 1} to ${to}`;
    return to > from ? [`[${which} of ${pieces.length} left out]`] : [];
  };
  const places = [...kept.keys()].toSorted((a, b) => a - b);
  const lines = [...places, pieces.length].flatMap((index, at) =>
    gap((places[at - 1] ?? -1) + 1, index).concat(kept.get(index) ?? []),
  );
  return { text: lines.join('\n'), kept: kept.size };
}
