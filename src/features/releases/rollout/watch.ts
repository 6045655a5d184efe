import type { Thread } from '../../../conversation/thread.js';
import { percentIn } from '../../../google/deployments.js';
import { DAY_MS, HOUR_MS } from '../../../process/timing.js';
import { dueBy } from '../../../process/wait.js';
import type { Chore } from '../../../runtime/context.js';
import { reach, type App } from '../../../studio/app.js';
import { SIGN_WORDS, SIGNS } from '../../../studio/calls/signs.js';
import { findDeployment } from '../../../studio/deployments/moving.js';
import { appTitle } from '../../../ui/app-label.js';
import { failureOf } from '../../../ui/failure.js';
import type { Rollout } from '../rollout-spec.js';
import { RELEASES, show, watchedIn, type Request } from '../spec.js';
import { countCalls } from './counts.js';
import { NEWS_WORDS, newsChores, tell } from './news.js';
import { compare, latestOf } from './pairs.js';
import { sightOf } from './sight.js';
import { isOver, noteServes, splitOf } from './state.js';
import { stepUnderWay } from './step.js';
import { AGAINST, ratesOf } from './view.js';

// Follows a release that is live: what its deployment serves, and how its calls go. It only reads, and moves no traffic.

/** After the first hour of a step it looks so many times less often. */
const SLOWER = 10;
const REMINDER_MS = 3 * DAY_MS;
const LONGEST_SPLIT_MS = 7 * DAY_MS;

async function see(thread: Thread, request: Request, rollout: Rollout, app: App): Promise<void> {
  const { plan } = request;
  const { round } = rollout;
  const sight = await sightOf(app, await findDeployment(app, plan.deployment.id), Object.keys(rollout.labels));
  // A step says itself what came of it, and this read may be older.
  if (rollout.round !== round || stepUnderWay(thread, request)) return;
  noteServes(plan, rollout, sight);
  if (rollout.round !== round) show(thread, request);
}

function tellNews(thread: Thread, request: Request, rollout: Rollout): void {
  const { plan, app } = request;
  const what = `The release on “${plan.deployment.name}” of ${appTitle(app)}`;
  // A split's last calls are counted only after it has been finished.
  const split = compare(rollout, 'split');
  const { signs, total, phase } = split.verdict === 'worse' ? split : latestOf(rollout);
  const worse = SIGNS.filter((sign) => signs[sign] === 'worse');
  if (worse.length > 0) {
    const figures = worse.map((sign) => `${SIGN_WORDS[sign]}: ${ratesOf(total, sign)}.`).join(' ');
    tell(thread, request, rollout, 'worse', `🔴 ${what} ${NEWS_WORDS.worse} than ${AGAINST[phase]}. ${figures}`);
  }
  // Silence would pass for good news.
  const isBlind = Date.now() - (rollout.blindSince ?? Infinity) >= HOUR_MS && (app.production || !!splitOf(plan));
  const blind = `⚠️ ${what} ${NEWS_WORDS.blind}: its calls could not be read for an hour. Its message says why.`;
  if (isBlind) tell(thread, request, rollout, 'blind', blind);
  const percent = percentIn(splitOf(plan), plan.version.id);
  if (percent === undefined || Date.now() - rollout.movedAt < REMINDER_MS) return;
  const reminder = `${what} ${NEWS_WORDS.reminder} ${percent}% for three days. An editor can finish it on the release’s message, or roll it back.`;
  tell(thread, request, rollout, 'reminder', reminder);
}

async function look(thread: Thread, request: Request, rollout: Rollout): Promise<void> {
  const { plan } = request;
  const { lookAt } = rollout;
  const app = reach(thread, thread.link.app, plan.principal, 'background');
  const shown = (): string => JSON.stringify({ ...rollout, seenAt: 0, lookAt: rollout.lookAt === undefined });
  const before = shown();
  try {
    await see(thread, request, rollout, app);
    rollout.trouble = isOver(plan) ? undefined : await countCalls(app, plan, rollout);
  } catch (error) {
    thread.signal.throwIfAborted();
    thread.log.warn({ err: error }, 'a rollout could not be looked at');
    rollout.trouble = failureOf(error);
  }
  const hasFailed = !!rollout.trouble && rollout.trouble !== 'unlogged';
  rollout.blindSince = hasFailed ? (rollout.blindSince ?? Date.now()) : undefined;
  if (!isOver(plan)) tellNews(thread, request, rollout);
  const ageMs = Date.now() - rollout.movedAt;
  if (isOver(plan) || ageMs >= (splitOf(plan) ? LONGEST_SPLIT_MS : DAY_MS)) rollout.lookAt = undefined;
  else if (rollout.lookAt === lookAt)
    rollout.lookAt = Date.now() + app.timing.rolloutLookMs * (ageMs < HOUR_MS ? 1 : SLOWER);
  if (shown() !== before) show(thread, request);
}

export function rolloutChores(thread: Thread): Chore[] {
  const { settings, timing } = thread.part(RELEASES).services;
  const looks = watchedIn(thread).flatMap((request): Chore[] => {
    const { id, plan } = request;
    const { rollout } = plan;
    if (rollout?.lookAt === undefined) return [];
    const end = (): void => {
      rollout.lookAt = undefined;
      show(thread, request);
    };
    if (isOver(plan) || !settings.apps.includes(thread.link.app)) return [{ key: `end ${id}`, run: end }];
    const dueAt = dueBy(rollout.lookAt, SLOWER * timing.rolloutLookMs);
    return [{ key: `look ${id}`, dueAt, run: () => look(thread, request, rollout) }];
  });
  return [...looks, ...newsChores(thread)];
}
