export type Cell = string | number;

/** A spreadsheet takes a cell that begins with one of these signs for a formula, and one with a digit for a number or date. */
function cell(value: Cell): string {
  if (typeof value === 'number') return String(value);
  const isTaken = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]|^[\d\s.,:/%e-]+$/i.test(value);
  return `"${isTaken ? "'" : ''}${value.replaceAll('"', '""')}"`;
}

/** One row, in which text stays text. */
export function csvLine(row: Cell[]): string {
  return `${row.map(cell).join(',')}\r\n`;
}

/** The byte order mark tells Excel that this is UTF-8. */
export function csvFile(header: string[], lines: string[]): string {
  return `\uFEFF${csvLine(header)}${lines.join('')}`;
}
