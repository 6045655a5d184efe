import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface RedisServer {
  url: string;
  /** Kills the server, awaits `whileDown`, and starts it again on the same port and data. */
  restart(whileDown?: () => Promise<unknown>): Promise<void>;
  stop(): Promise<void>;
}

/** Starts redis-server from PATH on a free loopback port, with every write synced to an append-only file. */
export async function startRedis(extraArguments: string[] = []): Promise<RedisServer> {
  const dir = await mkdtemp(join(tmpdir(), 'arc-slack-redis-'));
  const port = await freePort();
  const settings = { bind: '127.0.0.1', port, dir, save: '', appendonly: 'yes', appendfsync: 'always' };
  const args = [...Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`]), ...extraArguments];
  let kill = await launch(args);
  return {
    url: `redis://127.0.0.1:${port}`,
    async restart(whileDown) {
      await kill();
      try {
        await whileDown?.();
      } finally {
        kill = await launch(args);
      }
    },
    async stop() {
      await kill();
      await rm(dir, { recursive: true, force: true });
    },
  };
}

/** Resolves, once the server is ready, to the way to kill it. */
async function launch(args: string[]): Promise<() => Promise<void>> {
  const child = spawn('redis-server', args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = new Promise((resolve) => child.once('close', resolve));
  const kill = (): void => void child.kill('SIGKILL');
  process.once('exit', kill);
  await new Promise<void>((resolve, reject) => {
    let log = '';
    child.stdout.on('data', (chunk: Buffer) => {
      log += chunk.toString();
      if (log.includes('Ready to accept connections')) resolve();
    });
    child.once('error', (cause) => reject(new Error('Cannot run redis-server. Is it on PATH?', { cause })));
    child.once('close', () => reject(new Error(`redis-server ended before it was ready:\n${log}`)));
  });
  return async () => {
    process.off('exit', kill);
    kill();
    await closed;
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
