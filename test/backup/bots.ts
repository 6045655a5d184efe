import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { backUp } from '../../src/app/backup/backup.js';
import { restore } from '../../src/app/backup/restore.js';
import { changing } from '../bot/changing.js';
import type { Engine } from '../store/engine.js';
import { gate, world, type World } from '../world.js';

/** Backs a world's store up, and restores it into `target`, or else into a new SQLite file in the same folder. */
export function backups(w: Pick<World, 'env' | 'stop' | 'start'>, target: Engine['env'] = {}) {
  const { ARC_DATA_DIR: dataDir, REDIS_URL } = w.env as Record<string, string> & { ARC_DATA_DIR: string };
  const file = join(dataDir, 'arc-slack.backup');
  return {
    take: () => backUp({ dataDir, redisUrl: REDIS_URL }, file),
    async restore({ isMove = false } = {}) {
      await w.stop();
      rmSync(join(dataDir, 'arc-slack.db'), { force: true });
      await restore({ dataDir, redisUrl: target.REDIS_URL }, file, isMove);
      await w.start({ REDIS_URL: target.REDIS_URL });
    },
  };
}

/** A bot whose first turn runs, with a second request behind it. */
export async function busy(env: Engine['env'] = {}) {
  const end = gate();
  const w = await world({
    env,
    google: {
      script: async (turn) => (
        turn.message === 'slow' && (turn.text('Looking.'), await turn.wait(end.opened)),
        changing(turn)
      ),
    },
  });
  const thread = w.ask('slow');
  await w.shown(thread, 'Looking.');
  const second = w.slack.say({ text: '@Arc change', thread });
  await expect.poll(() => w.slack.message(second)!.reactions).not.toEqual([]);
  return { w, thread, end };
}

export function botSuite(from: () => Promise<Engine>, to: () => Promise<Engine>) {
  test('what waited in the backup, and has been done since, is not sent or posted again', async () => {
    const { w, thread, end } = await busy((await from()).env);
    const backup = backups(w, (await to()).env);
    await backup.take();
    end.open();
    await w.finished(thread, 2);
    await w.offering(thread, 'Undo');
    const shown = w.slack.replies(thread).map(({ text }) => text);
    await backup.restore();
    await w.mailed('UEDITOR', 'restored from a backup');
    w.slack.say({ text: 'and now?', thread });
    await w.finished(thread, 3);
    expect(w.sent().map((text) => text?.split('\n').at(-1))).toEqual(['slow', 'change', 'and now?']);
    expect(
      w.slack
        .replies(thread)
        .slice(0, -1)
        .map(({ text }) => text),
    ).toEqual([...shown, expect.stringContaining('The buttons above no longer work')]);
    expect(new Set(w.google.turns.map(({ session }) => session)).size).toBe(1);
    expect(w.logs.filter(({ severity }) => severity === 'ERROR')).toEqual([]);
  });

  test('a move goes on with the running turn and with what waited', async () => {
    const { w, thread, end } = await busy((await from()).env);
    const backup = backups(w, (await to()).env);
    await w.stop();
    await backup.take();
    await backup.restore({ isMove: true });
    end.open();
    await w.finished(thread, 2);
    await w.offering(thread, 'Undo');
    expect(w.sent()).toEqual(['slow', 'change']);
    expect(w.slack.history(w.slack.dm('UEDITOR'))).toEqual([]);
  });
}
