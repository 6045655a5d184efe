import { expect, test } from 'vitest';
import { approving } from './approving.js';
import { changing } from './changing.js';

test('a card that is raised while its channel cannot be looked up still gets its copy', async () => {
  const w = await approving({}, { timing: { retryMs: 1, lookupCacheMs: 1 } });
  w.google.script = async (turn) => {
    w.slack.failNext('conversations.info', { status: 503 }, 15);
    await turn.sleep(20);
    return changing(turn);
  };
  w.ask('ask first', 'UMEMBER');
  expect((await w.copy()).text).toContain('ask first');
});
