/** Slack's limits for a table, which it also applies to those that it finds in Markdown. */
export const TABLE = { rows: 100, columns: 20, charsPerMessage: 10_000 } as const;

/** Offsets of the pipes that divide a row. In GFM a code span does not protect them. */
export function dividers(row: string): number[] {
  const offsets: number[] = [];
  for (let at = 0; at < row.length; at++) {
    if (row[at] === '\\') at++;
    else if (row[at] === '|') offsets.push(at);
  }
  return offsets;
}

export function cellCount(row: string): number {
  // `trim` would also take a no-break space, which is a cell's content.
  const text = row.replace(/^[ \t]+|(?<![ \t])[ \t]+$/g, '');
  return dividers(text).filter((offset) => offset > 0 && offset < text.length - 1).length + 1;
}

/** The row of dashes under a header. */
export function isDelimiterRow(row: string): boolean {
  if (!/^[-|: \t]+$/.test(row) || !/[|:]/.test(row)) return false;
  const cells = row.trim().replace(/^\||\|$/g, '');
  return cells.split('|').every((cell) => /^:?-+:?$/.test(cell.trim()));
}
