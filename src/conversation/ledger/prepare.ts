import { abortable, backoffMs, sleep, within } from '../../process/wait.js';
import { reach, type App } from '../../studio/app.js';
import { putWork, removeWork } from '../../studio/ledger/boards.js';
import { mayHaveWritten } from '../../studio/ledger/work.js';
import { isRestore } from '../../studio/owner/record.js';
import { dropPoint } from '../../studio/restore-point.js';
import { readStatus, type Status } from '../../studio/status.js';
import type { NoUndo } from '../../studio/versions/point.js';
import { OwnFailure } from '../../ui/failure.js';
import { unfinished } from '../confirmed/write.js';
import type { Reply } from '../reply/panel.js';
import type { ThreadLane } from '../thread-lane.js';
import type { Turn } from '../turn.js';
import { guardTurn } from './guard.js';
import { noteForArc } from './note.js';
import { CHANGES } from './spec.js';
import { asWork, begin, hasEdited, track } from './tracking.js';

/** How long a request waits for Slack to show that it has no Undo. */
const WARNING_MS = 3_000;
/** Somebody chose this, or the request changes nothing: a locked app cannot change, and a joined turn is not ours. */
const GOES_UNSAID: NoUndo['kind'][] = ['off', 'locked', 'joined'];

/** Who has confirmed an Undo in this thread. The app's owner may not have heard of it yet. */
function undoerHere(thread: ThreadLane): string | undefined {
  const restores = thread.registry.writes.flatMap((write) =>
    unfinished(thread, write).filter(({ plan }) => isRestore({ footprint: write.footprint(plan) })),
  );
  return restores.flatMap(({ state }) =>
    state.stage === 'waiting' || state.stage === 'sent' ? [state.by.name] : [],
  )[0];
}

/** Puts the turn on the board of running turns, and then reads whether an Undo is in the way. */
async function enter(app: App, thread: ThreadLane, turn: Turn, isJoined: boolean): Promise<Status> {
  const work = await asWork(thread, track(thread, { ...begin(thread, turn), isPublished: true }));
  // Stored first, so that after a crash the thread still knows to take it off the board.
  await thread.save();
  await putWork(app, 'running', work);
  const status = await readStatus(app);
  const closedBy = isJoined ? undefined : (status.closedBy ?? undoerHere(thread));
  if (closedBy !== undefined) await removeWork(app, 'running', work);
  return { ...status, closedBy };
}

/** A change that was made during a restore would be discarded unseen, so a turn waits for it. */
async function enterWhenOpen(app: App, thread: ThreadLane, turn: Turn, isJoined: boolean): Promise<Status> {
  const { undoWaitMs, retryMs, lateLookMs } = app.timing;
  const deadline = performance.now() + undoWaitMs;
  const first = await enter(app, thread, turn, isJoined);
  let status = first;
  for (let looks = 0; status.closedBy !== undefined; looks++) {
    if (performance.now() >= deadline) throw new OwnFailure('UNDO_IN_THE_WAY');
    turn.waitFor(`Waiting for ${status.closedBy}’s Undo of this app`);
    await sleep(backoffMs(looks, retryMs / 2, lateLookMs / 8), turn.signal);
    const closedBy = (await readStatus(app)).closedBy ?? undoerHere(thread);
    status = closedBy === undefined ? await enter(app, thread, turn, isJoined) : { ...status, closedBy };
  }
  if (status === first) return status;
  turn.waitFor(undefined);
  // The owner's own word on the Undo may reach this thread only after the request has left.
  if (status.undos > first.undos && thread.requestor) thread.tellArc(noteForArc(false));
  return status;
}

/** People see that there is no way back before Arc begins, so that they can still stop it. */
async function warn(thread: ThreadLane, { reply, signal }: Turn & { reply: Reply }, reason?: NoUndo): Promise<void> {
  const noUndo = reason && !GOES_UNSAID.includes(reason.kind) ? reason : undefined;
  if (noUndo ?? reply.noUndo) thread.own.update(reply, { noUndo });
  if (noUndo) await abortable(within(WARNING_MS, thread.panels.display.announced(reply)), signal);
}

/** Just before the request leaves. With `isJoined` none will: the turn began elsewhere, and is running. */
export async function prepareTurn(thread: ThreadLane, turn: Turn & { reply: Reply }, isJoined: boolean): Promise<void> {
  const app = reach(thread, thread.link.app, turn.principal);
  const { state } = thread.part(CHANGES);
  if (state.works.some(hasEdited)) await dropPoint(app);
  const status = await enterWhenOpen(app, thread, turn, isJoined);
  const guard = await guardTurn(app, thread, turn, status, isJoined);
  await warn(thread, turn, guard.noUndo);
  const work = begin(thread, turn, guard);
  // A joined turn began before we came, and its first calls may be gone.
  const prepared = isJoined ? { ...work, isUnseen: true } : work;
  track(thread, { ...prepared, isPublished: !mayHaveWritten(prepared) });
}
