import { createHash } from 'node:crypto';
import type { App } from '../app.js';
import type { GoogleSandbox } from '../index.js';
import { PHONE_LINE } from './changing.js';

const DAY_MS = 86_400_000;
const SEEDED_DAYS = 15;
const CALLS_A_DAY = 1440;
/** After a move the callers hurry, so that a visitor sees in a minute what would take a day. */
const RUSH = { ms: 60_000, callsASecond: 25 };
const MOST_KEPT = 40_000;

const rename = (id: string): string => createHash('sha1').update(id).digest('hex').slice(0, 14);

/** The calls of the last two weeks. */
export function seedCalls(google: GoogleSandbox, app: App, aDay = CALLS_A_DAY): void {
  const from = Date.now() - SEEDED_DAYS * DAY_MS;
  google.callers.traffic(app, { count: SEEDED_DAYS * aDay, from, deployment: PHONE_LINE, rename });
}

/** Keeps callers ringing until the sandbox closes. */
export function keepCalling(google: GoogleSandbox, app: App): void {
  const { callers, timers } = google;
  const { name } = app.get(`deployments/${PHONE_LINE}`) ?? { name: '' };
  let owed = 0;
  function ring(): void {
    const { updateTime, createTime } = app.stampOf(name);
    const isRush = updateTime !== createTime && Date.now() - Date.parse(updateTime) < RUSH.ms;
    owed += isRush ? RUSH.callsASecond : (CALLS_A_DAY * 1000) / DAY_MS;
    const count = Math.floor(owed);
    owed -= count;
    // Time runs faster here, so a call is whole as it begins.
    if (count > 0) callers.traffic(app, { count, deployment: PHONE_LINE, rename, endsBy: Infinity });
    callers.logOf(app).keepLast(MOST_KEPT);
    timers.after(1000, ring);
  }
  ring();
}
