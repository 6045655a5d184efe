import { answering, authorOf, type Action, type Answer, type Cause, type Visitor } from '../runtime/action.js';
import { panelMaker, type Press } from '../runtime/panels.js';
import { housekeeping } from '../studio/gate/gate.js';
import { say, STALE } from '../ui/answers.js';
import { growingReply } from './reply/growing.js';
import { deliveryOf } from './reply/machine.js';
import { hasUnanswered, type Reply } from './reply/panel.js';
import { choiceSentence, offersFreshSession, renderReply } from './reply/view.js';
import type { Body } from './request.js';
import { recapNote, retold } from './retold.js';
import type { ThreadLane } from './thread-lane.js';

function spent({ choice }: Reply): Action {
  const answer = choice ? say(`This was already chosen, and counts once. ${choiceSentence(choice)}`) : STALE;
  return { ...answering(answer), may: 'ask' };
}

/** With personal sign-in, a request that was set aside stays there until its own author sends it. */
function mayLeave(request: Cause, { id, cause }: Visitor): boolean {
  return cause.principal === 'shared' || authorOf(request).id === id;
}

/** Sends `body`, and then the requests that were set aside behind the reply. */
function resending(thread: ThreadLane, reply: Reply, body: Body | undefined, visitor: Visitor): void {
  const { cause } = visitor;
  const leaving = reply.setAside.filter((request) => mayLeave(request, visitor));
  thread.ensureRoom(visitor.id);
  thread.own.update(reply, {
    // To send only the rest gives the first request up, which is for its own author to choose.
    retry:
      body || mayLeave({ ...cause, author: reply.retry?.author ?? reply.asker }, visitor) ? undefined : reply.retry,
    setAside: reply.setAside.filter((request) => !leaving.includes(request)),
    choice: { kind: body ? 'retry' : 'rest', by: cause.by },
  });
  if (body) thread.enqueue(body, cause, { replyId: reply.id, as: 'retry' });
  for (const request of leaving)
    thread.enqueue(
      request.body,
      { ...request, shared: undefined, at: cause.at, late: cause.late },
      { replyId: reply.id, as: 'rest' },
    );
}

/** What a reply's Retry would send. */
function retryOf(thread: ThreadLane, { retry }: Reply): Body | undefined {
  return thread.registry.requests.get(retry?.body.kind ?? '')?.schema.safeParse(retry?.body).data as Body | undefined;
}

/** Leaves a session that is too large for a new one, which hears of the thread's latest messages and then of `body`. */
async function startAfresh(
  thread: ThreadLane,
  reply: Reply,
  body: Body | undefined,
  visitor: Visitor,
): Promise<Answer> {
  const recap = await retold(thread, thread.services);
  if (reply.choice || reply.startedAt < thread.record.forgottenAt) return STALE;
  if (thread.isBusy) return say('Another request of this thread is on its way. Press again when it has ended.');
  if (body || reply.setAside.length > 0) resending(thread, reply, body, visitor);
  thread.own.update(reply, { choice: { kind: 'afresh', by: visitor.cause.by } });
  thread.forget();
  thread.tellArc(recapNote(recap));
  return thread.audit({ kind: 'forget', user: visitor.id, outcome: 'unlinked' });
}

async function dismiss(thread: ThreadLane, reply: Reply, { visitor: { cause } }: Press): Promise<void> {
  await thread.google(cause.principal).arc.dismiss(thread.link.session, housekeeping(thread), thread.signal);
  thread.own.update(reply, { dismissable: false, choice: { kind: 'dismiss', by: cause.by } });
}

export const replyKind = panelMaker<ThreadLane>()({
  render: renderReply,
  growing: growingReply,
  person: (reply) => reply.asker.id,
  isOpen: (reply) =>
    reply.status.state !== 'ended' || reply.suggestions.length > 0 || !!reply.dismissable || hasUnanswered(reply),
  used(thread, reply, { by, text = '' }) {
    if (!reply.choice)
      thread.own.update(reply, { suggestions: [], dismissable: false, choice: { kind: 'suggestion', by, text } });
  },
  buttons: {
    stop: (thread, reply, { visitor }) => thread.stopping(visitor, reply.id),
    suggest(thread, reply, { visitor: { cause }, button, index = -1 }) {
      const text = reply.suggestions[index];
      if (!text) return spent(reply);
      // Arc's words count as the presser's. But what one person drew from Arc must not run with another's account.
      const author = cause.principal === 'shared' ? undefined : reply.asker;
      return { may: 'ask', author, run: () => thread.ask(text, cause, button) };
    },
    retry(thread, reply, { visitor }) {
      const [body, author] = [retryOf(thread, reply), reply.retry?.author ?? reply.asker];
      // `forget` takes Retry only from the replies that are in the record.
      if (!body || reply.startedAt < thread.record.forgottenAt) return spent(reply);
      return { may: thread.kindOf(body).may(thread, body), author, run: () => resending(thread, reply, body, visitor) };
    },
    afresh(thread, reply, { visitor }) {
      if (!offersFreshSession(reply)) return spent(reply);
      // A request that Arc has had is not sent again.
      const body = deliveryOf(reply.status) === 'unsent' ? retryOf(thread, reply) : undefined;
      const run = (): Promise<Answer> => startAfresh(thread, reply, body, visitor);
      if (!body) return { may: 'ask', run };
      return { may: thread.kindOf(body).may(thread, body), author: reply.retry?.author ?? reply.asker, run };
    },
    rest(thread, reply, { visitor }) {
      const [first] = reply.setAside;
      if (!first) return spent(reply);
      const author = reply.setAside.some((request) => mayLeave(request, visitor)) ? undefined : authorOf(first);
      return { may: 'ask', author, run: () => resending(thread, reply, undefined, visitor) };
    },
    dismiss: (thread, reply, press) =>
      reply.dismissable ? { may: 'ask', run: () => dismiss(thread, reply, press) } : spent(reply),
  },
});
