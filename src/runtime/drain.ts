import type { z } from 'zod';
import { HOUR_MS } from '../process/timing.js';
import type { Stored } from '../store/store.js';
import type { Answer } from './action.js';
import { giveAnswer, senderOf } from './answer.js';
import { Discarded, type Arrival } from './arrivals.js';
import { setAside } from './damage.js';
import { commonEntry, type AnyEntry, type AnyEntryKind } from './entries.js';
import type { Lane } from './lane.js';
import { route } from './router.js';
import { Unreadable, unseal, type Kinds } from './stored.js';

const HANDLED_KEPT = 100;

export interface Entries<L> {
  kinds: Kinds<AnyEntryKind<L>>;
  schema: z.ZodType<AnyEntry>;
}

function noteHandled({ record }: Lane, id: string): void {
  if (!record.handled.includes(id)) record.handled = [...record.handled, id].slice(-HANDLED_KEPT);
}

/** Keeps an entry's chance to open a form while it waits its turn and is checked. Resolves to what is still to be told. */
async function withForm<L extends Lane>(
  lane: L,
  kind: AnyEntryKind<L>,
  entry: AnyEntry,
  handle: () => Promise<Answer>,
): Promise<Answer> {
  const { forms } = lane.services.chat;
  const { triggerId, receivedAt = Date.now() } = entry;
  if (!triggerId || entry.resumes || kind.from === 'bot' || !(await kind.opensForm?.(lane, entry))) return handle();
  forms.expect(triggerId, receivedAt, lane.signal);
  const answer = await handle().catch((error: unknown) => {
    forms.forget(triggerId);
    throw error;
  });
  return (await forms.settle(triggerId, answer ?? undefined, lane.signal)) ? undefined : answer;
}

async function finish(lane: Lane, id: string, entry: AnyEntry, answer: Answer): Promise<void> {
  // An entry with an answer stays in the inbox until that is given, so a crash does not swallow the reason.
  if (answer && entry.user) await giveAnswer(lane, senderOf(lane, entry), answer);
  lane.tasks.unpark();
  noteHandled(lane, id);
  const letters = lane.record.outbox;
  await lane.save();
  // Its letters arrive first, so that a lane which watches this inbox for a Stop never finds it in neither.
  await lane.tasks.stirred.until(() => !letters.some((each) => lane.record.outbox.includes(each)), lane.signal);
  await lane.persist(() => lane.lease.remove(id));
}

/** A damaged entry must not hold up its lane. */
async function passOver(lane: Lane, id: string, stored: unknown, error: Unreadable): Promise<void> {
  const key = `${lane.name}:${id}`;
  await lane.persist(() => setAside(lane.services, { kind: 'entry', key, id, stored, error, news: false }));
  await lane.recover('entry');
  noteHandled(lane, id);
  await lane.save();
  await lane.persist(() => lane.lease.remove(id));
}

/** Lets go of a lane whose next chore is not yet due. An entry with that due time brings it back. */
function sleepUntil(lane: Lane, dueAt: number): Promise<void> {
  const id = `wake:${dueAt}:${lane.record.wakes}`;
  return lane.persist(() => lane.services.mail.send(commonEntry, lane.name, id, { kind: 'wake' }, dueAt - Date.now()));
}

/** Handles a lane's entries in order and does its chores, until nothing is left that is due. */
export async function drain<L extends Lane>(lane: L, { kinds, schema }: Entries<L>): Promise<void> {
  const { services, lease, tasks } = lane;
  const taken = new Set<string>();
  let order: Promise<unknown> = Promise.resolve();
  let mayHaveMore = true;
  lease.onEntry(() => {
    mayHaveMore = true;
    tasks.stirred.ring();
  });

  function handle(id: string, entry: AnyEntry): void {
    const kind = kinds.get(entry.kind) as AnyEntryKind<L>;
    const isUrgent = kind.from === 'person' && !!kind.isUrgent?.(lane, entry);
    const discarding = new AbortController();
    const arrival: Arrival = {
      entry,
      signal: AbortSignal.any([lane.signal, discarding.signal]),
      discard(answer) {
        // In the same write as whatever discards it, so that a crash does not bring it back.
        noteHandled(lane, id);
        lane.arrivals.remove(arrival);
        discarding.abort(new Discarded(answer));
      },
    };
    lane.arrivals.add(arrival);
    const earlier = isUrgent ? Promise.resolve() : order;
    const inTurn = (): Promise<Answer> => earlier.then(() => route(lane, kind, arrival));
    const answered = (isUrgent ? inTurn() : withForm(lane, kind, entry, inTurn)).finally(() =>
      lane.arrivals.remove(arrival),
    );
    const settled = answered.catch(() => undefined);
    if (isUrgent) lane.arrivals.markUrgent(arrival, settled);
    else order = settled;
    lane.spawn('entry', async () => finish(lane, id, entry, await answered));
  }

  function take({ id, value }: Stored): void {
    taken.add(id);
    if (lane.record.handled.includes(id)) return lane.spawn('entry', () => lane.persist(() => lease.remove(id)));
    try {
      return handle(id, unseal('entry', schema, value));
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      return lane.spawn('entry', () => passOver(lane, id, value, error));
    }
  }

  async function takeNew(): Promise<void> {
    const stored = await lane.persist(() => services.store.inbox.list(lane.name));
    for (const each of stored) if (!taken.has(each.id)) take(each);
  }
  lane.arrivals.catchUp = takeNew;

  try {
    if (lane.record.owesRecovery) await lane.recover('record');
    for (;;) {
      lane.signal.throwIfAborted();
      const dueAt = tasks.start(lane.chores());
      const waitMs = dueAt - Date.now();
      if (mayHaveMore) {
        mayHaveMore = false;
        await takeNew();
      } else if (!tasks.isIdle || waitMs <= services.timing.lingerMs) {
        await tasks.stirred.wait(lane.signal, dueAt === Infinity ? undefined : Math.min(waitMs, HOUR_MS));
      } else {
        return dueAt === Infinity ? undefined : await sleepUntil(lane, dueAt);
      }
    }
  } finally {
    // A write that is on its way should land before another process takes over.
    await tasks.settled();
    lane.released();
  }
}
