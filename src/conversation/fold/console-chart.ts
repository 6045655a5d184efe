import { z } from 'zod';
import { looseJson, loose, looseMaybeText } from '../../google/json.js';
import type { Chart } from '../../ui/chart.js';
import { LIMITS } from '../../ui/limits.js';

const channel = loose(z.object({ field: z.string(), type: looseMaybeText, aggregate: looseMaybeText }));

/** The part of Vega-Lite that Slack can draw: one mark over inline rows, with nothing to compute. */
const spec = z.object({
  title: looseMaybeText,
  mark: z.union([z.string(), z.object({ type: z.string() }).transform(({ type }) => type)]),
  data: z.object({ values: z.array(looseJson).max(LIMITS.chartPoints * LIMITS.chartSeries) }),
  encoding: z.object({ x: channel, y: channel, theta: channel, color: channel }),
  transform: z.never().optional(),
});

const KINDS = new Map<string, Chart['kind']>([
  ['arc', 'pie'],
  ['bar', 'bar'],
  ['line', 'line'],
  ['area', 'area'],
]);
const cell = z.union([z.string(), z.number(), z.boolean()]).transform(String).catch('');
const amount = z.union([z.number(), z.string().min(1).transform(Number).pipe(z.number())]);

/** The chart of a console card. Undefined for one that could not be drawn truly. */
export function parseChart(given: unknown, cardTitle: string): Chart | undefined {
  const chart = spec.safeParse(given).data;
  const kind = KINDS.get(chart?.mark ?? '');
  if (!chart || !kind) return undefined;
  const { x, y, theta, color } = chart.encoding;
  const isSideways = x?.type === 'quantitative' && y?.type !== 'quantitative';
  const [label, value] = kind === 'pie' ? [color, theta] : isSideways ? [y, x] : [x, y];
  if (!label || !value || (value.aggregate ?? 'sum') !== 'sum') return undefined;
  const group = color?.field === label.field ? undefined : color?.field;
  const labels = [...new Set(chart.data.values.map((row) => cell.parse(row[label.field])))];
  const series = new Map<string, number[]>();
  for (const row of chart.data.values) {
    const figure = amount.safeParse(row[value.field]).data;
    if (figure === undefined) return undefined;
    const name = group ? cell.parse(row[group]) : value.field;
    const values = series.get(name) ?? labels.map(() => 0);
    const at = labels.indexOf(cell.parse(row[label.field]));
    series.set(name, values.with(at, (values[at] ?? 0) + figure));
  }
  return {
    kind,
    title: chart.title ?? cardTitle,
    labels,
    series: [...series].map(([name, values]) => ({ name, values })),
  };
}
