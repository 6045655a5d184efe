import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('a misspelt state or failure, and a request, entry or verb that nothing handles, do not compile', () => {
  const { status, stdout } = spawnSync('node_modules/.bin/tsc', ['-p', 'test/architecture'], { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
}, 120_000);
