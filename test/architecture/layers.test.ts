import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';

// The linter forbids circles. This forbids imports that go up or across. Both count types too.

/** A folder may import those on the rows below it. */
const LAYERS = [
  ['cli.ts'],
  ['app'],
  ['features'],
  ['conversation'],
  ['runtime'],
  ['ui'],
  ['access'],
  ['slack', 'google'],
  ['store'],
  ['process'],
];

const imports = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(join('src', file), 'utf8').matchAll(/(?:from |import ?\(?)'(\.[^']+)'/g)].map(([, name]) => ({
      from: file.split('/'),
      to: relative('.', join(dirname(file), name)).split('/'),
    })),
  );

const offending = (isWrong: (from: string[], to: string[]) => boolean) =>
  imports.filter(({ from, to }) => isWrong(from, to)).map(({ from, to }) => `${from.join('/')} -> ${to.join('/')}`);

const depth = (folder: string) => LAYERS.findIndex((layer) => layer.includes(folder));

test('every folder has a layer, and imports run only down', () => {
  expect(readdirSync('src').toSorted()).toEqual([...LAYERS.flat(), 'sandbox'].toSorted());
  expect(imports.length).toBeGreaterThan(500);
  expect(offending(([from], [to]) => from !== to && to !== 'sandbox' && depth(from) >= depth(to))).toEqual([]);
});

test('the sandbox shares no code with the bot, and only the demo loads it', () => {
  expect(offending(([from], [to]) => from === 'sandbox' && to !== 'sandbox')).toEqual([]);
  const isDemo = (path: string[]) => path[0] === 'app' && path[1].startsWith('demo');
  expect(offending((from, [to]) => to === 'sandbox' && from[0] !== 'sandbox' && !isDemo(from))).toEqual([]);
});

test('a feature is reached only through its index', () => {
  const isInside = (from: string[], to: string[]) => from[0] === 'features' && from[1] === to[1];
  const isIndex = (to: string[]) => to.length <= 3 && to.at(-1) === 'index.js';
  expect(offending((from, to) => to[0] === 'features' && !isInside(from, to) && !isIndex(to))).toEqual([]);
});

test('no two features depend on each other, however far round', () => {
  const between = imports.filter(
    ({ from, to }) => from[0] === 'features' && from.length > 2 && to[0] === 'features' && from[1] !== to[1],
  );
  const reaches = (feature: string, seen: string[]): string[][] =>
    seen.includes(feature)
      ? [[...seen, feature]]
      : [...new Set(between.filter(({ from }) => from[1] === feature).map(({ to }) => to[1]))].flatMap((next) =>
          reaches(next, [...seen, feature]),
        );
  expect(readdirSync('src/features').flatMap((feature) => reaches(feature, []))).toEqual([]);
});
