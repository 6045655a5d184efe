import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { HOUR_MS } from '../process/timing.js';
import { sleep } from '../process/wait.js';
import type { Store } from '../store/store.js';
import { commonEntry } from './entries.js';
import { LANE_RECORDS } from './lane-record.js';
import { RecordKind } from './records.js';
import { readRestores, restoredAt, RESTORES } from './restores.js';
import type { Services } from './services.js';
import { sendTidings } from './tidings.js';

// An empty store looks like a first start. What tells them apart is outside it: a process that knew the store before,
// a file that the last run left, or an answer of the bot's in Slack that is older than the store.

const BIRTH = 'store-began';
const LOOK_MS = 5_000;
const FOR_GOOD_MS = 100 * 365 * 24 * HOUR_MS;

/** It is there if this store took the place of one that vanished. */
const LOSS = new RecordKind('store-lost', z.object({})).whenDamaged({ reads: () => ({}) });

/** The latest restore that the editors have been told of. */
const RESTORE_TOLD = new RecordKind('restore-told', z.number());

/** When the store began, as this process last saw it. */
const KNOWN = new WeakMap<Store, number>();

/** The lanes that this process has lost, since its last look, while somebody waited for them. */
const INTERRUPTED = new WeakMap<Store, Set<string>>();

type Needs = Pick<Services, 'store' | 'mail' | 'settings' | 'metrics' | 'log'>;

export interface StoreLife {
  /** The store knows nothing of what came before. */
  beganAt: number;
  followsLoss: boolean;
  /** It was restored from a backup then, and may lack what came shortly before. 0 if it never was. */
  restoredAt: number;
}

function newsOfLoss({ settings }: Needs): string {
  return [
    '⚠️ The bot’s store has vanished, and the bot has begun again with an empty one. Your apps and Arc’s sessions are untouched.',
    '• Every freeze is forgotten. Type /arc freeze again where one should stand. A lock at Google stays, and /arc unfreeze lifts it.',
    settings.apps.length > 1 &&
      '• Every /arc use is forgotten. Until it is typed again, the bot asks which app is meant, except in an app’s home channel.',
    '• Feeds have ended (/arc watch starts one again), and anybody who had signed in is signed out.',
    '• Turns that were running are no longer followed, and earlier buttons, such as Approve and Undo, no longer work.',
    'Please tell whoever runs the bot.',
  ]
    .filter(Boolean)
    .join('\n');
}

/** Says, once for all replicas, that an earlier store has vanished. */
export async function noteLoss(services: Needs, witness: 'process' | 'thread'): Promise<void> {
  const { store, mail, settings, log } = services;
  if (await LOSS.has(store.records, '')) return;
  const isFirst = await sendTidings(mail, newsOfLoss(services), { apps: settings.apps });
  if (isFirst)
    log.error({ witness }, 'the store has vanished: threads, freezes, watches, sign-ins and choices of app are lost');
  await LOSS.set(store.records, '', {});
}

/** Also notices that the store is another than this process knew, so nothing is decided from an empty one unawares. */
export async function readLife(services: Needs): Promise<StoreLife> {
  const { store, metrics } = services;
  const known = KNOWN.get(store);
  // A claim, so that replicas which start together agree.
  const beganAt = Number(await store.claim(BIRTH, String(Date.now()), FOR_GOOD_MS)) || 0;
  // A store that was restored has taken the other's place on purpose.
  if (known !== undefined && known !== beganAt && !(await RESTORES.has(store.records, '')))
    await noteLoss(services, 'process');
  KNOWN.set(store, beganAt);
  const followsLoss = await LOSS.has(store.records, '');
  metrics.storeLost.set(followsLoss ? beganAt / 1000 : 0);
  return { beganAt, followsLoss, restoredAt: await restoredAt(store) };
}

/** Says, once for all replicas and starts, what a restore cannot bring back. */
async function noteRestore({ store, mail, settings, log }: Needs): Promise<void> {
  const spot = (await readRestores(store)).blindSpots.at(-1);
  if (!spot || (await RESTORE_TOLD.get(store.records, '')) === spot.until) return;
  const takenAt = `${new Date(spot.from).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const news = [
    `⚠️ The bot was restored from a backup of ${takenAt}, and does not know what it did after that. Your apps and Arc’s sessions are untouched, and nothing is sent again.`,
    '• Check /arc status. A freeze, /arc use, /arc watch or a sign-in may be as it was then: set or end it again.',
    '• In a thread that went on after the backup, earlier buttons no longer work.',
    '• A release that went live after the backup is not watched. /arc status shows what callers get, and /arc rollback goes back.',
    '• /arc changes lists the changes made since then, but not who asked for them.',
  ].join('\n');
  if (await sendTidings(mail, news, { apps: settings.apps }))
    log.warn({ takenAt }, 'the store was restored from a backup');
  await RESTORE_TOLD.set(store.records, '', spot.until);
}

/** If the lane's record turns out to have vanished, no process will take its work up, and the lane is told so. */
export function noteInterrupted(store: Store, lane: string): void {
  INTERRUPTED.get(store)?.add(lane);
}

async function tellInterrupted({ store, mail }: Needs, lanes: Set<string>, life: StoreLife): Promise<void> {
  for (const lane of lanes) {
    if (life.followsLoss && !(await mail.hasEntries(lane)) && !(await LANE_RECORDS.has(store.records, lane)))
      await mail.send(commonEntry, lane, `vanished:${life.beganAt}`, { kind: 'vanished' });
    lanes.delete(lane);
  }
}

/** Resolves after a first look, and looks on until `signal` aborts. A file in `dataDir` carries it over to the next run. */
export async function watchStore(services: Needs, dataDir: string, signal: AbortSignal): Promise<void> {
  const { store, log } = services;
  const path = join(dataDir, BIRTH);
  let noted = Number(await readFile(path, 'utf8').catch(() => '')) || undefined;
  if (noted) KNOWN.set(store, noted);
  const interrupted = new Set<string>();
  INTERRUPTED.set(store, interrupted);

  async function look(): Promise<void> {
    const life = await readLife(services);
    const { beganAt } = life;
    await tellInterrupted(services, interrupted, life);
    if (beganAt === noted) return;
    noted = beganAt;
    await mkdir(dataDir, { recursive: true, mode: 0o700 })
      .then(() => writeFile(path, String(beganAt), { mode: 0o600 }))
      .catch((error: unknown) =>
        log.warn({ err: error }, 'ARC_DATA_DIR cannot be written, so a start cannot tell that the store has vanished'),
      );
  }

  async function lookOn(): Promise<void> {
    for (;;) {
      await sleep(LOOK_MS, signal);
      await look().catch((error: unknown) => log.debug({ err: error }, 'could not look at the store'));
    }
  }

  await look();
  await noteRestore(services);
  lookOn().catch(() => undefined);
}
