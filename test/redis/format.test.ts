import { Redis } from 'ioredis';
import { onTestFinished, test } from 'vitest';
import { expectToOpen } from '../store/released-format.js';
import { world } from '../world.js';
import { startRedis } from './server.js';

test('a Redis store of format 1 opens whole, and its buttons work', async () => {
  const server = await startRedis();
  onTestFinished(() => server.stop());
  const w = await world({ stopped: true, env: { REDIS_URL: server.url } });
  await expectToOpen(w, 'format-1.redis', async (commands) => {
    const redis = new Redis(server.url);
    for (const [command, ...args] of commands) await redis.call(command, ...args);
    redis.disconnect();
  });
});
