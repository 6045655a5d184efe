export interface Figure {
  label: string;
  unit: 's' | 'ms' | 'MB' | '%' | '×' | '';
  /** By column. Null is for what never happened. The target applies to the first. */
  values: (number | null)[];
  most?: number;
  least?: number;
}

export interface Result {
  title: string;
  columns: string[];
  figures: Figure[];
}

export type Target = Pick<Figure, 'most' | 'least'>;

export function figure(label: string, unit: Figure['unit'], values: number | number[], target: Target = {}): Figure {
  const rounded = [values].flat().map((value) => (Number.isFinite(value) ? Number(value.toFixed(3)) : null));
  return { label, unit, values: rounded, ...target };
}

export function alone(title: string, figures: Figure[]): Result {
  return { title, columns: ['arc-slack'], figures };
}

export function hasTarget({ most, least }: Target): boolean {
  return most !== undefined || least !== undefined;
}

export function isMissed({ values: [value], most, least }: Figure): boolean {
  if (!hasTarget({ most, least })) return false;
  return typeof value !== 'number' || value > (most ?? Infinity) || value < (least ?? -Infinity);
}

export function format(value: number | null | undefined, unit: Figure['unit']): string {
  if (typeof value !== 'number') return 'never';
  const size = Math.abs(value);
  const digits = unit === 'MB' ? (size < 1 ? 3 : 0) : size >= 100 ? 0 : size >= 10 || unit === 'ms' ? 1 : 2;
  const text = (Number(value.toFixed(digits)) || 0).toLocaleString('en');
  return unit === '' || unit === '×' ? text + unit : `${text} ${unit}`;
}

function targetOf(each: Figure): string {
  if (each.most === 0) return '0';
  if (each.most !== undefined) return `≤ ${format(each.most, each.unit)}`;
  return each.least === undefined ? '' : format(each.least, each.unit);
}

/** One Markdown table for results that have the same columns. */
export function table(results: Result[]): string {
  const head = ['Run', 'Figure', 'Target', ...(results[0]?.columns ?? [])];
  const rows = results.flatMap(({ title, figures }) =>
    figures.map((each, index) => [
      index === 0 ? title : '',
      each.label,
      targetOf(each),
      ...each.values.map((value, at) => format(value, each.unit) + (at === 0 && isMissed(each) ? ' **missed**' : '')),
    ]),
  );
  const widths = head.map((_, at) => Math.max(...[head, ...rows].map((row) => row[at]?.length ?? 0)));
  return [head, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${widths.map((width, at) => (row[at] ?? '').padEnd(width)).join(' | ')} |`)
    .join('\n');
}
