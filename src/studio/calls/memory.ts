import { z } from 'zod';
import type { ListedCall } from '../../google/conversations.js';
import { DAY_MS, HOUR_MS } from '../../process/timing.js';
import { sleep } from '../../process/wait.js';
import { BoardKind, putListing, RecordKind } from '../../runtime/records.js';
import type { App } from '../app.js';
import { readerFor } from './reader.js';
import { callFactsSchema, factsOf, type CallFacts } from './signs.js';
import type { Period } from './spread.js';

/** A digest compares with the week that the last digest read. */
const LIFE_MS = 8 * DAY_MS;
/** For each app. A rollout reads 20,000 calls on its first day. */
const MOST_KEPT_A_DAY = 25_000;
/** A chat may never get an end. Google drops its session after half an idle hour. */
const OVER_AFTER_MS = HOUR_MS;
/** How long others wait for a reader whose process has died. */
const CLAIM_MS = 5_000;
const CLAIM_POLL_MS = 100;
const MOST_RECALLED = 500;

const kept = z.object({
  facts: callFactsSchema,
  /** The end that the call had when it was read. */
  endAt: z.number().optional(),
  /** For a call that may still run: until when its facts will do, by Google's clock. */
  goodUntil: z.number().optional(),
});

const FACTS = new RecordKind('call-facts', kept, undefined, { news: false });
/** One board for each version on each deployment. */
const BAD_CALLS = new BoardKind('bad-calls', callFactsSchema, LIFE_MS, { news: false });

type Served = Pick<CallFacts, 'deployment' | 'version'>;

const idOf = (app: App, { id }: ListedCall): string => `${app.name}/${id}`;
const boardOf = (app: App, { deployment, version }: Served): string => `${app.name}/${deployment}/${version}`;

/** It takes a call that the app's principal has listed, so nobody learns from the store what Google would not show them. */
export async function recall(app: App, call: ListedCall): Promise<CallFacts | undefined> {
  const known = await FACTS.get(app.store.records, idOf(app, call));
  if (!known) return undefined;
  const hasGoneOn = (call.endAt ?? 0) > (known.endAt ?? 0);
  return hasGoneOn || app.google.clock.now() >= (known.goodUntil ?? Infinity) ? undefined : known.facts;
}

/** It has no end, and is too young to be taken for a chat that never gets one. */
export function mayStillRun(app: App, call: Pick<CallFacts, 'at' | 'lengthMs'> & { endAt?: number }): boolean {
  return call.endAt === undefined && call.lengthMs === undefined && app.google.clock.now() - call.at < OVER_AFTER_MS;
}

async function keep(app: App, call: ListedCall, facts: CallFacts): Promise<void> {
  const { store, timing } = app;
  const allowance = { key: `calls-kept:${app.name}`, limit: MOST_KEPT_A_DAY, windowMs: DAY_MS };
  if (!(await store.ledger.spend(allowance, { keepFree: 0 })).granted) return;
  const endAt = facts.lengthMs === undefined ? call.endAt : Math.max(call.endAt ?? 0, facts.at + facts.lengthMs);
  const goodUntil = mayStillRun(app, { ...facts, endAt })
    ? app.google.clock.now() + timing.callSettleMs / 10
    : undefined;
  await Promise.all([
    FACTS.set(store.records, idOf(app, call), { facts, endAt, goodUntil }, LIFE_MS),
    facts.troubles.length > 0 && putListing(store, call.id, BAD_CALLS.listing(boardOf(app, facts), facts)),
  ]);
}

/** Reads a call and remembers it. Of several who want it at once, in any process, one reads. */
export async function learn(app: App, call: ListedCall, isUrgent: boolean, signal: AbortSignal): Promise<CallFacts> {
  const { store } = app;
  const [key, me] = [`reading-${FACTS.key(idOf(app, call))}`, crypto.randomUUID()];
  while ((await store.claim(key, me, CLAIM_MS)) !== me) await sleep(CLAIM_POLL_MS, signal);
  // The read may wait a minute for the budget.
  const renewal = setInterval(() => void store.claim(key, me, CLAIM_MS).catch(() => undefined), CLAIM_MS / 2);
  try {
    const known = await recall(app, call);
    if (known) return known;
    const conversation = await (await readerFor(app, isUrgent)).get(app.name, call.id, signal);
    const facts = { ...factsOf(call.id, conversation), at: call.at };
    await keep(app, call, facts);
    return facts;
  } finally {
    clearInterval(renewal);
    await store.unclaim(key, me);
  }
}

/** The latest bad calls that any sample has read. Show them only to somebody whose own list of calls has just succeeded. */
export async function badCallsRead(app: App, served: Served, { from, to }: Period): Promise<CallFacts[]> {
  const items = await BAD_CALLS.read(app.store, boardOf(app, served), MOST_RECALLED);
  return items.filter(({ at }) => at > from && at <= to).map((item) => callFactsSchema.parse(item));
}
