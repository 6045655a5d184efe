import { HOUR_MS } from '../../../process/timing.js';
import type { Cause } from '../../../runtime/action.js';
import type { Chore } from '../../../runtime/context.js';
import { reach } from '../../../studio/app.js';
import { nextMonday } from '../digest/monday.js';
import { readDigest } from '../digest/read.js';
import { EVERYBODY } from '../lines.js';
import { accountOf, type Watch } from './watch.js';

/** A digest that waits for Google goes out after this long, and says what it lacks. */
const PATIENCE_MS = 3 * HOUR_MS;

/** The zone is looked up each week, because people move. */
export async function nextDigestAt({ services }: Watch, { by }: Cause): Promise<{ dueAt: number; zone: string }> {
  const zone = await services.directory.timeZone(by.id);
  return { dueAt: nextMonday(Date.now(), zone), zone };
}

async function postDigest(watch: Watch, setter: Cause, dueAt: number): Promise<void> {
  const { record, services, id: appName } = watch;
  if (!(await watch.isStillAllowed(setter))) return;
  const next = await nextDigestAt(watch, setter);
  await watch.list();
  const isKnown = services.settings.apps.includes(appName);
  const read = isKnown ? await readDigest(reach(watch, appName, setter.principal, 'background'), EVERYBODY) : undefined;
  if (record.setter !== setter) return;
  if (read?.mayImprove && Date.now() - dueAt < PATIENCE_MS) {
    record.digest = { dueAt, retryAt: Date.now() + 10 * services.timing.feedMs };
  } else {
    record.digest = { dueAt: next.dueAt };
    if (read) watch.own.show({ ...read.digest, account: accountOf(setter) });
  }
}

export function digestChores(watch: Watch, setter: Cause): Chore[] {
  const { digest } = watch.record;
  if (!digest) return [];
  return [{ key: 'digest', dueAt: digest.retryAt ?? digest.dueAt, run: () => postDigest(watch, setter, digest.dueAt) }];
}
