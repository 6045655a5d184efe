import { rmSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { openStore } from '../../src/store/open.js';
import type { Store } from '../../src/store/store.js';
import { arcYml } from '../arc-yml.js';
import { changing } from '../bot/changing.js';
import { answerTo } from '../command-answer.js';
import { world, type WorldOptions } from '../world.js';

export const PROD = 'projects/live-project/locations/us/apps/card-support';

export type Table = 'records' | 'boards' | 'entries';

/** A store from outside, as a bad disk or a careless hand reaches it. */
export interface Engine {
  env: Record<string, string>;
  wipe(dataDir: string): Promise<void>;
  /** Overwrites the values whose key, board or lane begins so, and resolves to their number. */
  spoil(dataDir: string, table: Table, start: string, bytes: Buffer): Promise<number>;
}

const NAMED_BY = { records: 'key', boards: 'board', entries: 'lane' };

export async function sqlite(): Promise<Engine> {
  return {
    env: {},
    wipe: async (dataDir) => rmSync(join(dataDir, 'arc-slack.db')),
    async spoil(dataDir, table, start, bytes) {
      const database = new Libsql(join(dataDir, 'arc-slack.db'));
      const sql = `UPDATE ${table} SET value = CAST(x'${bytes.toString('hex')}' AS TEXT) WHERE instr(${NAMED_BY[table]}, ?) = 1`;
      const { changes } = database.prepare(sql).run([start]);
      database.close();
      return changes;
    },
  };
}

/** With `apps` it has prod, the default app, and dev, each with these rules. */
export async function site(engine: Engine, apps?: { prod?: object; dev?: object }, options: WorldOptions = {}) {
  const prod = { app: PROD, production: true, users: ['UMEMBER'], ...apps?.prod };
  const several = apps && {
    ARC_APP: '',
    ARC_CONFIG: arcYml({ apps: { prod, dev: { app: DEFAULT_APP, ...apps.dev } } }),
  };
  const w = await world({
    google: { script: changing },
    ...options,
    env: { ...engine.env, ...several, ...options.env },
  });
  w.google.addApp(PROD, 'Card Support');
  const dataDir = w.env.ARC_DATA_DIR;
  const dms = (user = 'UEDITOR') => w.slack.history(w.slack.dm(user)).map(({ text }) => text);

  /** While the bot is stopped. */
  async function inStore<T>(use: (store: Store) => Promise<T>) {
    const store = await openStore({ dataDir, redisUrl: engine.env.REDIS_URL, onError: () => undefined });
    return use(store).finally(() => store.close());
  }

  return {
    ...w,
    dms,
    inStore,
    /** Where Arc's turns went. */
    apps: () => w.google.turns.map(({ session }) => (session.startsWith(PROD) ? 'prod' : 'dev')),
    dmed: (wanted: string | RegExp, user?: string) => expect.poll(() => dms(user).join('\n')).toMatch(wanted),
    metrics: async () => (await w.get('/metrics')).text(),
    answer: (line: string, user?: string, channel?: string) => answerTo(w, line, user, channel),
    /** Without the data folder, nothing on this machine tells of the last run. */
    async restartEmpty({ keepsFolder = true } = {}) {
      await w.stop();
      await engine.wipe(dataDir);
      if (!keepsFolder) rmSync(dataDir, { recursive: true });
      await w.start();
    },
    async spoil(table: Table, start: string, bytes: string | Buffer) {
      await w.stop();
      expect(await engine.spoil(dataDir, table, start, Buffer.from(bytes))).toBeGreaterThan(0);
    },
  };
}

export type Site = Awaited<ReturnType<typeof site>>;
