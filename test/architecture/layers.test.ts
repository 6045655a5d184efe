import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';

// The linter forbids circles of files. This forbids imports that go up or across, and circles of folders. Both count types.

/** A folder may import those on the rows below it. */
const LAYERS = [
  ['cli.ts'],
  ['app'],
  ['features'],
  ['conversation'],
  ['studio'],
  ['runtime'],
  ['ui'],
  ['access'],
  ['slack', 'google'],
  ['store'],
  ['process'],
];

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => /\.tsx?$/.test(file));

const imports = sources.flatMap((file) =>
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

test('in no folder do files and sub-folders use each other in a circle, however far round', () => {
  // An import is an arrow between the two items of the folder in which its ends part.
  const arrows = new Map<string, Set<string>>();
  for (const { from, to } of imports) {
    const own = from.map((part) => part.replace(/\.tsx?$/, '.js'));
    const parting = own.findIndex((part, index) => part !== to[index]) + 1;
    const [user, used] = [own, to].map((path) => path.slice(0, parting).join('/'));
    arrows.set(user, (arrows.get(user) ?? new Set()).add(used));
  }
  const reachedFrom = (item: string) => {
    const reached = new Set(arrows.get(item));
    for (const next of reached) for (const further of arrows.get(next) ?? []) reached.add(further);
    return reached;
  };
  expect(arrows.get('conversation/turn')).toContain('conversation/reply');
  expect([...arrows.keys()].filter((item) => reachedFrom(item).has(item))).toEqual([]);
});

test('only the gate makes a permit, and only doctor has the operator’s', () => {
  const holding = (pattern: RegExp) => sources.filter((file) => pattern.test(readFileSync(join('src', file), 'utf8')));
  expect(holding(/\bas (unknown as )?(Permit|Housekeeping)\b/)).toEqual(['studio/gate/gate.ts']);
  expect(holding(/\bOPERATOR\b/).filter((file) => !file.startsWith('app/doctor/'))).toEqual(['studio/gate/gate.ts']);
});
