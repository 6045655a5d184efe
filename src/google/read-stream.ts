import { createParser } from 'eventsource-parser';
import { asGoogleError } from './client.js';
import { errorBody, streamError, tooLarge } from './error.js';
import { eventSchema, parseEvent, type ArcEvent } from './events.js';
import { isJson, tryJson } from './json.js';
import { Reader } from './reader.js';

/** For one event, and for all the lines that belong to no event. A whole answer is a small fraction of this. */
const MOST_EVENT_CHARS = 8_000_000;
/** The parser builds an Error for each such line, so short ones cost time rather than memory. */
const MOST_BARE_LINES = 20_000;

function eventOf(raw: unknown, reader: Reader): ArcEvent {
  if (isJson(raw) && raw.error) {
    reader.survey('failure', errorBody, raw);
    throw streamError(raw.error);
  }
  reader.survey('event', eventSchema, raw);
  return parseEvent(raw);
}

/** Events from a server-sent stream. An error object in it, an endless event or a broken connection throws a GoogleError. */
export async function* readStream(
  body: AsyncIterable<Uint8Array>,
  signal: AbortSignal,
  reader = new Reader(),
): AsyncGenerator<ArcEvent> {
  const decoder = new TextDecoder();
  const ready: string[] = [];
  // Google aborts a stream with a bare JSON error, whose lines are no SSE fields.
  let bare = '';
  let bareLines = 0;
  const parser = createParser({
    maxBufferSize: MOST_EVENT_CHARS,
    onEvent: (event) => ready.push(event.data),
    onError: (error) => {
      bare += error.line ?? '';
      const isEndless = bare.length > MOST_EVENT_CHARS || ++bareLines > MOST_BARE_LINES;
      if (isEndless || error.type === 'max-buffer-size-exceeded') throw tooLarge();
    },
  });
  function* drain(): Generator<ArcEvent> {
    for (const data of ready.splice(0)) {
      const raw = tryJson(data);
      if (raw !== undefined) yield eventOf(raw, reader);
      // If it was an event, the gap in the numbers shows that.
      else if (data.trim()) reader.note('unreadable', 'event', 'not JSON');
    }
  }
  try {
    for await (const bytes of body) {
      parser.feed(decoder.decode(bytes, { stream: true }));
      yield* drain();
    }
  } catch (error) {
    throw asGoogleError(error, signal);
  }
  // Arc's last event has no blank line after it, and the parser would drop it.
  parser.feed('\n\n');
  yield* drain();
  // Without SSE framing the whole body is one array of events.
  const rest = tryJson(bare);
  if (rest === undefined && bare.trim()) reader.note('unreadable', 'stream', 'not JSON');
  for (const raw of [rest ?? []].flat()) yield eventOf(raw, reader);
}
