import { z } from 'zod';
import { defineSpec } from '../../runtime/spec.js';
import { changeSchema } from '../../studio/ledger/change.js';
import { creditSchema, personSchema } from '../../studio/ledger/credit.js';
import { appLabelSchema } from '../../ui/app-label.js';

/** Its `move` names the versions as people know them. */
const change = changeSchema
  .pick({ sequence: true, at: true, action: true, type: true, name: true, locked: true, dependents: true, move: true })
  .extend({
    kind: z.literal('change'),
    shares: changeSchema.shape.shares,
    /** `move` by the versions' ids. */
    versions: changeSchema.shape.move,
    credit: creditSchema,
    discardedBy: z.string().optional(),
  });

/** An Undo is one entry of the list, however many resources it rewrote. */
const undo = z.object({ kind: z.literal('undo'), at: z.number(), by: personSchema, isSure: z.boolean() });

/** Where a page begins: with the entries before this one. */
const position = z.object({ sequence: z.number(), at: z.number() });
export type Position = z.output<typeof position>;

/** One page of `/arc changes`. */
export const pageSchema = z.object({
  type: z.literal('changes'),
  id: z.string(),
  app: appLabelSchema,
  entries: z.array(z.discriminatedUnion('kind', [change, undo])),
  /** Where this page and those before it begin. Empty on the first. */
  trail: z.array(position),
  next: position.optional(),
});
export type Page = z.output<typeof pageSchema>;

/** One change of a page, opened. */
export const diffPanelSchema = z.object({
  type: z.literal('change-diff'),
  id: z.string(),
  page: pageSchema,
  change,
  /** Absent once it has expired. */
  diff: z.string().optional(),
});
export type DiffPanel = z.output<typeof diffPanelSchema>;

/** Asks for the period of an export. */
const exportPanel = z.object({ type: z.literal('export'), id: z.string(), app: appLabelSchema });
export type ExportPanel = z.output<typeof exportPanel>;

export const HISTORY = defineSpec({
  name: 'history',
  uses: [],
  deskPanel: z.discriminatedUnion('type', [pageSchema, diffPanelSchema, exportPanel]),
});
