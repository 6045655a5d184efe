import type { Rule } from '../access/policy.js';
import type { ArcRequest } from '../google/arc.js';
import { Refused } from '../runtime/action.js';
import { refusalOf } from '../slack/error.js';
import { contentAbout, type Content } from '../slack/events/content.js';
import { background } from './background.js';
import { currentContent } from './current-words.js';
import { excerpt, labelOf } from './quotes.js';
import type { RequestKinds } from './request-kind.js';
import type { MessageBody, OwnBody } from './request.js';
import type { ThreadLane } from './thread-lane.js';
import type { Turn } from './turn.js';
import { namedText, quote } from './typed-text.js';

const AGAIN =
  '(You have had this request before, with a part missing. Do not repeat what you have already done for it.)';

function quotesOf(thread: ThreadLane, content: Content): Promise<string[]> {
  return Promise.all(
    content.quotes.map(async ({ author, text }) => {
      const from = author ? ` from ${await namedText(thread, author)}` : '';
      return `Quoted${from}:\n${quote(await namedText(thread, text))}`;
    }),
  );
}

/** Somebody else's message may have changed since it was picked. Undefined if it has been deleted. */
async function contentNow(thread: ThreadLane, { content, about, upTo }: MessageBody): Promise<Content | undefined> {
  if (!about || !upTo) return content;
  try {
    return contentAbout(await currentContent(thread, upTo), about.author, content.text);
  } catch (error) {
    if (error instanceof Refused) return undefined;
    if (refusalOf(error)) return content;
    throw error;
  }
}

async function composeMessage(thread: ThreadLane, body: MessageBody, turn: Turn): Promise<ArcRequest | undefined> {
  const content = await contentNow(thread, body);
  if (!content) {
    turn.note('The message that this is about has been deleted, so nothing was sent to Arc.');
    return undefined;
  }
  const [typed, heard] = await Promise.all([namedText(thread, content.text), background(thread, turn, body)]);
  const earlier = heard.text;
  const files = [...content.files, ...heard.files.filter(({ id }) => !content.files.some((own) => own.id === id))];
  const quotes = await quotesOf(thread, content);
  const message = { said: [typed, ...quotes].join('\n'), earlier: [earlier, ...(body.again ?? [])].join('\n'), files };
  const found = await Promise.all(
    thread.registry.steps.flatMap((steps) => steps.enclose?.(thread, turn, message) ?? []),
  );
  const uris = found.flatMap((each) => each?.uris ?? []);
  const skipped = [...content.skipped, ...heard.skipped, ...found.flatMap((each) => each?.skipped ?? [])];
  for (const each of skipped) turn.note(`Skipped ${each}.`);
  if (!typed.trim() && !earlier && !body.again && quotes.length + uris.length === 0) {
    turn.note('Nothing was sent to Arc. Add a question.');
    return undefined;
  }
  const own = typed.trim() ? typed : `Please look at ${uris.length > 0 ? 'the attached files' : 'the above'}.`;
  const missing =
    skipped.length > 0 ? `(Part of this message could not be passed on: ${skipped.join('; ')}.)` : undefined;
  return {
    message: [...found.map((each) => each?.text), earlier, ...quotes, missing, body.again && AGAIN, own]
      .filter(Boolean)
      .join('\n\n'),
    ...(uris.length > 0 && { attachedGcsUris: uris }),
  };
}

const asking = { runs: 'turn', may: (): Rule => 'ask', carriesNotes: true, mayRetry: () => true } as const;

export const ownRequestKinds: RequestKinds<OwnBody, ThreadLane> = {
  message: {
    ...asking,
    describe: (thread, { content }, by) => labelOf(thread, content, by),
    typed: { ts: ({ ts }) => ts, edited: (_, body, content) => ({ ...body, content }) },
    compose: composeMessage,
  },
  text: {
    ...asking,
    may: (_, { may }): Rule => may ?? 'ask',
    describe: (_, { text }, by) => excerpt(text, by),
    compose: (_, { text }) => ({ message: text }),
  },
  join: {
    ...asking,
    carriesNotes: false,
    mayRetry: () => false,
    describe: (_, __, by) => `join by ${by.name}`,
    compose: () => undefined,
  },
};
