import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { FEATURES } from '../../src/features/index.js';
import { world } from '../world.js';
import { rating } from './rating/index.js';

test('a feature with state, a button and a command takes one folder and one line', async () => {
  FEATURES.push(rating);
  onTestFinished(() => void FEATURES.pop());
  const w = await world();
  const thread = w.ask('hello', 'UMEMBER');
  const poll = await w.offering(thread, 'Helpful');
  await w.slack.click(poll, 'Helpful', 'UMEMBER');
  await w.told('UMEMBER', 'Only editors');
  await w.slack.click(poll, 'Helpful');
  await w.shown(thread, 'Editor liked it.');
  await w.restart();
  w.slack.say({ text: '@Arc status', thread });
  await w.told('UEDITOR', 'Liked: 1.');
  await w.slack.command('/arc help');
  await w.slack.click(await w.told('UEDITOR', 'What you can do here'), 'All commands');
  await w.told('UEDITOR', '/arc rating how to rate an answer');
  await w.slack.command('/arc rating');
  await w.told('UEDITOR', 'Press Helpful');
});

test('the architecture page shows that very feature', () => {
  const code = readFileSync('test/architecture/rating/index.ts', 'utf8');
  expect(readFileSync('docs/architecture.md', 'utf8')).toContain(code.slice(code.indexOf('const poll')));
});
