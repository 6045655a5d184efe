import { z } from 'zod';
import { looseJson, looseList, looseText } from '../../google/json.js';
import { parseChart } from './console-chart.js';
import type { ConsoleCard } from './state.js';

export function cellText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '');
}

/** Every row gets a cell for each column, even an empty row. */
const MOST_COLUMNS = 100;

const input = z.object({
  title: looseText,
  summary: looseText,
  metrics: looseList(z.object({ label: looseText, value: z.unknown().optional() })),
  table_columns: looseList(z.object({ field: looseText, header: looseText })).transform((all) =>
    all.slice(0, MOST_COLUMNS),
  ),
  table_rows: looseList(looseJson),
  chart: looseJson,
});

/** The figures in a call of `render_console_card`. */
export function parseConsoleCard(args: unknown): ConsoleCard | undefined {
  const card = input.safeParse(args).data;
  return (
    card && {
      title: card.title,
      summary: card.summary,
      metrics: card.metrics.map(({ label, value }) => ({ label, value: cellText(value) })),
      headers: card.table_columns.map((column) => column.header || column.field),
      rows: card.table_rows.map((row) => card.table_columns.map((column) => cellText(row[column.field]))),
      chart: parseChart(card.chart, card.title),
    }
  );
}
