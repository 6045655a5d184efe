import { SESSION_LIFE_MS } from '../../process/timing.js';
import { commonEntry, type EntryKinds } from '../../runtime/entries.js';
import { defineLane } from '../../runtime/lane-kind.js';
import type { Mail } from '../../runtime/mail.js';
import { restoredAt } from '../../runtime/restores.js';
import type { Services } from '../../runtime/services.js';
import type { Message } from '../../slack/message.js';
import { FREEZES, noteHeard, readFreeze, readHearers, UNKNOWN_FREEZER } from '../../studio/freeze.js';
import { Barred } from '../../studio/gate/check.js';
import { ensureAllowed } from '../../studio/gate/gate.js';
import { runningTurns } from '../../studio/ledger/boards.js';
import { say } from '../../ui/answers.js';
import { appTitle } from '../../ui/app-label.js';
import { explainError } from '../../ui/failure.js';
import type { Freeze } from '../../ui/freeze.js';
import { threadsWaitingOn } from '../approvals/index.js';
import { tell } from './announce.js';
import { keepFreeze, lockChores } from './lock-job.js';
import { writeOf } from './lock.js';
import { switchRestored } from './restored.js';
import { FREEZE, Switch, switchEntry, switchRecord, type LockJob, type Order } from './spec.js';

// An order changes the bot's own freeze at once, since that needs nothing of Google. The lock follows: see lock-job.ts.
// After a crash an order is carried out again from its start, which every step here can bear.

const KIND = 'freeze';
const MOST_REASONS = 3;

export function switchOf(mail: Mail, app: string): string {
  return mail.lane({ kind: KIND, channel: '', id: app });
}

/** A turn lists itself as running before it looks for a freeze, so it either sees this one or is found here. */
async function stopTurns(lane: Switch, { id, cause }: Order): Promise<number> {
  const turns = await runningTurns(lane, lane.id);
  await Promise.all(
    turns.map(({ where, reference }) => {
      const entry = { kind: 'frozen', user: cause.by.id, channel: where.channel, reference } as const;
      return lane.persist(() => lane.services.mail.send(FREEZE.entry, where.lane, `${id}:${reference}`, entry));
    }),
  );
  return turns.length;
}

/** Takes the place of the job before it, whose people still hear of their command. */
function setJob(lane: Switch, order: Order, job: Pick<LockJob, 'news' | 'channels' | 'told'>): void {
  const { record } = lane;
  if (record.job?.told === 'nothing' && record.job.order.id !== order.id) tell(lane, record.job, {});
  record.job = { ...job, order, wasTaken: false, tries: 0, dueAt: 0 };
}

/** A freeze stays its first editor's. A later one adds their reason. */
function withOrder(
  earlier: Freeze | undefined,
  { id, cause, reason, sawOpen }: Extract<Order, { kind: 'freeze' }>,
  mayHoldLock: boolean,
): Freeze {
  const lock = mayHoldLock ? 'asked' : 'none';
  if (!earlier || earlier.by.id === UNKNOWN_FREEZER.id)
    return { id: earlier?.id ?? id, by: cause.by, at: cause.at, reason, added: [], lock };
  const isNew = reason && ![earlier, ...earlier.added].some((each) => each.reason === reason);
  const added = isNew ? [...earlier.added, { by: cause.by, reason }].slice(-MOST_REASONS) : earlier.added;
  return { ...earlier, added, lock: sawOpen ? lock : earlier.lock };
}

async function freeze(
  lane: Switch,
  order: Extract<Order, { kind: 'freeze' }>,
  earlier: Freeze | undefined,
): Promise<void> {
  const { by, at, channel } = order.cause;
  const { reason } = order;
  const frozen = withOrder(earlier, order, lane.record.mayHoldLock);
  const isRepeat = !!earlier && !!order.isRepeat;
  const isQuiet = isRepeat && !reason;
  await keepFreeze(lane, frozen);
  // Under Google's lock, the turns that run are only questions.
  const turns = isRepeat ? 0 : await stopTurns(lane, order);
  for (const thread of await lane.persist(() => threadsWaitingOn(lane.services.store, lane.id)))
    lane.post(FREEZE.entry, thread, { kind: 'freeze-began' }, { id: order.id });
  // Whoever was promised news of the lock gets this job's.
  const waiting = lane.record.job?.told === 'trying' ? lane.record.job.channels : [];
  const channels = [...new Set([channel, ...waiting])];
  if (!isQuiet) await Promise.all(channels.map((each) => noteHeard(lane, frozen, each)));
  const news = { event: 'frozen', by, at, reason, turns, earlier: earlier?.by } as const;
  if (isQuiet && lane.record.job) return;
  setJob(lane, order, { news, channels, told: isQuiet ? 'all' : 'nothing' });
}

