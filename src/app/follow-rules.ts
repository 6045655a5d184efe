import { cardsWaiting } from '../features/approvals/index.js';
import { startJournals } from '../features/history/index.js';
import { releasesWaiting } from '../features/releases/index.js';
import { backoffMs, sleep } from '../process/wait.js';
import { commonEntry } from '../runtime/entries.js';
import type { Services, Settings } from '../runtime/services.js';
import { rulesOf } from './config-access.js';
import type { Config } from './config.js';

export function settingsOf(config: Config): Settings {
  return {
    apps: [config.ARC_APP, ...config.apps.slice(1).map(({ name }) => name)],
    transport: config.ARC_TRANSPORT,
    restorePoints: config.ARC_RESTORE_POINTS,
    accounts: config.accounts,
    hasPublicUrl: !!config.ARC_PUBLIC_URL,
    readsPerMinute: config.ARC_READS_PER_MINUTE,
  };
}

/** Every lane holds these same two objects, and reads them when it needs a rule. */
export function takeRules({ settings, policy, channelIds }: Services, config: Config): void {
  Object.assign(settings, settingsOf(config));
  policy.replace(rulesOf(config, config.apps), channelIds);
}

/** Wakes the lanes that new rules give work to: journals, and threads in which something waits for approval. */
export async function wakeForRules(services: Services, signal: AbortSignal): Promise<void> {
  const { mail, timing, log } = services;
  for (let attempt = 0; !signal.aborted; attempt++) {
    try {
      await startJournals(services);
      const waiting = [...(await cardsWaiting(services)), ...(await releasesWaiting(services))];
      for (const lane of new Set(waiting.map((each) => each.lane)))
        await mail.send(commonEntry, lane, crypto.randomUUID(), { kind: 'wake' });
      return;
    } catch (error) {
      if (!signal.aborted) log.warn({ err: error }, 'the store failed; trying again');
      await sleep(backoffMs(attempt, timing.retryMs, timing.retryMs * 20), signal).catch(() => undefined);
    }
  }
}
