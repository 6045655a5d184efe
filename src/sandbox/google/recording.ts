import { setImmediate } from 'node:timers/promises';
import type { Recording } from './records.js';
import type { Responder } from './route.js';
import type { Script } from './turn.js';
import type { StreamEvent } from './wire.js';

function eventsIn(bytes: Buffer): StreamEvent[] {
  return [...bytes.toString().matchAll(/^data: ?(\{[^\r\n]*)/gm)].flatMap(([, json = '']) => {
    try {
      const event: StreamEvent = JSON.parse(json);
      return event.turnCompleted || event.error ? [] : [event];
    } catch {
      // Broken on purpose: it is for the client to cope with.
      return [];
    }
  });
}

/** Gives the session what the recording holds: its text, cards and title. */
export function recordedScript({ bytes }: Recording): Script {
  return (turn) => {
    // The turn has opened with an event of its own.
    for (const event of eventsIn(bytes)) if (event.sequenceNumber !== '1' || !event.turnMetadata) turn.emit(event);
  };
}

export function recordedResponse({ bytes, byteByByte, contentType }: Recording): Responder {
  return async (response) => {
    // The script runs first, so the session is complete by the time that the client reads it.
    await setImmediate();
    response.writeHead(200, { 'content-type': contentType });
    if (!byteByByte) return void response.end(bytes);
    for (let index = 0; index < bytes.length && !response.destroyed; index++) {
      response.write(bytes.subarray(index, index + 1));
      await setImmediate();
    }
    response.end();
  };
}
