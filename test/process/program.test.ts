import { closeSync, existsSync, openSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { world } from '../world.js';
import { program } from './program.js';

describe('the program', { timeout: 90_000 }, () => {
  test('waits for Slack, and ends well on SIGTERM meanwhile', async () => {
    const w = await world({ stopped: true });
    w.slack.setOutage(true);
    const { child, get, ended } = await program(w);
    expect(await get('/readyz')).toMatch(/^503 .*waits for Slack/);
    child.kill('SIGTERM');
    expect(await ended).toEqual({ code: 0, stderr: '' });
  });

  test('starts in spite of a 503, and exits once Slack refuses a later socket for good', async () => {
    const w = await world({ stopped: true });
    w.slack.failNext('apps.connections.open', { status: 503 });
    const { get, ended } = await program(w);
    await expect.poll(() => get('/readyz')).toBe('200 ready\n');
    w.slack.failNext('apps.connections.open', { error: 'invalid_auth' }, Infinity);
    w.slack.refreshSockets('refresh_requested');
    expect(await ended).toEqual({ code: 1, stderr: expect.stringMatching(/^Slack refused SLACK_APP_TOKEN.*\n$/) });
  });

  test.for(['a full disk', 'a closed pipe'])(
    'works with %s under its log, and counts what is lost',
    async (fault, { skip }) => {
      skip(fault === 'a full disk' && !existsSync('/dev/full'));
      const w = await world({ stopped: true });
      const full = fault === 'a full disk' ? openSync('/dev/full', 'w') : undefined;
      const { child, get, ended } = await program(w, full);
      if (full) closeSync(full);
      child.stdout?.destroy();
      await expect.poll(() => get('/readyz')).toBe('200 ready\n');
      for (const lost of [1, 2]) {
        await w.finished(w.ask('hello'));
        await expect.poll(() => get('/metrics')).toContain(`arc_slack_lost_log_lines_total{kind="audit"} ${lost}\n`);
      }
      child.kill('SIGTERM');
      expect(await ended).toEqual({ code: 0, stderr: '' });
    },
  );
});
