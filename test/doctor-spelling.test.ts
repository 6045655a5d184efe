import { expect, test } from 'vitest';
import { runIn } from './doctor-world.js';
import { world } from './world.js';

test('doctor names a misspelt setting, and leaves other programs’ variables alone', async () => {
  const w = await world({ stopped: true });
  const others = { SORT: 'x', REDIS_PORT: '1', ARC_SLACK_PORT: '1', GOOGLE_CLOUD_PROJECT: 'p' };
  const { healthy, report } = await runIn(w, { ...others, ARC_CHANNEL: 'CGENERAL', METIRCS_PORT: '9464' });
  expect(healthy).toBe(true);
  expect(report.match(/\w+(?= is not a setting)/g)).toEqual(['ARC_CHANNEL', 'METIRCS_PORT']);
  expect(report).toContain('Did you mean ARC_CHANNELS?');
});

test('it does so too where the misspelling is why the settings are refused', async () => {
  const w = await world({ stopped: true });
  const { report } = await runIn(w, { SLACK_BOT_TOKEN: '', SLACK_BOT_TOKN: 'xoxb-secret', ARC_CHANNELS: '#general' });
  expect(report).toContain('Did you mean SLACK_BOT_TOKEN?');
  expect(report).not.toMatch(/xoxb-secret|Put each id/);
});

test('after finding ids, doctor says what to do with them', async () => {
  const w = await world({ stopped: true });
  Object.assign(w.slack.addChannel('C01'), { name: 'support' });
  const { report } = await runIn(w, { ARC_CHANNELS: '#support' });
  expect(report).toContain('✓ #support is C01\nPut each id in place of its name');
});
