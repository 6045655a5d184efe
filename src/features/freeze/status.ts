import type { KnownBlock } from '@slack/types';
import type { LockSight } from '../../google/app-lock.js';
import { expectsPushes, hasOwnKey } from '../../google/git.js';
import type { Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { readFreeze, readLockCalls } from '../../studio/freeze.js';
import { appLink, type AppLabel } from '../../ui/app-label.js';
import { escape, localTime, markup, section } from '../../ui/blocks.js';
import { isLocked, reasonClause, type Freeze } from '../../ui/freeze.js';
import { readLock, type Reach } from './lock.js';
import { FREEZE } from './spec.js';

/** `locked` is Google's lock as it is now, if that could be read. */
function effectOf(freeze: Freeze, locked: boolean | undefined): string {
  if (!isLocked(freeze)) {
    const open = locked === false ? 'The console is still open.' : 'The bot could not check Google’s lock.';
    const elsewhere = locked ? '`/arc freeze` checks Google’s lock again.' : open;
    return `The bot refuses every request for it. ${elsewhere}`;
  }
  return locked === false
    ? '⚠️ Google’s lock has been lifted outside Slack, so the console can change it, and the bot refuses every request. `/arc freeze` locks it again.'
    : 'Questions still work.';
}

function sentenceOf(
  app: AppLabel,
  freeze: Freeze | undefined,
  { locked, isOpenToPush }: LockSight,
): string | undefined {
  if (!freeze) return locked ? `🔒 ${appLink(app)} is locked in CX Agent Studio, so Arc cannot change it.` : undefined;
  const who = `${escape(freeze.by.name)}, ${localTime(freeze.at)}${escape(reasonClause(freeze))}`;
  const pushes = isOpenToPush
    ? ' ⚠️ A push from Git can still overwrite it. `/arc freeze` tries to hold pushes back.'
    : '';
  return `🧊 ${appLink(app)} is frozen by ${who}. ${effectOf(freeze, locked)}${pushes}`;
}

/** How old an answer may be on a page that refreshes itself. Many such pages would otherwise use up Google's quota. */
const REUSE_MS = 5 * 60_000;

/** A slow Google is not waited for. An old answer counts only if the bot has not touched the lock since. */
async function lockOf(reach: Reach, freeze: Freeze | undefined, mayReuse: boolean): Promise<LockSight> {
  const { lane, app, principal } = reach;
  const { lastSeen } = lane.google(principal).lock;
  const stamp = JSON.stringify([freeze, (await readLockCalls(lane, app)).at(-1)]);
  const seen = lastSeen.get(app);
  if (mayReuse && seen?.stamp === stamp && performance.now() - seen.at < REUSE_MS) return seen;
  const { locked, metadata = {} } = await readLock(reach, lane.part(FREEZE).services.timing.lockCallMs / 5);
  const sight = { locked, isOpenToPush: expectsPushes(metadata) && !hasOwnKey(metadata) };
  lastSeen.set(app, { stamp, at: performance.now(), ...sight });
  return sight;
}

/** A line for each of these apps that is frozen or locked, if the person may use it. */
export async function freezeBlocks(
  lane: LaneContext,
  apps: string[],
  { id, cause: { principal } }: Visitor,
  { isRefresh = false } = {},
): Promise<KnownBlock[]> {
  const usable = await lane.part(FREEZE).services.policy.appsFor(id, 'use');
  const lines = await Promise.all(
    usable
      .filter(({ name }) => apps.includes(name))
      .map(async ({ name: app }) => {
        const freeze = await readFreeze(lane, app);
        const sight = await lockOf({ lane, app, principal }, freeze, isRefresh);
        return sentenceOf(lane.labelOf(app, principal), freeze, sight);
      }),
  );
  return lines.flatMap((line) => (line ? [section(markup(line))] : []));
}
