import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';

/** What each folder's code must not load. Types are erased, so they may cross. */
const FORBIDDEN: Record<string, RegExp> = {
  google: /^(slack|threads|view|store|@slack)\//,
  turn: /^(slack|threads|view|store|@slack)\/|^node:|^undici|^google\/(?!json)/,
  view: /^(slack|threads|store|google|@slack)\/|^node:(?!util)|^undici/,
  threads: /^@slack\/|^undici|^store\/(?!store)/,
  slack: /^google\//,
  access: /^(slack|threads|view|store|google|turn|@slack)\//,
  store: /^(slack|threads|view|access|google|turn|@slack)\//,
  sandbox: /^(slack|threads|view|store|access|google|turn)\/|^[\w-]+\.js$/,
};

const loads = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [
      ...readFileSync(join('src', file), 'utf8').matchAll(/^import (?!type )[^;]*?'([^']+)';|import\('([^']+)'\)/gm),
    ].map((match) => {
      const name = match[1] ?? match[2];
      return { file, target: name.startsWith('.') ? relative('.', join(dirname(file), name)) : name };
    }),
  );

test.each(Object.entries(FORBIDDEN))('%s keeps to its job', (folder, forbidden) => {
  const own = loads.filter(({ file }) => file.startsWith(`${folder}/`));
  expect(own.filter(({ target }) => forbidden.test(target))).toEqual([]);
});

test('only the demo loads the sandbox', () => {
  const users = loads.filter(({ file, target }) => target.startsWith('sandbox/') && !file.startsWith('sandbox/'));
  expect(new Set(users.map(({ file }) => file))).toEqual(new Set(['demo.ts']));
});
