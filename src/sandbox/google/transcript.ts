import type { Chunk, StreamEvent } from './wire.js';

/** A piece of a turn's output. Payload chunks have no stream event, and show only in messages. */
export type Entry = { event: StreamEvent } | { chunk: Chunk };

function merged(last: StreamEvent, next: StreamEvent): StreamEvent | undefined {
  if (last.textChunk && next.textChunk) return { ...next, textChunk: last.textChunk + next.textChunk };
  const [a, b] = [last.artifactChunk, next.artifactChunk];
  if (a?.state !== 'DELTA' || b?.state !== 'DELTA' || a.artifactId !== b.artifactId) return undefined;
  return { ...next, artifactChunk: { ...b, contentDelta: (a.contentDelta ?? '') + (b.contentDelta ?? '') } };
}

/** Joins neighbouring pieces of text, and of one artifact. */
export function compact(entries: readonly Entry[]): Entry[] {
  const result: Entry[] = [];
  for (const entry of entries) {
    const last = result.at(-1);
    const event = last && 'event' in last && 'event' in entry ? merged(last.event, entry.event) : undefined;
    if (event) result[result.length - 1] = { event };
    else result.push(entry);
  }
  return result;
}

export function eventsOf(entries: readonly Entry[]): StreamEvent[] {
  return entries.flatMap((entry) => ('event' in entry ? [entry.event] : []));
}

function chunkOf({ textChunk, thoughtChunk, toolCall, confirmationRequest: request }: StreamEvent): Chunk | undefined {
  if (textChunk) return { text: textChunk };
  if (thoughtChunk) return { thought: thoughtChunk };
  if (toolCall) return { typedPayload: { type: 'tool_call', displayName: toolCall.tool, value: toolCall } };
  if (!request) return undefined;
  // The service never updates this status, not even once the card is answered.
  const value = { status: 'PENDING', request };
  return { typedPayload: { type: 'confirmation_request', displayName: request.tool ?? 'Question', value } };
}

/** The output as a message holds it. */
export function chunksOf(entries: readonly Entry[]): Chunk[] {
  return compact(entries).flatMap((entry) => {
    if ('chunk' in entry) return [entry.chunk];
    const chunk = chunkOf(entry.event);
    return chunk ? [{ createTime: entry.event.eventTime, ...chunk }] : [];
  });
}
