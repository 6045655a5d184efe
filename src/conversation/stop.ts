import type { Actor } from '../access/policy.js';
import { answering, handsIn, type Action, type Answer, type Visitor } from '../runtime/action.js';
import type { Arrival } from '../runtime/arrivals.js';
import { takeAwaited } from '../runtime/awaited.js';
import { addresseeOf } from '../slack/events/addressee.js';
import type { Content } from '../slack/events/content.js';
import { isDm } from '../slack/place.js';
import { ALREADY_ENDED, say } from '../ui/answers.js';
import { plural } from '../ui/blocks.js';
import type { EntryOf } from './entries.js';
import { isNewMessage, noteFate } from './fates.js';
import { giveBack } from './give-back.js';
import type { Ongoing, Stoppable } from './hooks.js';
import { labelOf, noteQuote, quoteIn, QUOTES } from './quotes.js';
import { isStoppable } from './reply/machine.js';
import type { Request } from './request.js';
import type { ThreadLane } from './thread-lane.js';
import { heldWork } from './which-app.js';

const DROPPED = say('Somebody pressed Stop before this was taken up, so nothing was done.');
const OUT_OF_REACH = say(
  'Nothing was stopped. The bot has lost its record of this thread, so it cannot tell whether Arc is at work here. Mention Arc to ask what it has done.',
);

interface Scope {
  /** A button stops only what it stands on, so an old one never cancels a later turn. */
  panelId?: string;
  /** `/arc stop` leaves other people's work alone, even for an editor. */
  ownOnly?: boolean;
}

function awaitedWork(thread: ThreadLane): Stoppable[] {
  return (thread.record.awaited ?? []).map(({ id, by: owner }) => ({
    panelId: id,
    owner,
    stop(by) {
      if (takeAwaited(thread, (each) => each.by.id === owner.id))
        thread.notice(`⏹ ${by.name} withdrew what waited for ${owner.name}’s sign-in.`);
    },
  }));
}

function workIn(thread: ThreadLane): Stoppable[] {
  return [...thread.ongoing.flatMap(({ work = [] }) => work), ...heldWork(thread), ...awaitedWork(thread)];
}

function outlasting(thread: ThreadLane): NonNullable<Ongoing['outlastsStop']>[] {
  return thread.ongoing.flatMap(({ outlastsStop }) => outlastsStop ?? []);
}

function runningTurn({ turn }: ThreadLane): ThreadLane['turn'] {
  return turn && isStoppable(turn.status) ? turn : undefined;
}

/** A job that has had an effect is seen to its end, such as the cancel that an earlier Stop still owes. */
function waitingIn(thread: ThreadLane): Request[] {
  return [...thread.queue, ...thread.aside].filter(({ body }) => {
    const kind = thread.kindOf(body);
    return kind.runs === 'turn' || !kind.hasBegun?.(thread, body);
  });
}

function contentIn({ entry }: Arrival): Content | undefined {
  return 'content' in entry ? (entry.content as Content) : undefined;
}

/** What came before a Stop and may become a request, but still waits for a look-up of its sender. */
function arriving(thread: ThreadLane): Arrival[] {
  const { link, talk } = thread.record;
  return thread.arrivals.beforeUrgent().filter((arrival) => {
    const { kind, user, channel } = arrival.entry;
    if (kind === 'edited' && !isNewMessage(thread, arrival.entry as EntryOf<'edited'>, !talk.crowded)) return false;
    if (!['message', 'edited'].includes(kind)) return ['ask', 'click', 'form'].includes(kind);
    if (isDm(channel)) return true;
    const addressee = addresseeOf(contentIn(arrival)?.text ?? '', user, thread.services.chat.identity);
    return addressee === 'bot' || (addressee === 'nobody' && !talk.crowded && user === (link?.starter ?? user));
  });
}

/** Whether a Stop would be about anything, whoever's it is. */
export function isAnythingAfoot(thread: ThreadLane): boolean {
  return !!runningTurn(thread) || [waitingIn, workIn, outlasting].some((list) => list(thread).length > 0);
}

/** Whether a Stop of this person's would be about anything of their own. */
export function hasWork(thread: ThreadLane, user: string): boolean {
  const turn = runningTurn(thread);
  const requests = [...(turn ? [turn.request] : []), ...thread.queue, ...thread.aside];
  const owners = [turn?.asker, ...requests.flatMap(handsIn), ...workIn(thread).map(({ owner }) => owner)];
  const others = [
    ...arriving(thread).map(({ entry }) => entry.user),
    ...outlasting(thread).flatMap((each) => each.owners),
  ];
  return owners.some((owner) => owner?.id === user) || others.includes(user);
}

