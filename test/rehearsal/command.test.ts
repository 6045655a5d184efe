import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { item, watching } from '../feed/watching.js';
import { world, type World } from '../world.js';
import { usualArc } from './stage.js';

const PROGRAM = ['--import', createRequire(import.meta.url).resolve('tsx'), resolve('src/cli.ts')];
const LONG = { timeout: 180_000 };

/** `doctor --writes` as a process of its own, with this as all of its input. */
function doctor(w: World, input: string) {
  const child = spawn(process.execPath, [...PROGRAM, 'doctor', '--live', 'CGENERAL', '--writes'], {
    cwd: w.env.ARC_DATA_DIR,
    env: { ...w.env, METADATA_SERVER_DETECTION: 'none' },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  child.stdin.end(input);
  return { child, ended: once(child, 'close').then(([code]) => ({ code, output })) };
}

test('beside a running bot everything holds, and the feed gives the edit as made outside Slack', LONG, async () => {
  const w = await watching({ google: { script: usualArc } });
  const { code, output } = await doctor(w, 'Yes\r\n').ended;
  expect([code, output.match(/Held: /g)?.length], output).toEqual([0, 11]);
  expect((await item(w, 'outside Slack')).text).toContain('Card Support');
  expect([w.google.app.versions.size, w.google.app.locked]).toEqual([0, false]);
});

test('the end of input is no yes', LONG, async () => {
  const w = await world({ stopped: true, google: { script: usualArc } });
  expect(await doctor(w, '').ended).toEqual({
    code: 0,
    output: expect.stringMatching(/Go ahead.*nothing was written/s),
  });
  expect(w.google.app.history).toEqual([]);
});

test('Ctrl+C cleans up and fails the run, also where it arrives twice, as under npx', LONG, async () => {
  const w = await world({ stopped: true, google: { script: usualArc } });
  const { child, ended } = doctor(w, 'y\n');
  w.google.script = async (turn) => {
    if (!turn.app.locked) return usualArc(turn);
    for (const signal of ['SIGINT', 'SIGTERM'] as const) child.kill(signal);
    return turn.wait();
  };
  expect(await ended).toEqual({ code: 1, output: expect.stringMatching(/it was interrupted.*Cleaned up/s) });
  expect([w.google.app.versions.size, w.google.app.locked, w.google.app.sessions.size]).toEqual([0, false, 0]);
});
