import { z } from 'zod';
import { json, list, text } from '../google/json.js';
import type { ConsoleCard } from './state.js';

export function cellText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '');
}

const input = z.object({
  title: text,
  summary: text,
  metrics: list(z.object({ label: text, value: z.unknown().optional() })),
  table_columns: list(z.object({ field: text, header: text })),
  table_rows: list(json),
});

/** The figures in a call of `render_console_card`. Its chart only draws the same figures. */
export function parseConsoleCard(args: unknown): ConsoleCard | undefined {
  const card = input.safeParse(args).data;
  return (
    card && {
      title: card.title,
      summary: card.summary,
      metrics: card.metrics.map(({ label, value }) => ({ label, value: cellText(value) })),
      headers: card.table_columns.map((column) => column.header || column.field),
      rows: card.table_rows.map((row) => card.table_columns.map((column) => cellText(row[column.field]))),
    }
  );
}