/** Takes waiting requests out of the thread, and gives their buttons back. */
export function dropWaiting(thread: ThreadLane, drops: (request: Request) => boolean): Request[] {
  const gone = thread.withdraw(drops);
  for (const request of gone) thread.dropped(request);
  return gone;
}

/** Gives its name for the panel `panelId`. */
function dropArrival(thread: ThreadLane, arrival: Arrival, by: Actor, panelId: string): string {
  const { user, ts } = arrival.entry;
  const content = contentIn(arrival);
  const isOwn = user === by.id;
  arrival.discard(content && isOwn ? undefined : DROPPED);
  if (ts) noteFate(thread, ts, 'spent');
  thread.audit({ kind: 'request', user, outcome: 'dropped' });
  // The words of somebody who has not been let in are not repeated.
  if (!content || !isOwn) return content ? 'a message that had just arrived' : 'a button that had just been pressed';
  const text = labelOf(thread, content, by);
  if (ts) noteQuote(thread, { ts, panelId, label: { text, by } });
  return text;
}

function withdrawnSentence(thread: ThreadLane, by: Actor, dropped: string[]): string {
  const turn = runningTurn(thread);
  const goesOn = turn ? ` The answer to ${turn.asker.name} goes on.` : '';
  return `⏹ ${by.name} withdrew ${plural(dropped.length, 'waiting request')}, not sent to Arc: ${dropped.join('; ')}.${goesOn}`;
}

export function stopping(thread: ThreadLane, visitor: Visitor, { panelId, ownOnly }: Scope = {}): Action {
  const inScope = (id: string | undefined, owner: string): boolean =>
    (!panelId || id === panelId) && (!ownOnly || owner === visitor.id);
  const mayStop = (owner: string): boolean => !thread.services.policy.refusal(visitor, { owner });
  const running = runningTurn(thread);
  // The turn after an approval is both the asker's and the approver's, and one after a press the author's and the presser's.
  const isMeant = running && [running.asker, running.request.by].some(({ id }) => inScope(running.reply.id, id));
  const turn = isMeant ? running : undefined;
  const turnOwners = turn ? [turn.asker.id, turn.request.by.id] : [];
  const work = workIn(thread).filter((each) => inScope(each.panelId, each.owner.id));
  const waiters = waitingIn(thread)
    .flatMap(handsIn)
    .map(({ id }) => id);
  const owners = [
    ...turnOwners,
    ...work.map((each) => each.owner.id),
    ...[...waiters, ...arriving(thread).map(({ entry }) => entry.user)].filter((id) => inScope(undefined, id)),
  ];
  const owner = owners.find(mayStop) ?? owners[0];
  const left = (): string[] => (panelId || ownOnly ? [] : outlasting(thread).map(({ sentence }) => sentence));
  const isRunning = outlasting(thread).some((each) => each.isRunning);
  const idle = thread.record.lost
    ? OUT_OF_REACH
    : say([...(isRunning ? [] : ['Nothing is running in this thread.']), ...left()].join(' '));
  if (!owner) return answering(ownOnly ? undefined : panelId ? ALREADY_ENDED : idle);

  function run(): Answer {
    const { by } = visitor.cause;
    const stopsTurn = !!turn && turnOwners.some(mayStop);
    // What waits behind a stopped turn builds on it, so it goes too, whoever sent it.
    const goes = (id: string): boolean => (stopsTurn && !ownOnly) || (inScope(undefined, id) && mayStop(id));
    const early = arriving(thread).filter(({ entry }) => goes(entry.user));
    const waiting = waitingIn(thread).filter((request) => handsIn(request).some(({ id }) => goes(id)));
    giveBack(thread, waiting);
    const id = stopsTurn ? turn.reply.id : thread.newPanelId();
    const dropped = [
      ...dropWaiting(thread, (request) => waiting.includes(request)).map((request) => quoteIn(thread, id, request)),
      ...early.map((arrival) => dropArrival(thread, arrival, by, id)),
    ];
    if (stopsTurn) turn.stop({ cause: { kind: 'person', by }, dropped });
    else if (dropped.length > 0)
      thread.part(QUOTES).show({ type: 'notice', id, text: withdrawnSentence(thread, by, dropped) });
    for (const each of work) if (mayStop(each.owner.id)) each.stop(by);
    thread.audit({ kind: 'stop', user: by.id, reference: turn?.reference, outcome: stopsTurn ? 'turn' : 'waiting' });
    return left().length > 0 ? say(left().join(' ')) : undefined;
  }
  return { may: { owner }, anyApp: true, run };
}
