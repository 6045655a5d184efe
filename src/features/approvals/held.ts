import { threadPanel } from '../../conversation/feature.js';
import type { Request } from '../../conversation/request.js';
import type { Thread } from '../../conversation/thread.js';
import { HOUR_MS } from '../../process/timing.js';
import { answering, type Action, type Answer } from '../../runtime/action.js';
import type { Chore } from '../../runtime/context.js';
import { say } from '../../ui/answers.js';
import { actions, context, plain, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { pack } from '../../ui/pack.js';
import { cardsAtStake } from './holding.js';
import { APPROVALS, guardsAction, type Held, type HeldPanel } from './spec.js';
import { cardTitle } from './view.js';

// A request that was held back for a card waits for its author, who is asked in private what to do with it.

const LONGEST_MS = 24 * HOUR_MS;

function render(
  { what, cards, mayDisplace, mayWithdraw }: HeldPanel,
  button: Buttons<'send' | 'wait' | 'discard'>,
): Message[] {
  const titles = cards.map(({ title }) => `“${title}”`).join(' and ');
  const cost = cards.some((card) => card.guardsAction) ? 'and drop that action, unapproved' : 'and close it';
  const who = mayDisplace ? '' : ' Only the person who asked, or an editor, may do that.';
  const text =
    cards.length > 0
      ? `Not sent yet: ${what}. A card waits here (${titles}). Arc would take any message as the reply to it, ${cost}.${who}`
      : `No card waits any more, and this was still not sent: ${what}.`;
  const buttons = [
    ...(mayDisplace
      ? [button('send', cards.length > 0 ? 'Send anyway' : 'Send now', cards.length > 0 ? { style: 'danger' } : {})]
      : []),
    ...(cards.length > 0 ? [button('wait', 'Wait, and send it afterwards')] : []),
    button('discard', 'Discard'),
  ];
  return pack(
    text,
    [],
    [
      section(plain(text)),
      ...actions(...buttons),
      context(
        plain(
          `If you choose nothing within a day, it is not sent.${mayWithdraw ? ' To call the action off, press Withdraw on the card.' : ''}`,
        ),
      ),
    ],
  );
}

function requestOf(thread: Thread, held: Held | undefined): Request | undefined {
  return held && thread.aside.find(({ id }) => id === held.id);
}

function choosing(thread: Thread, { requestId }: HeldPanel, choose: (held: Held, request: Request) => Action): Action {
  const held = thread.part(APPROVALS).state.held.find(({ id }) => id === requestId);
  const request = requestOf(thread, held);
  return held && request
    ? choose(held, request)
    : answering(say('That message no longer waits: it was sent or withdrawn.'));
}

export const heldKind = threadPanel({
  render,
  buttons: {
    send: (thread, panel, { visitor }) =>
      choosing(thread, panel, (held, request) => {
        const others = cardsAtStake(thread, request).find(({ asker }) => asker.id !== visitor.id);
        function run(): Answer {
          // Only the cards that its author was told of. A newer one holds it again.
          held.waived = panel.cards.map(({ id }) => id);
          thread.bringBack(request, visitor.cause);
          return say('Sent to Arc.');
        }
        return { may: others ? { owner: others.asker.id } : 'ask', run };
      }),
    wait: (thread, panel) =>
      choosing(thread, panel, (held) => ({
        may: 'ask',
        run() {
          held.choice = 'wait';
          return say(
            'It goes to Arc once the card is decided. Delete your message, or say “@Arc stop”, to take it back.',
          );
        },
      })),
    discard: (thread, panel) =>
      choosing(thread, panel, (_, request) => ({
        may: 'use',
        anyApp: true,
        run() {
          thread.withdraw((each) => each === request);
          return say('Discarded. It was not sent to Arc.');
        },
      })),
  },
});

async function ask(thread: Thread, held: Held, request: Request): Promise<void> {
  const cards = cardsAtStake(thread, request);
  const reader = { user: request.by.id, channel: thread.place.channel };
  const panel: HeldPanel = {
    type: 'held',
    id: thread.newPanelId(),
    requestId: held.id,
    what: thread.describe(request),
    cards: cards.map((card) => ({ id: card.id, title: cardTitle(card), guardsAction: guardsAction(card) })),
    mayDisplace: !!request.isEditor || cards.every(({ asker }) => asker.id === reader.user),
    mayWithdraw: cards.some((card) => guardsAction(card) && card.asker.id === reader.user),
  };
  const message = await thread.part(APPROVALS).privately(panel, reader);
  // The end of a card is news, unless they have just ended it themselves.
  const at = held.told === 'nothing' ? request.at : thread.lastActedAt(reader.user);
  thread.whisperSoon(thread.audienceOf({ by: request.by, channel: reader.channel, at }), message);
  held.told = cards.length > 0 ? 'cost' : 'free';
}

function choreOf(thread: Thread, held: Held): Chore | undefined {
  const { state } = thread.part(APPROVALS);
  const key = `held ${held.id}`;
  const request = requestOf(thread, held);
  if (!request) {
    const forget = (): void => void (state.held = state.held.filter((each) => each !== held));
    return thread.queue.some(({ id }) => id === held.id) ? undefined : { key, run: forget };
  }
  // The turn that follows a decision may raise the next card.
  const isFree = cardsAtStake(thread, request).length === 0 && !thread.isBusy;
  if (isFree && held.choice === 'wait') return { key, run: () => thread.bringBack(request) };
  if (held.told === 'nothing' || (isFree && held.told === 'cost'))
    return { key, run: () => ask(thread, held, request) };
  const giveUp = (): void => {
    thread.withdraw((each) => each === request);
    const why = `Not sent to Arc: ${thread.describe(request)}. It waited a day for your choice. Send it again if you still want it.`;
    thread.whisperSoon(thread.audienceOf(request), say(why));
  };
  return held.choice === 'none' ? { key, dueAt: held.since + LONGEST_MS, run: giveUp } : undefined;
}

export function heldChores(thread: Thread): Chore[] {
  return thread.part(APPROVALS).state.held.flatMap((held) => choreOf(thread, held) ?? []);
}
