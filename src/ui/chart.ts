import type { DataVisualizationBlock, KnownBlock } from '@slack/types';
import { z } from 'zod';
import { oneLine } from './blocks.js';
import { LIMITS } from './limits.js';

/** Each series has one value for each label. A pie draws only the first series. */
export const chartSchema = z.object({
  kind: z.enum(['pie', 'bar', 'line', 'area']),
  title: z.string(),
  unit: z.string().optional(),
  labels: z.array(z.string()),
  series: z.array(z.object({ name: z.string(), values: z.array(z.number()) })),
});
export type Chart = z.output<typeof chartSchema>;

/** Slack wants labels short and different from each other, and shortening can make two alike. */
function distinct(labels: string[]): string[] {
  const taken = new Set<string>();
  return labels.map((label) => {
    let short = oneLine(label, LIMITS.chartLabelChars) || '…';
    for (let copy = 2; taken.has(short); copy++) short = `${oneLine(label, LIMITS.chartLabelChars - 5)} (${copy})`;
    taken.add(short);
    return short;
  });
}

function drawing({ kind, unit, labels, series }: Chart): DataVisualizationBlock['chart'] | undefined {
  if (labels.length === 0 || labels.length > LIMITS.chartPoints) return undefined;
  if (series.length === 0 || series.length > LIMITS.chartSeries) return undefined;
  const categories = distinct(labels);
  const names = distinct(series.map(({ name }) => name));
  const lines = series.map(({ values }, at) => ({
    name: names[at] ?? '',
    data: categories.map((label, index) => ({ label, value: values[index] ?? 0 })),
  }));
  if (kind !== 'pie') {
    const axis = { categories, ...(unit && { y_label: oneLine(unit, LIMITS.chartTitleChars) }) };
    return { type: kind, series: lines, axis_config: axis };
  }
  const segments = lines[0]?.data.filter(({ value }) => value > 0) ?? [];
  return segments.length > 0 && segments.length <= LIMITS.chartSeries ? { type: kind, segments } : undefined;
}

/** None for a chart past Slack's limits: drawing a part of it would mislead. */
export function chartBlocks(chart: Chart): KnownBlock[] {
  const drawn = drawing(chart);
  const title = oneLine(chart.title, LIMITS.chartTitleChars) || 'Chart';
  return drawn ? [{ type: 'data_visualization', title, chart: drawn }] : [];
}
