import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createServer, type AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import type { World } from '../world.js';

export const PROGRAM = [
  '--import',
  createRequire(import.meta.url).resolve('tsx'),
  fileURLToPath(new URL('../../src/cli.ts', import.meta.url)),
];

/** For a bot that must be asked before its start has told the port. */
export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  const get = async (path: string) => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`).catch(() => undefined);
    return response ? `${response.status} ${await response.text()}` : 'closed';
  };
  return { port, get };
}

/** `arc-slack start` as a process of its own, between the sandboxes of a stopped world. */
export async function program(w: World, stdout: 'pipe' | number = 'pipe') {
  const { port, get } = await freePort();
  const child = spawn(process.execPath, [...PROGRAM, 'start'], {
    cwd: w.env.ARC_DATA_DIR,
    env: { ...w.env, PORT: String(port), METADATA_SERVER_DETECTION: 'none' },
    stdio: ['ignore', stdout, 'pipe'],
  });
  let stderr = '';
  child.stderr!.on('data', (text) => (stderr += text));
  const ended = Promise.all([once(child, 'exit'), once(child.stderr!, 'end')]).then(([[code]]) => ({ code, stderr }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
  });
  await expect.poll(() => get('/healthz'), { timeout: 60_000 }).toBe('200 ok\n');
  return { child, get, ended };
}
