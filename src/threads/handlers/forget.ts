import type { Actor, Visitor } from '../../access/policy.js';
import { hasStatus } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { STALE } from '../../view/answers.js';
import type { Message } from '../../view/blocks.js';
import type { ForgetPanel } from '../../view/panel.js';
import { ownerKey } from '../boards.js';
import type { EntryOf, Origin } from '../entry.js';
import { permit } from '../gate.js';
import { enqueue } from '../queue.js';
import { SESSION_PREFIX, type Thread } from '../thread.js';
import { endWatch } from '../work/watch.js';
import { closeCards } from './cards.js';
import { retireOffers } from './offers.js';

export function askToForget(thread: Thread, origin: Origin, visitor: Visitor): undefined {
  permit(thread, origin, visitor, 'steer', thread.link.starter);
  for (const earlier of thread.display.panels('forget').filter((panel) => panel.state === 'open')) {
    thread.display.show(Object.assign(earlier, { state: 'closed', note: 'Asked again below.' }), 'tidy');
  }
  const borrowed = !lastSegment(thread.link.session).startsWith(SESSION_PREFIX);
  thread.display.show({ type: 'forget', id: thread.newPanelId(), state: 'open', borrowed });
  return undefined;
}

export function onForgetClick(
  thread: Thread,
  entry: EntryOf<'click'>,
  visitor: Visitor,
  panel: ForgetPanel,
): Message | undefined {
  permit(thread, entry, visitor, 'steer', thread.link.starter);
  if (panel.state !== 'open') return STALE;
  if (entry.verb === 'confirm') {
    const note = thread.record.current
      ? '⏳ The session will be forgotten once the requests before this are done.'
      : '⏳ Forgetting…';
    thread.display.show(Object.assign(panel, { state: 'running', note }));
    enqueue(thread, { kind: 'forget', promptId: panel.id }, visitor);
  } else {
    thread.display.show(Object.assign(panel, { state: 'closed', note: `${visitor.name} kept the session.` }));
  }
  return undefined;
}

export async function runForget(thread: Thread, promptId: string, by: Actor): Promise<void> {
  const { record, link, services } = thread;
  const isDeleted = await services.arc.delete(link.session, thread.signal).then(
    () => true,
    (error: unknown) => {
      thread.signal.throwIfAborted();
      thread.log.warn({ err: error }, 'a session could not be deleted');
      return hasStatus(error, 'NOT_FOUND');
    },
  );
  await thread.persist(() => services.store.records.delete(ownerKey(link.session)));
  thread.audit({ kind: 'forget', user: by.id, outcome: isDeleted ? 'deleted' : 'unlinked' });

  closeCards(thread);
  retireOffers(thread);
  for (const watch of record.watches)
    endWatch(thread, watch, 'The session was forgotten. The run itself goes on in CX Agent Studio.');
  record.generation++;
  link.session = thread.freshSession(link.app);
  record.queue = record.queue.filter((request) => request.kind !== 'result');
  const fresh = {
    used: false,
    seen: 0,
    notes: [],
    artifacts: [],
    revisions: {},
    title: undefined,
    titledBy: undefined,
  };
  // The new session is not handed the old discussion as background.
  Object.assign(record, fresh, {
    heardTs: (Date.now() / 1000).toFixed(6),
    lastAskedAt: record.queue.length > 0 ? Date.now() : undefined,
  });
  const outcome = isDeleted
    ? `${by.name} deleted this session.`
    : `Google refused to delete the session, so ${by.name} removed only this thread's link to it. Google deletes it 60 days after its last use.`;
  const panel = thread.display.panels('forget').find((each) => each.id === promptId);
  if (panel)
    thread.display.show(Object.assign(panel, { state: 'closed', note: `${outcome} The next message starts afresh.` }));
}
