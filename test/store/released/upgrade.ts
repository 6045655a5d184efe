import { readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { fillIn } from '../../../src/sandbox/slack/form-state.js';
import type { FormValues } from '../../../src/sandbox/slack/index.js';
import { buildManifest } from '../../../src/slack/manifest.js';
import { startRedis } from '../../redis/server.js';
import { world } from '../../world.js';
import { loadRedis, loadSqlite } from './dump.js';
import { Outside } from './outside.js';
import type { Engine, Fixture } from './recording.js';
import type { StateName } from './states.js';

/** Long enough for the killed process's locks to lapse, so that the tests need not wait for that. */
const LOCKS_LAPSE_MS = 10_000;

/** A world in which the release was killed in this state, and today's bot is yet to start. */
export async function afterRelease(engine: Engine, state: StateName, { downtimeMs = 0, isLocked = false } = {}) {
  const path = new URL(`../../fixtures/format-1/${state}.${engine}.json`, import.meta.url);
  const { writtenAt, env, names, steps, form, dump }: Fixture = JSON.parse(readFileSync(path, 'utf8'));
  const redis = engine === 'redis' ? await startRedis() : undefined;
  onTestFinished(() => redis?.stop());
  const w = await world({ stopped: true, env: { ...env, REDIS_URL: redis?.url } });
  const outside = new Outside(w.slack, w.google);
  await outside.replay(steps, names, buildManifest().settings.event_subscriptions.bot_events);

  // The clock and the made-up names are moved to this test's; nothing else changes.
  const ageMs = Date.now() - writtenAt - downtimeMs;
  const moved = JSON.stringify(dump).replace(/(?<![\w.-])\d{13}(?![\w-])/g, (ms) => String(Number(ms) + ageMs));
  const stored = outside.rename(JSON.parse(moved), names);
  if (redis) await loadRedis(redis.url, stored, downtimeMs + (isLocked ? 0 : LOCKS_LAPSE_MS));
  else loadSqlite(w.env.ARC_DATA_DIR, stored);

  const threads = [...w.slack.history(), ...w.slack.history('DEDITOR')];
  const posted = threads.flatMap((thread) => w.slack.replies(thread));
  return {
    ...w,
    /** The first thread that the release knew. */
    thread: threads[0],
    threads,
    /** The release's replies, as it left them. */
    posted,
    endSlowTurns: outside.endSlowTurns,
    /** Presses a button as the release posted it, whatever the message shows by now. */
    press: (label: string, user?: string) =>
      w.slack.click(
        posted.findLast((message) => message.buttons.some((button) => button.label === label)),
        label,
        user,
      ),
    /** Sends the form that the release opened. */
    async submit(given: FormValues) {
      const view = outside.rename(form, names);
      const { values, errors } = fillIn(view.blocks, given);
      expect(errors).toEqual({});
      const people = { team: { id: 'T1' }, user: { id: 'UEDITOR' } };
      await w.slack.interact({ type: 'view_submission', ...people, view: { ...view, id: 'V1', state: { values } } });
    },
  };
}

export type Upgrade = Awaited<ReturnType<typeof afterRelease>>;
