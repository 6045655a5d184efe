import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('a misspelt state or failure, a request, entry or verb that nothing handles, and a write with no permit do not compile', () => {
  const { status, stdout } = spawnSync('node_modules/.bin/tsc', ['-p', 'test/architecture'], { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
}, 120_000);
