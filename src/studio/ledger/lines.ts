import { z } from 'zod';
import type { App } from '../app.js';
import { creditFor, creditSchema, type Onlooker } from './credit.js';
import type { Ledger } from './ledger.js';
import type { Row } from './row.js';

/** Equal changes by one person, as one line of a preview. `at` is the latest one's time. */
export const lineSchema = z.object({
  credit: creditSchema,
  action: z.string(),
  type: z.string(),
  name: z.string(),
  at: z.number(),
  times: z.number().default(1),
});
export type Line = z.output<typeof lineSchema>;

/** Every row is on a line. Rows that would read the same share one. */
export async function linesOf(app: App, ledger: Ledger, onlooker: Onlooker, rows: Row[]): Promise<Line[]> {
  const lines = new Map<string, Line>();
  const credited = await Promise.all(
    rows.map(async (row) => ({ ...row, credit: await creditFor(app, ledger, onlooker, row) })),
  );
  for (const { credit, action, type, name, path, at } of credited) {
    const key = JSON.stringify([credit, action, path]);
    lines.set(key, { credit, action, type, name, at, times: (lines.get(key)?.times ?? 0) + 1 });
  }
  return [...lines.values()];
}

/** Enough to tell whether a preview still lists all that a restore would discard. */
export function extentOf(standing: Row[]): { head: number; count: number } {
  const inDraft = standing.filter((row) => row.inDraft);
  return { head: inDraft.at(-1)?.sequence ?? 0, count: inDraft.length };
}
