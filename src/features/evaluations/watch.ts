import { pendingWorkInText } from '../../conversation/fold/pending-work.js';
import { mayChange, type PendingWork } from '../../conversation/fold/state.js';
import type { Stoppable } from '../../conversation/hooks.js';
import { workEnded, workStarted } from '../../conversation/ledger/tracking.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import { isOutage } from '../../conversation/turn/patience.js';
import { needsSignIn } from '../../google/error.js';
import { HOUR_MS } from '../../process/timing.js';
import type { Chore } from '../../runtime/context.js';
import { referenceOf } from '../../slack/writers/view.js';
import { reach, type App } from '../../studio/app.js';
import { oneLine } from '../../ui/blocks.js';
import { failureOf } from '../../ui/failure.js';
import { noteReleaseOffer } from '../releases/index.js';
import { checkWork, pollableName, type Standing } from './check.js';
import { tried } from './findings.js';
import { EvaluationNames } from '../../studio/evaluation-names.js';
import { reportOn } from './report.js';
import { EVALUATIONS, type Progress, type Report, type Watch, type WatchEnding } from './spec.js';
import { isOneLine } from './view.js';

/** Results in a row that each start more work, with nobody asking. */
const MOST_ROUNDS = 10;
const MOST_WATCHES = 20;
const LONGEST_MS = 24 * HOUR_MS;
const FOLLOWED_KEPT = 100;

function labelOf({ kind, type }: PendingWork): string {
  if (kind === 'job') return 'Background job';
  return type === 'run_evaluation' ? 'Evaluation run' : `Operation ${oneLine(type, 60)}`;
}

function panelOf(thread: Thread, watch: Watch): Progress | undefined {
  return thread
    .part(EVALUATIONS)
    .panels('progress')
    .find((panel) => panel.id === watch.panelId);
}

function appOf(thread: Thread, { cause }: Watch): App {
  return reach(thread, thread.link.app, cause.principal);
}

/** Stop may end a watch while Google is being asked about it. */
function isFollowed(thread: Thread, watch: Watch): boolean {
  return thread.part(EVALUATIONS).state.watches.includes(watch);
}

export function endWatch(thread: Thread, watch: Watch, ending: WatchEnding, report?: Report): void {
  const { state, update } = thread.part(EVALUATIONS);
  if (!isFollowed(thread, watch)) return;
  const panel = panelOf(thread, watch);
  if (panel) update(panel, { ending, report });
  state.watches = state.watches.filter((each) => each !== watch);
  workEnded(thread, watch.panelId);
}

function showProgress(thread: Thread, watch: Watch, { done, total }: Standing): void {
  const panel = panelOf(thread, watch);
  if (!panel || !total || (done === panel.done && total === panel.total)) return;
  // Each fifth of the way is worth an edit even when edits are scarce.
  const fifth = (count = 0): number => Math.floor((5 * count) / total);
  const priority = panel.total && fifth(done) === fifth(panel.done) ? 'tidy' : 'live';
  thread.part(EVALUATIONS).update(panel, { done, total }, priority);
}

/** The progress message becomes the result. An edit notifies nobody, so Arc's comment on it mentions the asker. */
async function finish(thread: Thread, watch: Watch, { run, outcome }: Standing): Promise<void> {
  if (!outcome) return;
  const { work, cause, round } = watch;
  const report = run && outcome.status === 'SUCCEEDED' ? await reportOn(appOf(thread, watch), run) : undefined;
  if (!isFollowed(thread, watch)) return;
  endWatch(thread, watch, { kind: 'over', outcome: outcome.status, error: outcome.error?.message }, report);
  const names = { operationName: work.name, operationType: work.type, deduplicationToken: crypto.randomUUID() };
  const joins = isOneLine(outcome.error?.message, report) ? watch.panelId : undefined;
  const news = { label: labelOf(work), score: report?.score, joins };
  if (report?.mayRelease) noteReleaseOffer(thread, watch.panelId);
  thread.part(EVALUATIONS).enqueue({ kind: 'result', result: { ...outcome, ...names }, round, news }, cause);
}

async function learnNames(thread: Thread, watch: Watch): Promise<void> {
  if (watch.isNamed) return;
  const app = appOf(thread, watch);
  await tried(app, 'the names of evaluations', EvaluationNames.read(app));
  watch.isNamed = true;
}

async function look(thread: Thread, watch: Watch): Promise<void> {
  try {
    const standing = await checkWork(thread, watch.work, watch.cause.principal);
    if (isFollowed(thread, watch)) showProgress(thread, watch, standing);
    await finish(thread, watch, standing);
    if (standing.run && !standing.outcome) await learnNames(thread, watch);
  } catch (error) {
    thread.signal.throwIfAborted();
    if (needsSignIn(error)) throw error;
    thread.log.warn({ err: error, reference: referenceOf(watch.panelId) }, 'long work could not be checked');
    if (!isOutage(error)) endWatch(thread, watch, { kind: 'lost', failure: failureOf(error), app: thread.link.app });
  }
  if (Date.now() - watch.startedAt > LONGEST_MS) endWatch(thread, watch, { kind: 'tooLong' });
  watch.nextLookAt = Date.now() + thread.part(EVALUATIONS).services.timing.pollMs;
}

export function watchChores(thread: Thread): Chore[] {
  return thread.part(EVALUATIONS).state.watches.map((watch) => ({
    key: `watch ${watch.panelId}`,
    dueAt: watch.nextLookAt,
    run: () => look(thread, watch),
  }));
}

export function workOf(thread: Thread): Stoppable[] {
  return thread.part(EVALUATIONS).state.watches.map((watch) => ({
    panelId: watch.panelId,
    owner: watch.cause.by,
    stop: (by) => endWatch(thread, watch, { kind: 'stopped', by, mayChange: mayChange(watch.work.type) }),
  }));
}

export function startWatches(thread: Thread, turn: Turn): void {
  const { state, show, own, services } = thread.part(EVALUATIONS);
  const round = (own(turn.request)?.round ?? 0) + 1;
  // After an approval the turn ran under the approver's credential, which the asker must not borrow.
  const principal = services.google.principalOf(turn.asker.id);
  const cause = { by: turn.asker, principal, channel: thread.place.channel, at: 0 };
  for (const work of [...turn.said.pending, ...pendingWorkInText(turn.said.text)]) {
    const name = pollableName(thread, work);
    if (state.followed.includes(name ?? work.name)) continue;
    state.followed = [...state.followed, name ?? work.name].slice(-FOLLOWED_KEPT);
    if (!name) {
      thread.notice("⚠️ Arc named an operation outside this app's project and location. The bot does not follow it.");
    } else if (round > MOST_ROUNDS || state.watches.length >= MOST_WATCHES) {
      thread.notice(
        `⚠️ Arc started yet another run. The bot follows ${MOST_ROUNDS} in a row and ${MOST_WATCHES} at once, so ask Arc how this one ended.`,
      );
    } else {
      const panelId = thread.newPanelId();
      state.watches.push({ panelId, work, cause, round, startedAt: Date.now(), nextLookAt: 0 });
      show({ type: 'progress', id: panelId, asker: cause.by, label: labelOf(work) });
      if (mayChange(work.type)) workStarted(thread, turn, panelId);
    }
  }
}
