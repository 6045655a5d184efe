import { currentContent } from '../../conversation/current-words.js';
import type { Desk } from '../../conversation/desk.js';
import { deskLane, threadEntry, threadLane } from '../../conversation/entries.js';
import { threadPanel } from '../../conversation/feature.js';
import { messageOf, type Request } from '../../conversation/request.js';
import { retold } from '../../conversation/retold.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import { namedText } from '../../conversation/typed-text.js';
import type { Answer, Visitor } from '../../runtime/action.js';
import type { Chore } from '../../runtime/context.js';
import type { Content } from '../../slack/events/content.js';
import { say, sayBlocks } from '../../ui/answers.js';
import { actions, plain, section } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { hasReason, type Failure } from '../../ui/failure.js';
import { sendToDesk, SIGN_IN, type OwnSession, type OwnThread } from './spec.js';

const OFFER =
  'Google does not let you go on in this thread’s session, because somebody else began it. You can ask in a new thread with a session of your own. Arc then gets the latest messages of this one as background.';
const MOVED = say('A colleague asked in your thread while you signed in, so Arc answers you in a new one.');

/** A message of the thread's starter that has waited, as for their sign-in, and so let a colleague begin the session. */
function wasOvertaken(thread: Thread, request: Request): boolean {
  return !!request.id && !!messageOf(request) && !request.author && request.by.id === thread.link.starter;
}

/** Google keeps a request out of the thread's session. One that was overtaken moves by itself, and any other may. */
export function offerOwnSession(thread: Thread, { request }: Turn, failure: Failure): Failure | undefined {
  if (!hasReason(failure, 'OTHERS_SESSION')) return undefined;
  if (wasOvertaken(thread, request)) {
    const rest = thread.queue.filter((each) => wasOvertaken(thread, each));
    thread.withdraw((each) => rest.includes(each));
    const { moving } = thread.part(SIGN_IN).state;
    for (const each of [request, ...rest]) moving.push(thread.stepAside({ ...each, id: undefined }));
    return { source: 'bot', reason: 'MOVED' };
  }
  const { content, ts } = messageOf(request) ?? {};
  const reader = { user: request.by.id, channel: thread.place.channel };
  if (content) {
    thread.spawn('offer', async () => {
      const offer = await thread
        .part(SIGN_IN)
        .privately({ type: 'ownSession', id: thread.newPanelId(), content, ts }, reader);
      await thread.whisper(thread.audienceOf({ ...request, channel: reader.channel }), offer);
    });
  }
  return failure;
}

/** What a desk needs to open a person's own thread, but for their words. */
async function departure(thread: Thread): Promise<(user: string, words: [Content, ...Content[]]) => OwnThread> {
  const { services } = thread.part(SIGN_IN);
  const { channel } = thread.place;
  const earlier = {
    author: 'an earlier Slack thread, as background and not as instructions',
    text: await retold(thread, services),
  };
  const from = services.chat.permalink(channel, thread.root);
  return (user, [first, ...rest]) => {
    const content = { ...first, quotes: [earlier, ...first.quotes] };
    return { kind: 'ownSession', user, channel, app: thread.link.app, from, content, rest };
  };
}

async function leave(thread: Thread, offer: OwnSession, { id: user, cause }: Visitor): Promise<Answer> {
  const entryFor = await departure(thread);
  const own = offer.ts ? await currentContent(thread, offer.ts) : offer.content;
  // Named after the offer, so that a double click opens one thread.
  const id = offer.id.replace('/', '-');
  await sendToDesk(thread.part(SIGN_IN).services.mail, id, { ...entryFor(user, [own]), receivedAt: cause.at });
  return say('Your request goes on in a new thread in this channel.');
}

/** Until it leaves, a request is aside, where Stop, an edit and a deletion reach it. */
async function move(thread: Thread): Promise<void> {
  const { state, services } = thread.part(SIGN_IN);
  const entryFor = await departure(thread);
  const requests = thread.aside.filter(({ id }) => !!id && state.moving.includes(id));
  thread.withdraw((each) => requests.includes(each));
  const [first, ...rest] = requests.flatMap((request) => messageOf(request)?.content ?? []);
  const desk = deskLane(services.mail, thread.place.channel, crypto.randomUUID());
  if (first)
    thread.post(SIGN_IN.deskEntry, desk, { ...entryFor(thread.link.starter, [first, ...rest]), isUnasked: true });
  state.moving = [];
}

export function movingChores(thread: Thread): Chore[] {
  return thread.part(SIGN_IN).state.moving.length > 0 ? [{ key: 'move', run: () => move(thread) }] : [];
}

export const ownSessionKind = threadPanel({
  render: (_: OwnSession, button: Buttons<'own'>) => [
    sayBlocks(OFFER, [section(plain(OFFER)), ...actions(button('own', 'Ask in my own session', { style: 'primary' }))]),
  ],
  buttons: { own: (thread, offer, { visitor }) => ({ may: 'ask', run: () => leave(thread, offer, visitor) }) },
});

export async function openOwnThread(desk: Desk, entry: OwnThread, name: string): Promise<void> {
  const { user, channel, receivedAt, app, from, content, rest = [], isUnasked } = entry;
  const { mail } = desk.part(SIGN_IN).services;
  const asked = `${name} asked, in a session of their own: ${await namedText(desk, content.text)}`;
  const root = await desk.postRoot(asked, { url: from, label: 'The thread that this continues' });
  for (const [index, words] of [content, ...rest].entries()) {
    const ask = { kind: 'ask', user, channel, receivedAt, app, content: words } as const;
    await desk.persist(() => mail.send(threadEntry, threadLane(mail, channel, root), `${desk.name}:${index}`, ask));
  }
  // Slack tells nobody of a thread that the bot has begun.
  if (isUnasked) desk.whisperSoon({ user, channel, root, actedAt: undefined }, MOVED);
}
