import type { Actor } from '../../access/policy.js';
import { mayChange, onlyAsks } from '../../conversation/fold/state.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import { answering, type Action, type Answer, type Visitor } from '../../runtime/action.js';
import { noteHeard, readFreeze } from '../../studio/freeze.js';
import { hasReason } from '../../ui/failure.js';
import { frozenSentence, reasonClause, type Freeze } from '../../ui/freeze.js';
import { showFreeze } from '../approvals/index.js';
import { FREEZE } from './spec.js';

// Whoever meets a freeze in a thread reads who set it and why, and later that it is over.

/** Only the turn that the freeze found running: a question that has begun since may go on. */
export async function stoppingTurn(thread: Thread, reference: string, visitor: Visitor): Promise<Action> {
  const freeze = await readFreeze(thread, thread.link.app);
  const { turn } = thread;
  if (turn?.reference !== reference) return answering(undefined);
  const stop = thread.stopping(visitor, `${thread.root}/${reference}`);
  function run(): Answer | Promise<Answer> {
    turn?.note(`🧊 ${visitor.name} froze the app${freeze ? reasonClause(freeze) : ''}.`);
    if (freeze) thread.part(FREEZE).state.heard = freeze.id;
    return stop.run();
  }
  return { ...stop, run };
}

/** Reads the freeze so that the thread is sure to hear of its end, and puts it on the cards. */
async function hearOfFreeze(thread: Thread, overId?: string): Promise<Freeze | undefined> {
  let freeze = await readFreeze(thread, thread.link.app);
  for (let noted: string | undefined; freeze && freeze.id !== noted;) {
    noted = freeze.id;
    await noteHeard(thread, freeze);
    freeze = await readFreeze(thread, thread.link.app);
  }
  const current = freeze?.id === overId ? undefined : freeze;
  showFreeze(thread, current);
  return current;
}

/** Questions work under Google's lock, and all that Arc itself can tell of it is that the app is locked. */
export async function explainFreeze(thread: Thread, turn: Turn): Promise<void> {
  const freeze = await hearOfFreeze(thread);
  if (!freeze) return;
  const { state } = thread.part(FREEZE);
  const { status, said } = turn;
  const isTold =
    (status.state === 'closing' && hasReason(status.failure, 'FROZEN')) ||
    (status.state === 'stopping' && state.heard === freeze.id) ||
    said.cards.some((card) => !onlyAsks(card));
  if (!isTold && (state.heard !== freeze.id || said.tools.some(({ name }) => mayChange(name))))
    turn.note(frozenSentence(freeze));
  state.heard = freeze.id;
}

export async function showStart(thread: Thread): Promise<void> {
  await hearOfFreeze(thread);
}

export async function showEnd(thread: Thread, { id, by }: { id: string; by: Actor }): Promise<void> {
  if (!(await hearOfFreeze(thread, id))) thread.notice(`☀️ ${by.name} ended the freeze.`);
}
