import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { chart } from './chart.js';
import { hasTarget, isMissed, table } from './figure.js';
import { TABLES, type Results } from './published.js';

const inDocs = (name: string): URL => new URL(`../docs/${name}`, import.meta.url);

/** What holds for a whole run: its day, its machine, and every target that it missed. */
function summary(results: Results): string {
  const cores = `${availableParallelism()} cores (${cpus()[0]?.model.trim()})`;
  const machine = `${cores}, ${Math.round(totalmem() / 2 ** 30)} GB of memory, ${type()}, Node ${process.versions.node}`;
  const all = Object.values(results);
  const targets = all.flatMap(({ figures }) => figures.filter(hasTarget));
  const met = targets.filter((each) => !isMissed(each));
  const misses = all.map(({ title, figures }) => ({
    title,
    columns: ['arc-slack'],
    figures: figures.filter(isMissed),
  }));
  return (
    `Measured on ${new Date().toISOString().slice(0, 10)}, on ${machine}.\n` +
    `Of the ${targets.length} figures that have a target, ${met.length} met it.` +
    (met.length < targets.length ? ` These did not:\n\n${table(misses)}` : '')
  );
}

/** Rewrites the page's tables and its chart. They all come from one run, so that none is older than the page says. */
export function publish(results: Results, charted: string[]): void {
  const parts = Object.entries(TABLES).map(([part, rows]) => [part, table(rows(results))]);
  let page = readFileSync(inDocs('performance.md'), 'utf8');
  for (const [part, text] of [...parts, ['summary', summary(results)]])
    page = page.replace(new RegExp(`(<!-- ${part} -->)[^]*?(<!-- end -->)`), `$1\n\n${text}\n\n$2`);
  writeFileSync(inDocs('performance.md'), page);
  writeFileSync(inDocs('performance.svg'), chart(charted.flatMap((name) => results[name] ?? [])));
}
