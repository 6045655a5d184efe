import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Metrics } from '../src/process/metrics.js';

const read = (path: string) => readFileSync(new URL(`../${path}`, import.meta.url), 'utf8');
const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1] ?? match[0]);
const NAME = /\barc_slack_\w+/g;

const LABELS = new Map<string, string[]>(
  new Metrics().registry.getMetricsAsArray().map((metric: any) => [metric.name, metric.labelNames]),
);
const rules: { alert: string; expr: string; annotations: { summary: string } }[] = parse(read('alerts.yml')).groups[0]
  .rules;
const page = read('docs/monitoring.md');

test.each(rules)('$alert uses only metrics and labels that exist', ({ expr, annotations }) => {
  const names = all(expr, NAME);
  expect([...LABELS.keys()]).toEqual(expect.arrayContaining(names));
  const used = [
    ...all(expr, /(\w+)(?:=~?|!=|!~)"/g),
    ...all(expr, /by \((.*?)\)/g).flatMap((list) => list.split(', ')),
    ...all(annotations.summary, /\$labels\.(\w+)/g),
  ];
  expect(['job', ...names.flatMap((name) => LABELS.get(name))]).toEqual(expect.arrayContaining(used));
});

test('every alert is in the docs, and has a case for promtool', () => {
  const alerts = rules.map(({ alert }) => alert);
  expect(all(page, /^\| `(ArcSlack\w+)`/gm)).toEqual(alerts);
  expect(parse(read('test/alerts.yml')).tests.map(({ name }: any) => name)).toEqual(alerts);
});

test('the docs list every metric with just its labels', () => {
  const listed = all(page, /^\| `arc_slack_.*/gm).flatMap((row) => {
    const [, names = '', about = ''] = row.split('|');
    return all(names, NAME).map((name) => [name, all(about, /(?<=^ |; |^ `method`, )`(\w+)`/g)]);
  });
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(LABELS));
});

test('no page names a metric that does not exist', () => {
  const pages = readdirSync(new URL('../docs', import.meta.url)).filter((name) => name.endsWith('.md'));
  const text = ['README.md', 'CHANGELOG.md', ...pages.map((name) => `docs/${name}`)].map(read).join();
  expect(all(text, NAME).filter((name) => !LABELS.has(name))).toEqual([]);
});
