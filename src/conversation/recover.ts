import { commonEntry } from '../runtime/entries.js';
import { originSchema } from '../runtime/action.js';
import type { Loss } from '../runtime/lane.js';
import { unwrap } from '../runtime/migrations/index.js';
import type { Notice } from '../runtime/panels.js';
import { appOwnerOf, reach } from '../studio/app.js';
import { listWork, removeWork } from '../studio/ledger/boards.js';
import { say } from '../ui/answers.js';
import type { DeskLane } from './desk.js';
import { CHANGES } from './ledger/spec.js';
import { lossPanelId } from './recall.js';
import type { ThreadLane } from './thread-lane.js';

// How threads and desks go on from damage.

export function tellOfLoss(thread: ThreadLane, text: string): void {
  const notice: Notice = { type: 'notice', id: lossPanelId(thread), text };
  thread.panels.display.show(notice);
}

/** A turn that nobody follows any more would hold up every Undo of its app for hours. */
async function unlistTurns(thread: ThreadLane): Promise<void> {
  const { store, settings } = thread.services;
  for (const name of settings.apps)
    for (const work of await listWork({ lane: thread, store, name }, 'running'))
      if (work.where.lane === thread.name) await removeWork(reach(thread, name, work.principal), 'running', work);
}

export async function recoverThread(thread: ThreadLane, loss: Loss): Promise<void> {
  const { record } = thread;
  switch (loss) {
    case 'record':
      record.lost = { why: 'damaged' };
      await unlistTurns(thread);
      return tellOfLoss(
        thread,
        '⚠️ The bot’s record of this thread was damaged, and has been set aside. Whatever waited or ran here is no longer followed, and the buttons above no longer work. New requests do.',
      );
    case 'store':
      if (!record.link) record.lost ??= { why: 'forgotten' };
      return tellOfLoss(
        thread,
        '⚠️ The bot’s store has vanished, so the reply above will not be finished, and whatever waited behind it was not sent. Arc may still be at work, and Stop no longer reaches it. Mention Arc to ask what it has done.',
      );
    case 'entry':
      // It may have been the end of a write that the thread waits for.
      if (record.link) thread.post(commonEntry, appOwnerOf(thread, record.link.app), { kind: 'rewrite' });
      return tellOfLoss(
        thread,
        '⚠️ Something on its way to this thread, such as a message, a press or a receipt, was damaged in the bot’s store. If you miss an answer, or pressed Stop, do it again.',
      );
    case 'published':
      for (const board of Object.keys(record.published.boards)) record.published.boards[board] = '';
      for (const work of thread.part(CHANGES).state.works) work.isPublished = false;
      return undefined;
  }
}

/** A desk has a record only once it has posted, so a command that is still in its inbox may have had its effect. */
export async function recoverDesk(desk: DeskLane, loss: Loss): Promise<void> {
  if (loss === 'entry' && desk.place.channel)
    desk.notice(
      '⚠️ A command, a press or a notice for this conversation was damaged in the bot’s store. If you miss an answer, try again.',
    );
  if (loss !== 'record') return;
  const answer = say(
    'The bot’s record of this command was damaged, so it may be half done. Look what came of it before you repeat it.',
  );
  for (const { id, value } of await desk.persist(() => desk.services.store.inbox.list(desk.name))) {
    const origin = originSchema.safeParse(unwrap(value).value).data;
    if (!origin) continue;
    await desk.persist(() => desk.lease.remove(id));
    desk.spawn('answer', () => desk.whisper({ ...origin, actedAt: origin.receivedAt }, answer));
  }
}
