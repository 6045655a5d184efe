import { readdirSync, readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

test('the production dependencies are exactly what the bot imports', () => {
  const imported = readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.startsWith('sandbox'))
    .flatMap((file) => [
      ...readFileSync(join('src', file), 'utf8').matchAll(/(?:\bfrom |\bimport ?\(?)'((?:@[\w-]+\/)?\w[\w.:-]*)[/']/g),
    ])
    .map(([, name]) => name)
    .filter((name) => !name.startsWith('node:') && !isBuiltin(name));
  expect([...new Set(imported)].toSorted()).toEqual(Object.keys(dependencies).toSorted());
});

// slack/events/connection.ts takes over the client's `ws_message` listeners. Bolt is pinned too: a later one might ask
// for a later client, and npm would then give it a copy of its own.
test('the Socket Mode client that Bolt loads is the pinned one', () => {
  const require = createRequire(import.meta.url);
  const fromBolt = createRequire(require.resolve('@slack/bolt'));
  expect(require('@slack/bolt/package.json').version).toBe(dependencies['@slack/bolt']);
  expect(fromBolt('@slack/socket-mode/package.json').version).toBe(dependencies['@slack/socket-mode']);
});
