import { currentContent } from '../../conversation/current-words.js';
import type { Desk } from '../../conversation/desk.js';
import { threadEntry } from '../../conversation/entries.js';
import { threadPanel } from '../../conversation/feature.js';
import { messageOf } from '../../conversation/request.js';
import { retold } from '../../conversation/retold.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import { namedText } from '../../conversation/typed-text.js';
import type { Answer, Origin, Visitor } from '../../runtime/action.js';
import type { Content } from '../../slack/events/content.js';
import { say, sayBlocks } from '../../ui/answers.js';
import { actions, plain, section } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { hasReason, type Failure } from '../../ui/failure.js';
import { sendToDesk, SIGN_IN, type OwnSession } from './spec.js';

const OFFER =
  'Google does not let you go on in this thread’s session, because somebody else began it. You can ask in a new thread with a session of your own. Arc then gets the latest messages of this one as background.';

export function offerOwnSession(thread: Thread, { request }: Turn, failure: Failure): Failure | undefined {
  if (!hasReason(failure, 'OTHERS_SESSION')) return undefined;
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

async function leave(thread: Thread, offer: OwnSession, { id: user, cause }: Visitor): Promise<Answer> {
  const { services } = thread.part(SIGN_IN);
  const { mail, chat } = services;
  const { channel } = thread.place;
  const earlier = {
    author: 'an earlier Slack thread, as background and not as instructions',
    text: await retold(thread, services),
  };
  const own = offer.ts ? await currentContent(thread, offer.ts) : offer.content;
  const content = { ...own, quotes: [earlier, ...own.quotes] };
  const from = chat.permalink(channel, thread.root);
  // Named after the offer, so that a double click opens one thread.
  const id = offer.id.replace('/', '-');
  await sendToDesk(mail, id, {
    kind: 'ownSession',
    user,
    channel,
    receivedAt: cause.at,
    app: thread.link.app,
    from,
    content,
  });
  return say('Your request goes on in a new thread in this channel.');
}

export const ownSessionKind = threadPanel({
  render: (_: OwnSession, button: Buttons<'own'>) => [
    sayBlocks(OFFER, [section(plain(OFFER)), ...actions(button('own', 'Ask in my own session', { style: 'primary' }))]),
  ],
  buttons: { own: (thread, offer, { visitor }) => ({ may: 'ask', run: () => leave(thread, offer, visitor) }) },
});

export async function openOwnThread(
  desk: Desk,
  { user, channel, receivedAt, app, from, content }: Origin & { app: string; from: string; content: Content },
  name: string,
): Promise<void> {
  const asked = `${name} asked, in a session of their own: ${await namedText(desk, content.text)}`;
  const root = await desk.postRoot(asked, { url: from, label: 'The thread that this continues' });
  await desk.handOver(root, threadEntry, { kind: 'ask', user, channel, receivedAt, app, content });
}
