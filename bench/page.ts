import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { chart } from './chart.js';
import { table, type Result } from './figure.js';

const inDocs = (name: string): URL => new URL(`../docs/${name}`, import.meta.url);

function machine(): string {
  const cores = `${availableParallelism()} cores (${cpus()[0]?.model.trim()})`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB of memory`;
  return `The machine: ${cores}, ${memory}, ${type()}, Node ${process.versions.node}.`;
}

/** Rewrites each table whose scenarios have all run, with its date, and the chart. */
export function publish(results: Record<string, Result>, tables: Record<string, string[]>): void {
  const pick = (names: string[]): Result[] => names.flatMap((name) => results[name] ?? []);
  const whole = Object.entries(tables).filter(([, names]) => names.every((name) => name in results));
  const today = new Date().toISOString().slice(0, 10);
  const parts = whole.map(([part, names]) => [part, `${table(pick(names))}\n\nMeasured on ${today}.`]);
  let page = readFileSync(inDocs('performance.md'), 'utf8');
  for (const [part, text] of [...parts, ['machine', machine()]])
    page = page.replace(new RegExp(`(<!-- ${part} -->)[^]*?(<!-- end -->)`), `$1\n\n${text}\n\n$2`);
  writeFileSync(inDocs('performance.md'), page);
  if (whole.some(([part]) => part === 'rows')) writeFileSync(inDocs('performance.svg'), chart(pick(tables.rows ?? [])));
}
