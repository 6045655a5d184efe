/** Slack's limits for a table, which it also applies to those that it finds in Markdown. */
export const TABLE = { rows: 100, columns: 20, charsPerMessage: 10_000 } as const;

/** Offsets of the pipes that divide a row. In GFM a code span does not protect them. */
export function dividers(row: string): number[] {
  return [...row.matchAll(/\\[\\|]|\|/g)].filter((match) => match[0] === '|').map((match) => match.index);
}

export function cellCount(row: string): number {
  const text = row.trim();
  return dividers(text).filter((offset) => offset > 0 && offset < text.length - 1).length + 1;
}

/** The row of dashes under a header. */
export function isDelimiterRow(row: string): boolean {
  if (!/^[-|: \t]+$/.test(row) || !/[|:]/.test(row)) return false;
  const cells = row.trim().replace(/^\||\|$/g, '');
  return cells.split('|').every((cell) => /^:?-+:?$/.test(cell.trim()));
}
