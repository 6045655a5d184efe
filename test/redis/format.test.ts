import { expect, onTestFinished, test } from 'vitest';
import { expectToOpen } from '../store/released-format.js';
import { loadRedis } from '../store/released/dump.js';
import { FORMATS } from '../store/released/fixture.js';
import { releasedStates } from '../store/released/suite.js';
import { afterRelease } from '../store/released/upgrade.js';
import { world } from '../world.js';
import { startRedis } from './server.js';

test('a Redis store of format 1 opens whole, and its buttons work', async () => {
  const server = await startRedis();
  onTestFinished(() => server.stop());
  const w = await world({ stopped: true, env: { REDIS_URL: server.url } });
  await expectToOpen(w, 'format-1.redis', (commands) => loadRedis(server.url, commands));
});

test.each(FORMATS)('a job that the killed release of format %i still has locked is taken over', async (format) => {
  const w = await afterRelease('redis', format, 'waiting', { isLocked: true });
  await w.start();
  w.endSlowTurns();
  await expect.poll(w.sent, { timeout: 25_000 }).toEqual(['slow', 'second', 'third']);
});

releasedStates('redis');
