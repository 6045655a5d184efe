import { createHash } from 'node:crypto';
import { z } from 'zod';
import { SESSION_LIFE_MS } from '../process/timing.js';
import { Garbled } from '../store/garbled.js';
import { commonEntry } from './entries.js';
import { RecordKind, type Damage } from './records.js';
import type { Services } from './services.js';
import { sendTidings } from './tidings.js';

// Every damaged value comes here, whatever its kind. What the bot goes on with is for that kind to say: `IfDamaged`
// for records and boards, and `recover` for a lane.

/** Each as it was found, for whoever looks into it. */
const COPIES = new RecordKind('damaged', z.unknown());
const REWRITE_GAP_MS = 60_000;

/** An app as a DM names it, with no call to Google. */
export function plainName({ policy }: Pick<Services, 'policy'>, app: string): string {
  return policy.app(app).shortName ?? app;
}

async function tell(services: Services, { kind, key, id, news, personalNews }: Damage): Promise<unknown> {
  const { mail, settings } = services;
  if (personalNews) return sendTidings(mail, personalNews, { users: [id] });
  const app = settings.apps.find((each) => `${key}:`.includes(`:${each}:`));
  if (!app || news === false) return undefined;
  const name = plainName(services, app);
  const general = `⚠️ One of the bot’s records of ${name} (${kind}) was damaged, and has been set aside. The bot goes on without it, so a receipt, a diff or a line of /arc changes may be missing. The app itself is untouched.`;
  return sendTidings(mail, news?.(name) ?? general, { apps: [app] });
}

/** Keeps a copy, logs, counts and tells, once for all reads and replicas. Resolves to when it was first found. */
export async function setAside(services: Services, damage: Damage): Promise<number> {
  const { store, mail, metrics, log } = services;
  const { kind, key, stored, error, writer, isSecret } = damage;
  const copy = stored instanceof Garbled ? stored.text : stored;
  const digest = createHash('sha256')
    .update(JSON.stringify([key, copy]))
    .digest('hex')
    .slice(0, 20);
  const finder = `${Date.now()} ${crypto.randomUUID()}`;
  const first = await store.claim(COPIES.key(digest), finder, SESSION_LIFE_MS);
  if (first === finder) {
    try {
      if (!isSecret) await COPIES.set(store.records, key, copy, SESSION_LIFE_MS);
      await tell(services, damage);
    } catch (outage) {
      await store.unclaim(COPIES.key(digest), finder);
      throw outage;
    }
    log.error(
      { err: error, kind, key: COPIES.key(key) },
      `a damaged ${kind === 'entry' ? kind : 'value'} was set aside`,
    );
    metrics.damaged.inc({ kind });
  }
  if (writer) {
    const id = `rewrite:${digest}:${Math.floor(Date.now() / REWRITE_GAP_MS)}`;
    await mail.send(commonEntry, typeof writer === 'string' ? writer : mail.lane(writer), id, { kind: 'rewrite' });
  }
  return Number.parseInt(first, 10);
}
