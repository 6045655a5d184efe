import { randomUUID } from 'node:crypto';
import { createParser } from 'eventsource-parser';

const { ARC_API_URL, ARC_APP, GOOGLE_ACCESS_TOKEN } = process.env;

/** The least that a peer needs of Arc: one request, and its text as it comes. */
export async function* ask(message) {
  const session = `${ARC_APP}/assistantSessions/${randomUUID()}`;
  const response = await fetch(`${ARC_API_URL}/v1beta/${session}:streamChatAiAssistant?alt=sse`, {
    method: 'POST',
    headers: { authorization: `Bearer ${GOOGLE_ACCESS_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify({ message }),
  });
  if (!response.ok) throw new Error(`Arc answered ${response.status}`);
  const events = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) });
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    parser.feed(text);
    for (const { textChunk } of events.splice(0)) if (textChunk) yield textChunk;
  }
}

/**
 * Reads Arc to the end however slow the consumer is, and hands over all that has piled up at once. Without this a peer
 * that was held up by Slack would spend a call on each old piece.
 */
export function readAhead(source) {
  let pending = '';
  let isDone = false;
  let wake;
  const reading = (async () => {
    for await (const text of source) {
      pending += text;
      wake?.();
    }
  })().finally(() => {
    isDone = true;
    wake?.();
  });
  return (async function* () {
    for (;;) {
      const text = pending;
      pending = '';
      if (text) yield text;
      else if (isDone) return await reading;
      else await new Promise((resolve) => (wake = resolve));
    }
  })();
}
