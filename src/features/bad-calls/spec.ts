import { z } from 'zod';
import { DAY_MS, HOUR_MS } from '../../process/timing.js';
import { originSchema } from '../../runtime/action.js';
import { defineSpec } from '../../runtime/spec.js';
import { basisSchema } from '../../studio/calls/basis.js';
import { callFactsSchema, tallySchema, troubleSchema } from '../../studio/calls/signs.js';
import { appLabelSchema } from '../../ui/app-label.js';

const periodName = z.enum(['hour', 'day', 'week']);
export type PeriodName = z.output<typeof periodName>;

export const PERIODS: { name: PeriodName; ms: number }[] = [
  { name: 'hour', ms: HOUR_MS },
  { name: 'day', ms: DAY_MS },
  { name: 'week', ms: 7 * DAY_MS },
];

const recent = z.object({
  kind: z.literal('recent'),
  period: periodName,
  search: z.string().optional(),
  /** The whole command in Slack's encoding, if it may have been a question for Arc. */
  asTyped: z.string().optional(),
  /** The search's first word, if it may have been meant as an app. */
  unknownApp: z.string().optional(),
});

/** What one version did on one deployment. Both are ids, and `from` is by Google's clock. */
const served = z.object({
  kind: z.literal('served'),
  deployment: z.string(),
  version: z.string(),
  from: z.number(),
});
export type Served = z.output<typeof served>;

const query = z.discriminatedUnion('kind', [recent, served]);
export type Query = z.output<typeof query>;

/** Calls that failed in the same places. A search also has rows without a trouble. */
const row = z.object({
  troubles: z.array(troubleSchema),
  total: z.number(),
  /** The latest few. */
  calls: z.array(callFactsSchema.omit({ troubles: true, unknown: true })),
  /** The thread in which Arc was asked why. */
  threadUrl: z.string().optional(),
});
export type Row = z.output<typeof row>;

const findings = z.object({
  basis: basisSchema,
  /** Of the sample's calls that the query is about. */
  tally: tallySchema,
  bad: z.number(),
  /** Bad calls in the rows that were read earlier, and so count in no total. */
  recalled: z.number(),
  rows: z.array(row),
  rowsLeftOut: z.number(),
});
export type Findings = z.output<typeof findings>;

const names = z.array(z.tuple([z.string(), z.string()]));

const list = z.object({
  type: z.literal('bad-calls'),
  id: z.string(),
  app: appLabelSchema,
  query,
  /** Absent until the calls are listed. */
  findings: findings.optional(),
  isReading: z.boolean(),
  logsNothing: z.boolean(),
  /** Display names by id. */
  deployments: names,
  versions: names,
  page: z.number(),
  /** The rows, by index, that a message above this one shows already. */
  above: z.array(z.number()).optional(),
  /** Set if Ask Arc why would refuse its reader here: whether they may hear the calls at all, and where it would work. */
  whyBarred: z.object({ mayListen: z.boolean(), places: z.array(z.string()) }).optional(),
});
export type List = z.output<typeof list>;

export const BAD_CALLS = defineSpec({
  name: 'bad-calls',
  uses: ['mail', 'policy', 'settings', 'chat'],
  deskPanel: list,
  /** `root` is the thread in which the button was pressed. */
  deskEntry: originSchema.extend({
    kind: z.literal('list-calls'),
    app: z.string(),
    query: served,
    root: z.string().optional(),
  }),
});
