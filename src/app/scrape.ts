import { cardsWaiting } from '../features/approvals/index.js';
import { feedsRead } from '../features/feed/index.js';
import { releasesWaiting } from '../features/releases/index.js';
import { within } from '../process/wait.js';
import type { Services } from '../runtime/services.js';

/** Well inside Prometheus's ten seconds for a scrape. */
const READING_MS = 3_000;

interface Reading {
  feeds: Awaited<ReturnType<typeof feedsRead>>;
  waiting: Record<'card' | 'release', { app: string; since: number }[]>;
}

async function read(services: Services): Promise<Reading> {
  const [feeds, card, release] = await Promise.all([
    feedsRead(services),
    cardsWaiting(services),
    releasesWaiting(services),
  ]);
  return { feeds, waiting: { card, release } };
}

function setGauges({ metrics, settings }: Services, { feeds, waiting }: Reading): void {
  const { feedLag, approvals, oldestApproval } = metrics;
  const now = Date.now();
  const secondsSince = (at: number): number => Math.max(0, now - at) / 1000;
  for (const gauge of [feedLag, approvals, oldestApproval]) gauge.reset();
  for (const { app, reads, at } of feeds) feedLag.set({ app, reads }, secondsSince(at));
  for (const app of settings.apps) {
    for (const [kind, all] of Object.entries(waiting)) {
      const times = all.filter((each) => each.app === app).map(({ since }) => since);
      approvals.set({ app, kind }, times.length);
      oldestApproval.set({ app, kind }, secondsSince(Math.min(now, ...times)));
    }
  }
}

/**
 * Gives the text of /metrics. Feeds and approvals are read from the store, so every replica has the same figures, from its
 * first scrape on. While the store fails, the last reading stands and its ages grow.
 */
export function scraper(services: Services, problems: () => Promise<string[]>): () => Promise<string> {
  const { metrics, log } = services;
  let last: Reading | undefined;
  let reading: Promise<void> | undefined;
  async function refresh(): Promise<void> {
    try {
      last = await read(services);
    } catch (error) {
      log.warn({ err: error }, 'the store failed, so the metrics of feeds and approvals are old');
    }
    reading = undefined;
  }
  return async () => {
    const [found] = await Promise.all([within(READING_MS, problems()), within(READING_MS, (reading ??= refresh()))]);
    metrics.ready.set(Number(found?.length === 0));
    if (last) setGauges(services, last);
    return metrics.render();
  };
}
