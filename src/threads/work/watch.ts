import { faultOf, GoogleError } from '../../google/error.js';
import { HOUR_MS } from '../../timing.js';
import { mayChange, type PendingWork } from '../../turn/state.js';
import { oneLine } from '../../view/blocks.js';
import { explainFault } from '../../view/failure.js';
import { referenceOf, type ProgressPanel } from '../../view/panel.js';
import { sleep } from '../../wait.js';
import { closeBackgroundChanges } from '../changes/receipts.js';
import { enqueue } from '../queue.js';
import type { Watch } from '../record.js';
import type { Thread } from '../thread.js';
import { checkWork, pollableName, type Standing } from './check.js';
import { compareRuns } from './compare.js';

/** Results in a row that each start more work, with nobody asking. */
const MOST_ROUNDS = 10;
const MOST_WATCHES = 20;
const LONGEST_MS = 24 * HOUR_MS;
const FOLLOWED_KEPT = 100;

function labelOf({ kind, type }: PendingWork): string {
  if (kind === 'job') return 'Background job';
  return type === 'run_evaluation' ? 'Evaluation run' : `Operation ${oneLine(type, 60)}`;
}

function panelOf(thread: Thread, watch: Watch): ProgressPanel | undefined {
  return thread.display.panels('progress').find((panel) => panel.id === watch.panelId);
}

export function endWatch(thread: Thread, watch: Watch, ending: string): void {
  const panel = panelOf(thread, watch);
  if (panel) thread.display.show(Object.assign(panel, { ending }));
  thread.record.watches = thread.record.watches.filter((each) => each !== watch);
  if (watch.check) closeBackgroundChanges(thread, watch.check);
  thread.watching.get(watch.panelId)?.abort();
  thread.watching.delete(watch.panelId);
}

async function report(thread: Thread, watch: Watch, { run, outcome }: Standing, signal: AbortSignal): Promise<void> {
  if (!outcome) return;
  const { work, by, round } = watch;
  const isScored = !!run && outcome.status === 'SUCCEEDED';
  const previous = isScored ? await compareRuns(thread, run, signal) : undefined;
  signal.throwIfAborted();
  const score = isScored ? `: ${run.progress?.passedCount ?? 0} of ${run.progress?.totalCount ?? 0} passed` : '';
  const verb = { SUCCEEDED: 'finished', FAILED: 'failed', CANCELLED: 'was cancelled' }[outcome.status];
  const summary = `${labelOf(work)} ${verb}${score}.${outcome.error ? ` ${outcome.error.message}` : ''}`;
  endWatch(thread, watch, `It ${verb}.`);
  thread.display.show({ type: 'result', id: thread.newPanelId(), asker: by, summary, previous });
  const result = {
    ...outcome,
    operationName: work.name,
    operationType: work.type,
    deduplicationToken: crypto.randomUUID(),
  };
  enqueue(thread, { kind: 'result', result, round }, by);
}

async function look(thread: Thread, watch: Watch, signal: AbortSignal): Promise<void> {
  try {
    const standing = await checkWork(thread, watch.work, signal);
    const panel = panelOf(thread, watch);
    const { done, total } = standing;
    if (panel && total && (done !== panel.done || total !== panel.total)) {
      // Each fifth of the way is worth an edit even when edits are scarce.
      const fifth = (count = 0): number => Math.floor((5 * count) / total);
      const priority = panel.total && fifth(done) === fifth(panel.done) ? 'tidy' : 'live';
      thread.display.show(Object.assign(panel, { done, total }), priority);
    }
    await report(thread, watch, standing, signal);
  } catch (error) {
    if (signal.aborted) return;
    const reference = referenceOf(watch.panelId);
    thread.log.warn({ err: error, reference }, 'long work could not be checked');
    if (error instanceof GoogleError && error.passing) return;
    const why = explainFault(faultOf(error), thread.link.app);
    endWatch(thread, watch, `⚠️ The bot cannot follow this run, which may go on. ${why} Reference: ${reference}`);
  }
}

export function follow(thread: Thread, watch: Watch): void {
  const ended = new AbortController();
  const signal = AbortSignal.any([thread.signal, ended.signal]);
  thread.watching.set(watch.panelId, ended);
  thread.spawn('watch', async () => {
    while (!signal.aborted) {
      await look(thread, watch, signal);
      if (!signal.aborted && Date.now() - watch.startedAt > LONGEST_MS) {
        endWatch(thread, watch, '⚠️ The bot stopped waiting after a day. Ask Arc how the run ended.');
      }
      await sleep(thread.services.timing.pollMs, signal).catch(() => undefined);
    }
    await thread.save();
  });
}

export function startWatches(
  thread: Thread,
  pending: PendingWork[],
  cause: Pick<Watch, 'by' | 'round' | 'check'>,
): void {
  const { record } = thread;
  const { by, round } = cause;
  for (const work of pending) {
    const name = pollableName(thread, work);
    if (record.followed.includes(name ?? work.name)) continue;
    record.followed = [...record.followed, name ?? work.name].slice(-FOLLOWED_KEPT);
    if (!name) {
      thread.notice("⚠️ Arc named an operation outside this app's project and location. The bot does not follow it.");
    } else if (round > MOST_ROUNDS || record.watches.length >= MOST_WATCHES) {
      thread.notice(
        `⚠️ Arc started yet another run. The bot follows ${MOST_ROUNDS} in a row and ${MOST_WATCHES} at once, so ask Arc how this one ended.`,
      );
    } else {
      const check = mayChange(work.type) ? cause.check : undefined;
      const watch = { panelId: thread.newPanelId(), work, by, round, check, startedAt: Date.now() };
      record.watches.push(watch);
      thread.display.show({ type: 'progress', id: watch.panelId, asker: by, label: labelOf(work) });
      follow(thread, watch);
    }
  }
}
