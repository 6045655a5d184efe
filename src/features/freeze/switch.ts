import type { z } from 'zod';
import { deskLane } from '../../conversation/entries.js';
import { HOUR_MS, SESSION_LIFE_MS } from '../../process/timing.js';
import type { EntryKinds } from '../../runtime/entries.js';
import { FREEZES, LOCK_CALLS, readFreeze, readLockCalls, type LockCall } from '../../runtime/freezes.js';
import { defineLane } from '../../runtime/lane-kind.js';
import type { LaneRecord } from '../../runtime/lane-record.js';
import { Lane } from '../../runtime/lane.js';
import { addressOf, type Mail } from '../../runtime/mail.js';
import type { FreezeNews } from '../../ui/freeze-news.js';
import type { Freeze } from '../../ui/freeze.js';
import { runningTurns } from '../changes/index.js';
import { tellFeedOfFreeze } from '../feed/index.js';
import { readLock, turnLock, type Reach, type Seen, type Turned } from './lock.js';
import { FREEZE, switchEntry, switchRecord, type Order } from './spec.js';

const KIND = 'freeze';
const LOCK_CALLS_KEPT = 50;

export function switchOf(mail: Mail, app: string): string {
  return mail.lane({ kind: KIND, channel: '', id: app });
}

/**
 * The lane that freezes and unfreezes one app, so that two editors' commands never cross. After a crash an order is
 * carried out again from its start, which every step here can bear.
 */
class Switch extends Lane<z.output<typeof switchRecord> & LaneRecord> {
  readonly app = addressOf(this.name).id;

  protected get lifeMs(): number {
    return 26 * HOUR_MS;
  }

  appInUse(): Promise<{ app: string; of: 'channel' }> {
    return Promise.resolve({ app: this.app, of: 'channel' });
  }

  reach({ cause }: Order): Reach {
    return { lane: this, app: this.app, principal: cause.principal };
  }

  keep(freeze: Freeze): Promise<void> {
    return this.persist(() => FREEZES.set(this.lease.records, this.app, freeze));
  }
}

function lockWord(locked: boolean | undefined): FreezeNews['lock'] {
  return locked === undefined ? 'unknown' : locked ? 'on' : 'off';
}

/** The call is noted before it leaves, because the ledger may read its entry before Google has answered. */
async function turn(lane: Switch, order: Order, locked: boolean, before: Seen): Promise<Turned> {
  const earlier = (await readLockCalls(lane, lane.app)).slice(-LOCK_CALLS_KEPT);
  const note = (...calls: LockCall[]): Promise<void> =>
    lane.persist(() => LOCK_CALLS.set(lane.lease.records, lane.app, [...earlier, ...calls], SESSION_LIFE_MS));
  const call = { by: order.cause.by, locked, sentAt: Date.now() };
  await note(call);
  const turned = await turnLock(lane.reach(order), locked, before);
  await (turned.wasRefused ? note() : note({ ...call, endedAt: Date.now() }));
  return turned;
}

/** A turn lists itself as running before it looks for a freeze, so it either sees this one or is found here. */
async function stopTurns(lane: Switch, { id, cause }: Order): Promise<number> {
  const turns = await runningTurns(lane, lane.app);
  await Promise.all(
    turns.map(({ where, reference }) => {
      const entry = { kind: 'frozen', user: cause.by.id, channel: where.channel, reference } as const;
      return lane.persist(() => lane.services.mail.send(FREEZE.entry, where.lane, `${id}:${reference}`, entry));
    }),
  );
  return turns.length;
}

/** The bot's own refusal comes first, because it needs nothing of Google. */
async function freeze(lane: Switch, order: Extract<Order, { kind: 'freeze' }>): Promise<FreezeNews> {
  const { id, cause } = order;
  const earlier = await readFreeze(lane, lane.app);
  const reason = order.reason ?? earlier?.reason;
  const isOurs = earlier?.lock === 'asked' || earlier?.lock === 'set';
  const base = { id, by: cause.by, at: cause.at, reason };
  await lane.keep({ ...base, lock: isOurs ? 'asked' : 'none' });
  const turns = await stopTurns(lane, order);
  const news = { event: 'frozen', by: cause.by, at: cause.at, reason, turns } as const;

  const before = await readLock(lane.reach(order));
  if (before.locked) {
    await lane.keep({ ...base, lock: isOurs ? 'set' : 'found' });
    return { ...news, lock: 'on' };
  }
  await lane.keep({ ...base, lock: 'asked' });
  const { locked, failure, wasRefused } = await turn(lane, order, true, before);
  const isUntouched = wasRefused && !isOurs;
  await lane.keep({ ...base, lock: locked ? (isUntouched ? 'found' : 'set') : isUntouched ? 'none' : 'asked' });
  return { ...news, lock: lockWord(locked), failure };
}

/** The freeze ends whatever becomes of the lock: otherwise a missing permission would keep the app frozen for good. */
async function unfreeze(lane: Switch, order: Extract<Order, { kind: 'unfreeze' }>): Promise<FreezeNews | undefined> {
  const { cause, liftsAny } = order;
  const ending = await readFreeze(lane, lane.app);
  if (!ending && !liftsAny) return undefined;
  const news = { event: ending ? 'unfrozen' : 'unlocked', by: cause.by, at: cause.at } as const;
  const before = await readLock(lane.reach(order));
  if (before.locked === false) return { ...news, lock: 'off' };
  if (ending?.lock === 'none' && !before.locked) return { ...news, lock: 'off' };
  if (ending && !liftsAny && (ending.lock === 'found' || ending.lock === 'none'))
    return { ...news, event: 'unfrozen', lock: lockWord(before.locked), isOthers: true };
  const { locked, failure } = await turn(lane, order, false, before);
  return { ...news, lock: lockWord(locked), failure };
}

async function carryOut(lane: Switch, order: Order): Promise<void> {
  const { record, services, app } = lane;
  const { id, cause, offer } = order;
  if (record.done?.id !== id) {
    if (offer && offer === record.done?.offer) return;
    const news = await (order.kind === 'freeze' ? freeze(lane, order) : unfreeze(lane, order));
    // Another editor has just ended it, and has been heard.
    if (!news) return;
    record.done = { id, offer, news };
    await lane.save();
  }
  const { news } = record.done;
  if (order.kind === 'unfreeze') await lane.persist(() => FREEZES.delete(lane.lease.records, app));
  lane.audit({ kind: order.kind, user: cause.by.id, channel: cause.channel, app, outcome: `lock ${news.lock}` });
  const entry = { kind: 'freeze-news', app: lane.labelOf(app, cause.principal), news } as const;
  const desk = deskLane(services.mail, cause.channel, `freeze-${id}`);
  await lane.persist(() => services.mail.send(FREEZE.deskEntry, desk, id, entry));
  await tellFeedOfFreeze(lane, { id, app: entry.app, news, toldIn: cause.channel });
}

const entries: EntryKinds<Switch, Order> = {
  freeze: { from: 'bot', apply: carryOut },
  unfreeze: { from: 'bot', apply: carryOut },
};

export const switchLane = defineLane({
  name: KIND,
  record: switchRecord,
  entries: [[switchEntry, entries]],
  panels: [],
  specs: [],
  open: (opening) => new Switch(opening, { channel: '' }),
});
