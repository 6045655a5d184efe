import type { Visitor } from '../../access/policy.js';
import { faultOf } from '../../google/error.js';
import { say, STALE } from '../../view/answers.js';
import type { Message } from '../../view/blocks.js';
import { explainFault } from '../../view/failure.js';
import type { ReplyPanel } from '../../view/panel.js';
import type { EntryOf } from '../entry.js';
import { permit } from '../gate.js';
import { enqueue, ensureRoom } from '../queue.js';
import type { Thread } from '../thread.js';

/** A new turn makes earlier suggestions out of date. Retry stays, because its request is still unanswered. */
export function retireOffers(thread: Thread): void {
  for (const reply of thread.display.panels('reply')) {
    if (reply.suggestions.length === 0 && !reply.dismissable) continue;
    thread.display.show(Object.assign(reply, { suggestions: [], dismissable: false }), 'tidy');
  }
}

async function dismiss(thread: Thread, visitor: Visitor, reply: ReplyPanel): Promise<Message | undefined> {
  const { app, session } = thread.link;
  try {
    await thread.services.arc.run(session, 'DISMISS', { signal: thread.signal });
  } catch (error) {
    thread.signal.throwIfAborted();
    thread.log.warn({ err: error }, 'a result could not be dismissed');
    return say(explainFault(faultOf(error), app));
  }
  thread.display.show(Object.assign(reply, { dismissable: false, choice: `Dismissed by ${visitor.name}.` }));
  return undefined;
}

export async function onOfferClick(
  thread: Thread,
  entry: EntryOf<'click'>,
  visitor: Visitor,
  reply: ReplyPanel,
): Promise<Message | undefined> {
  permit(thread, entry, visitor, 'ask');
  if (entry.verb === 'dismiss' && reply.dismissable) return dismiss(thread, visitor, reply);
  const text = entry.verb === 'suggest' ? reply.suggestions[entry.index ?? -1] : undefined;
  const retry = entry.verb === 'retry' ? reply.retry : undefined;
  const request = text ? ({ kind: 'text', text } as const) : retry;
  if (!request) return reply.choice ? say(`This was already chosen, and counts once. ${reply.choice}`) : STALE;
  ensureRoom(thread);
  const choice = text ? `${visitor.name} chose: ${text}` : `Retried by ${visitor.name}.`;
  thread.display.show(Object.assign(reply, { suggestions: [], dismissable: false, retry: undefined, choice }));
  enqueue(thread, request, visitor);
  return undefined;
}
