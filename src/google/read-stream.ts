import { createParser } from 'eventsource-parser';
import { asGoogleError } from './client.js';
import { GoogleError, parseFault } from './error.js';
import { parseEvent, type ArcEvent } from './events.js';
import { isJson, tryJson } from './json.js';

function eventOf(raw: unknown): ArcEvent {
  if (isJson(raw) && raw.error) throw new GoogleError('unknown', parseFault(raw.error));
  return parseEvent(raw);
}

/** Events from a server-sent stream. An error object inside it, or a broken connection, is thrown as a GoogleError. */
export async function* readStream(body: AsyncIterable<Uint8Array>, signal: AbortSignal): AsyncGenerator<ArcEvent> {
  const decoder = new TextDecoder();
  const ready: string[] = [];
  // Google aborts a stream with a bare JSON error, whose lines are no SSE fields.
  let bare = '';
  const parser = createParser({
    onEvent: (event) => ready.push(event.data),
    onError: (error) => (bare += error.line ?? ''),
  });
  function* drain(): Generator<ArcEvent> {
    for (const data of ready.splice(0)) {
      const raw = tryJson(data);
      if (raw !== undefined) yield eventOf(raw);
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
  for (const raw of [tryJson(bare) ?? []].flat()) yield eventOf(raw);
}
