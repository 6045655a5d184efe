import type { Store } from '../../src/store/store.js';
import type { App } from '../../src/studio/app.js';
import { learn, recall } from '../../src/studio/calls/memory.js';
import { DAY_MS } from '../clock.js';

/** With all but one of an app's 25,000 used up, reads two of its calls and one of another app's. Says which were kept. */
export async function keptAtTheCap(store: Store) {
  const conversations = { get: async () => ({ startTime: '', turns: [] }) };
  const appNamed = (id: string) =>
    ({
      name: `projects/p/locations/us/apps/${id}`,
      store,
      settings: {},
      timing: {},
      google: { clock: Date },
      lane: { google: () => ({ conversations }) },
    }) as unknown as App;
  const [busy, other] = [appNamed('busy'), appNamed('other')];
  const allowance = { key: `calls-kept:${busy.name}`, limit: Number.MAX_SAFE_INTEGER, windowMs: DAY_MS };
  for (let left = 24_999; left > 0; left -= 500)
    await Promise.all(
      Array.from({ length: Math.min(left, 500) }, () => store.ledger.spend(allowance, { keepFree: 0 })),
    );
  const kept: Record<string, boolean> = {};
  for (const [id, app] of Object.entries({ last: busy, tooMany: busy, elsewhere: other })) {
    const call = { id, at: 1, endAt: 2 };
    const facts = await learn(app, call, false, new AbortController().signal);
    kept[facts.id] = !!(await recall(app, call));
  }
  return kept;
}
