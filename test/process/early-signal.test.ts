import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { arcYml } from '../arc-yml.js';
import { PROGRAM } from './program.js';

const moduleOf = (source: string) => `data:text/javascript,${encodeURIComponent(source)}`;
const HANG_UP = moduleOf(`export function resolve(name, context, next) {
  if (name === 'commander') process.kill(process.pid, 'SIGHUP');
  return next(name, context);
}`);
const HOOK = moduleOf(`import { register } from 'node:module'; register(${JSON.stringify(HANG_UP)});`);

// With no settings, a program that outlives the signal ends by refusing them.
test.each([
  ['start', { status: 1, stderr: expect.stringContaining('SLACK_BOT_TOKEN') }],
  ['doctor', { signal: 'SIGHUP' }],
])('SIGHUP while the program loads ends any command but start (%s)', { timeout: 120_000 }, (command, ending) => {
  const options = { cwd: dirname(arcYml('')), env: {}, encoding: 'utf8' } as const;
  const words = [...PROGRAM.toSpliced(-1, 0, '--import', HOOK), command];
  expect(spawnSync(process.execPath, words, options)).toMatchObject(ending);
});
