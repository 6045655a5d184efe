import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { world } from '../world.js';

test('/arc status ends with the version', async () => {
  const w = await world();
  await w.slack.command('/arc status');
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect((await w.told('UEDITOR', 'running turns')).text.split('\n').at(-1)).toBe(`arc-slack ${version}`);
});
