import { answering, type Action, type Answer } from '../../runtime/action.js';
import { panelMaker, type Press } from '../../runtime/panels.js';
import { say, STALE } from '../../ui/answers.js';
import { explainError } from '../../ui/failure.js';
import type { Body } from '../request.js';
import type { ThreadLane } from '../thread-lane.js';
import { growingReply } from './growing.js';
import { hasUnanswered, type Reply } from './panel.js';
import { choiceSentence, renderReply } from './view.js';

function spent({ choice }: Reply): Action {
  const answer = choice ? say(`This was already chosen, and counts once. ${choiceSentence(choice)}`) : STALE;
  return { ...answering(answer), may: 'ask' };
}

/** Sends `body`, and then the requests that were set aside behind the reply. */
function sending(
  thread: ThreadLane,
  reply: Reply,
  body: Body | undefined,
  choice: Reply['choice'],
  { visitor }: Press,
): Action {
  // Words that one person wrote, or drew from Arc, must not run with another's rights.
  if (body && visitor.cause.principal !== 'shared' && visitor.id !== reply.asker.id) {
    return answering(
      say(
        `Only ${reply.asker.name} can send this, because it would otherwise run under your Google account. To ask for it yourself, mention Arc in your own words.`,
      ),
    );
  }
  function run(): void {
    const { setAside, retry } = reply;
    const author = choice?.kind === 'retry' ? (retry?.author ?? reply.asker) : undefined;
    thread.ensureRoom(visitor.id);
    thread.own.update(reply, { suggestions: [], dismissable: false, retry: undefined, setAside: [], choice });
    if (body) thread.enqueue(body, { ...visitor.cause, author });
    for (const request of setAside)
      thread.enqueue(request.body, { ...request, shared: undefined, at: Date.now(), late: false });
  }
  return { may: 'ask', run };
}

async function dismiss(thread: ThreadLane, reply: Reply, { visitor: { cause } }: Press): Promise<Answer> {
  const { app, session } = thread.link;
  try {
    await thread.google(cause.principal).arc.run(session, 'DISMISS', { signal: thread.signal });
  } catch (error) {
    thread.signal.throwIfAborted();
    thread.log.warn({ err: error }, 'a result could not be dismissed');
    return say(explainError(error, app));
  }
  return thread.own.update(reply, { dismissable: false, choice: { kind: 'dismiss', by: cause.by } });
}

export const replyKind = panelMaker<ThreadLane>()({
  render: renderReply,
  growing: growingReply,
  person: (reply) => reply.asker.id,
  isOpen: (reply) =>
    reply.status.state !== 'ended' || reply.suggestions.length > 0 || !!reply.dismissable || hasUnanswered(reply),
  buttons: {
    stop: (thread, reply, { visitor }) => thread.stopping(visitor, reply.id),
    suggest(thread, reply, press) {
      const text = reply.suggestions[press.index ?? -1];
      if (!text) return spent(reply);
      const body = { kind: 'text', text } as const;
      return sending(thread, reply, body, { kind: 'suggestion', by: press.visitor.cause.by, text }, press);
    },
    retry(thread, reply, press) {
      const { body: stored } = reply.retry ?? {};
      const body = thread.registry.requests.get(stored?.kind ?? '')?.schema.safeParse(stored).data as Body | undefined;
      // A reply of format 1 is not in the record, so `forget` could not take its Retry away.
      const isForgotten = reply.startedAt < thread.record.forgottenAt;
      return body && !isForgotten
        ? sending(thread, reply, body, { kind: 'retry', by: press.visitor.cause.by }, press)
        : spent(reply);
    },
    rest: (thread, reply, press) =>
      reply.setAside.length > 0
        ? sending(thread, reply, undefined, { kind: 'rest', by: press.visitor.cause.by }, press)
        : spent(reply),
    dismiss: (thread, reply, press) =>
      reply.dismissable ? { may: 'ask', run: () => dismiss(thread, reply, press) } : spent(reply),
  },
});
