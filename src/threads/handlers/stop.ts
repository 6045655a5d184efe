import type { Actor, Visitor } from '../../access/policy.js';
import { say } from '../../view/answers.js';
import type { Message } from '../../view/blocks.js';
import { referenceOf } from '../../view/panel.js';
import { droppedSentence } from '../../view/reply.js';
import type { Origin } from '../entry.js';
import { permit } from '../gate.js';
import { dropWaiting } from '../queue.js';
import type { Thread } from '../thread.js';
import { endWatch } from '../work/watch.js';

interface Scope {
  /** A button stops only what it stands on, so an old one never cancels a later turn. */
  panelId?: string;
  /** `/arc stop` leaves other people's work alone, even for an editor. */
  ownOnly?: boolean;
}

export function stopThread(
  thread: Thread,
  origin: Origin,
  visitor: Visitor,
  { panelId, ownOnly }: Scope = {},
): Message | undefined {
  const { record } = thread;
  const inScope = (id: string | undefined, owner: Actor): boolean =>
    (!panelId || id === panelId) && (!ownOnly || owner.id === visitor.id);
  const mayStop = (owner: Actor): boolean => !thread.services.policy.refusal(visitor, 'steer', owner.id);
  const running = thread.turn && !thread.turn.isOver && !thread.turn.reply.stop ? thread.turn : undefined;
  // The turn after an approval is both the asker's and the approver's.
  const turn = [running?.reply.asker, running?.current.request.by].some((who) => who && inScope(running?.reply.id, who))
    ? running
    : undefined;
  const watches = record.watches.filter((watch) => inScope(watch.panelId, watch.by));
  const waiting = record.queue.filter((request) => inScope(undefined, request.by));
  const owners = [...(turn ? [turn.reply.asker] : []), ...[...watches, ...waiting].map((each) => each.by)];
  if (owners.length === 0) {
    if (ownOnly) return undefined;
    return say(panelId ? 'That has already ended, so nothing was stopped.' : 'Nothing is running in this thread.');
  }
  permit(thread, origin, visitor, 'steer', (owners.find(mayStop) ?? owners[0])?.id);

  const by = { id: visitor.id, name: visitor.name };
  const stopsTurn = !!turn && mayStop(turn.reply.asker);
  // What waits behind a stopped turn builds on it, so it goes too, whoever sent it.
  const dropped = dropWaiting(
    thread,
    (request) => (stopsTurn && !ownOnly) || (waiting.includes(request) && mayStop(request.by)),
  );
  if (stopsTurn) turn.stop({ by, dropped });
  else if (dropped.length > 0) thread.notice(`⏹ Stopped by ${by.name}.${droppedSentence(dropped)}`);
  for (const watch of watches.filter((each) => mayStop(each.by))) {
    endWatch(
      thread,
      watch,
      `⏹ ${by.name} stopped the waiting. The run itself goes on in CX Agent Studio, and Arc will not be told its result.${watch.check ? ' /arc changes shows what it changes from here on.' : ''}`,
    );
  }
  thread.audit({
    kind: 'stop',
    user: by.id,
    reference: turn && referenceOf(turn.reply.id),
    outcome: stopsTurn ? 'turn' : 'waiting',
  });
  return undefined;
}
