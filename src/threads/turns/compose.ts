import type { ArcRequest } from '../../google/arc.js';
import type { Content, MessageRequest } from '../../turn/request.js';
import { attachFiles } from './attachments.js';
import { background } from './background.js';
import type { Turn } from './turn.js';
import { namedText, quote } from './typed-text.js';

function quotesOf({ thread }: Turn, content: Content): Promise<string[]> {
  return Promise.all(
    content.quotes.map(async ({ author, text }) => {
      const from = author ? ` from ${await namedText(thread, author)}` : '';
      return `Quoted${from}:\n${quote(await namedText(thread, text))}`;
    }),
  );
}

async function composeMessage(turn: Turn, request: MessageRequest): Promise<ArcRequest | undefined> {
  const { content } = request;
  const [typed, earlier, attached] = await Promise.all([
    namedText(turn.thread, content.text),
    background(turn, request),
    attachFiles(turn, content.files),
  ]);
  const skipped = [...content.skipped, ...attached.skipped];
  const quotes = await quotesOf(turn, content);
  turn.reply.notes.push(...skipped.map((each) => `Skipped ${each}.`));
  if (!typed.trim() && !earlier && quotes.length + attached.uris.length === 0) {
    turn.reply.notes.push('Nothing was sent to Arc. Add a question.');
    return undefined;
  }
  const own = typed.trim() ? typed : `Please look at ${attached.uris.length > 0 ? 'the attached files' : 'the above'}.`;
  const missing =
    skipped.length > 0 ? `(Part of this message could not be passed on: ${skipped.join('; ')}.)` : undefined;
  return {
    message: [earlier, ...quotes, missing, own].filter(Boolean).join('\n\n'),
    ...(attached.uris.length > 0 && { attachedGcsUris: attached.uris }),
  };
}

/** What Arc is sent for a request; undefined if that is nothing. */
export async function compose(turn: Turn): Promise<ArcRequest | undefined> {
  const { request } = turn.current;
  const body = await (async (): Promise<ArcRequest | undefined> => {
    switch (request.kind) {
      case 'message':
        return composeMessage(turn, request);
      case 'text':
        return { message: request.text };
      case 'decision':
        return { message: '', confirmationResponse: request.answer };
      case 'result':
        return { message: '', operationCompletedEvent: request.result };
      default:
        return undefined;
    }
  })();
  const notes = request.kind === 'result' ? [] : turn.thread.record.notes;
  return body && { ...body, message: [...notes, body.message].filter(Boolean).join('\n\n') };
}
