import Libsql from 'libsql';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { changing } from '../bot/changing.js';
import { FORMATS } from '../store/released/fixture.js';
import { afterRelease } from '../store/released/upgrade.js';
import { world } from '../world.js';
import { backups } from './bots.js';

describe.each(FORMATS)('a backup of format %i', (format) => {
  test('restores with a card that still works', async () => {
    const w = await afterRelease('sqlite', format, 'card', { downtimeMs: 65_000 });
    const backup = backups(w);
    await backup.take();
    await backup.restore();
    await w.mailed('UEDITOR', 'restored from a backup');
    const before = w.sent().length;
    await w.press('Approve');
    await expect.poll(w.sent).toHaveLength(before + 1);
    expect(w.text(w.thread)).not.toContain('restored from a backup');
  });

  test('does not repeat the Undo that it has as waiting', async () => {
    const w = await afterRelease('sqlite', format, 'undo-waiting', { downtimeMs: 65_000 });
    const backup = backups(w);
    await backup.take();
    await backup.restore();
    w.endSlowTurns();
    await w.finished(w.ask('hello'));
    await expect.poll(() => w.labels(w.thread)).not.toContain('Cancel');
    expect(w.callsTo('versions.restore')).toEqual([]);
  });
});

test('damaged values are backed up and restored, and the bot goes on from them', async () => {
  const w = await world({ google: { script: changing }, holdsDamage: true });
  const thread = w.ask('change');
  await w.offering(thread, 'Undo');
  const backup = backups(w);
  await backup.take();
  await backup.restore();
  await w.stop();
  const file = new Libsql(join(w.env.ARC_DATA_DIR, 'arc-slack.db'));
  file.exec("UPDATE records SET value = x'7bff00' WHERE key LIKE '%lane%thread%' OR key LIKE '%restores%'");
  file.close();
  await backup.take();
  await backup.restore();
  w.slack.say({ text: '@Arc hello', thread });
  await w.shown(thread, 'damaged');
  await w.finished(w.ask('hello'));
});