/** The freeze ends whatever becomes of the lock: otherwise a missing permission would keep the app frozen for good. */
async function unfreeze(
  lane: Switch,
  order: Extract<Order, { kind: 'unfreeze' }>,
  ending: Freeze | undefined,
): Promise<void> {
  const { by, at, channel } = order.cause;
  if (!ending) {
    if (order.liftsAny)
      setJob(lane, order, { news: { event: 'unlocked', by, at }, channels: [channel], told: 'nothing' });
    else if (!order.isRepeat && lane.record.job?.order.id !== order.id)
      whisper(lane, order, say('Another editor has just ended that freeze.'));
    return;
  }
  const { threads: hearers, channels } = await readHearers(lane, ending);
  // A damaged freeze has lost its hearers with its id, and a waiting card would call the app frozen for good.
  const waiting = await lane.persist(() => threadsWaitingOn(lane.services.store, lane.id));
  const threads = [...new Set([...hearers, ...waiting])];
  setJob(lane, order, {
    news: { event: 'unfrozen', by, at },
    channels: [...new Set([channel, ...channels])],
    told: 'nothing',
  });
  const tellThreads = (lanes: string[]): void => {
    for (const thread of lanes)
      lane.post(FREEZE.entry, thread, { kind: 'unfrozen', id: ending.id, by }, { id: order.id });
  };
  tellThreads(threads);
  // Stored first, so that a crash cannot end the freeze and leave its lock.
  await lane.save();
  await lane.persist(() => FREEZES.delete(lane.lease.records, lane.id));
  // A thread notes that it has heard before it reads the freeze for the last time, so none is missed.
  tellThreads((await readHearers(lane, ending)).threads.filter((thread) => !threads.includes(thread)));
}

function whisper(lane: Switch, { cause }: Order, message: Message): void {
  lane.spawn('answer', async () => {
    // The command's own answer, that it is under way, should come first.
    await lane.pause(0);
    await lane.whisper(lane.audienceOf(cause), message);
  });
}

/** The command that was typed last wins, however long an earlier one took to get here. */
function isOverridden({ record: { latest } }: Switch, { kind, cause }: Order): boolean {
  return !!latest && latest.kind !== kind && latest.cause.at > cause.at && latest.cause.at <= Date.now();
}

function refuse(lane: Switch, order: Order, error: Barred): void {
  const { kind, cause } = order;
  const { latest } = lane.record;
  const title = appTitle(lane.labelOf(lane.id, cause.principal));
  const why =
    error.reason === 'OVERRIDDEN' && latest
      ? `${latest.cause.by.name} typed /arc ${latest.kind} after you, and the later command wins.`
      : explainError(error, lane.id);
  if (error.reason === 'OVERRIDDEN')
    lane.attest({ kind, user: cause.by.id, channel: cause.channel, app: lane.id, outcome: 'overridden' });
  whisper(lane, order, error.whisper ?? say(`Your /arc ${kind} of ${title} changed nothing. ${why}`));
}

async function apply(lane: Switch, order: Order): Promise<void> {
  const { record } = lane;
  if (isOverridden(lane, order)) throw new Barred('OVERRIDDEN');
  if (order.offer && order.offer === record.latest?.offer) return;
  const current = await readFreeze(lane, lane.id);
  record.mayHoldLock ||= current?.lock === 'asked' || current?.lock === 'set';
  await (order.kind === 'freeze' ? freeze(lane, order, current) : unfreeze(lane, order, current));
  if (!record.latest || record.latest.kind !== order.kind || record.latest.cause.at <= order.cause.at)
    record.latest = order;
}

/** Each order waits for the gate by itself, so that one editor's slow look-up holds up no other's command. */
async function carryOut(lane: Switch, order: Order): Promise<void> {
  const { record } = lane;
  try {
    const hasBegun = record.job?.order.id === order.id;
    if (!hasBegun)
      await ensureAllowed(lane, { ...writeOf(lane, order), isOverridden: () => isOverridden(lane, order) });
    await lane.freezeWork.run(() => apply(lane, order));
  } catch (error) {
    if (!(error instanceof Barred)) throw error;
    refuse(lane, order, error);
  }
  record.orders = record.orders.filter((each) => each !== order);
}

function take({ record }: Switch, order: Order): void {
  if (!record.orders.some(({ id }) => id === order.id)) record.orders.push(order);
}

const entries: EntryKinds<Switch, Order> = {
  freeze: { from: 'bot', apply: take },
  unfreeze: { from: 'bot', apply: take },
};

export const switchLane = defineLane({
  name: KIND,
  class: Switch,
  record: switchRecord,
  lifeMs: () => SESSION_LIFE_MS,
  chores: (lane) => [
    ...lane.record.orders.map((order) => ({ key: order.id, run: () => carryOut(lane, order) })),
    ...lockChores(lane),
  ],
  entries: [[switchEntry, entries]],
  restored: switchRestored,
  alwaysCatchesUp: true,
  // The freeze itself has a record of its own, and stands.
  recover: (lane) =>
    lane.tellEditors(
      (app) =>
        `⚠️ The bot’s record of the commands to freeze and unfreeze ${app} was damaged. Any freeze still stands, but a command that was under way may be half done. /arc status shows how things are; repeat the command if need be.`,
    ),
});

/** After a restore, has each app's switch look for a freeze that the backup lacks. */
export async function wakeSwitches({ store, mail, settings }: Services): Promise<void> {
  const at = await restoredAt(store);
  if (at)
    for (const app of settings.apps)
      await mail.send(commonEntry, switchOf(mail, app), `restored:${at}`, { kind: 'wake' });
}
