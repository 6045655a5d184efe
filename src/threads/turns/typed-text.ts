import { decodeText, mentionedIds } from '../../slack/in/message-text.js';
import type { Lane } from '../lane.js';

const MOST_NAMES = 20;
const STOP_FILLER = /^(?:please|pls|no|wait|it|that|this|now|all|everything|(?::[\w+-]+:?)+|[^\p{L}\p{N}]*)$/u;

/** What the person typed, with people as ids. */
export function typedText(lane: Lane, text: string, users: ReadonlyMap<string, string> = new Map()): string {
  return decodeText(text, { botUserId: lane.services.chat.identity.botUserId, users });
}

/** The same with people's names, where Slack gives them. */
export async function namedText(lane: Lane, text: string): Promise<string> {
  const { directory, chat } = lane.services;
  const ids = mentionedIds(text).filter((id) => id !== chat.identity.botUserId);
  const people = await Promise.allSettled(ids.slice(0, MOST_NAMES).map((id) => directory.person(id)));
  const names = people.flatMap((found) =>
    found.status === 'fulfilled' ? [[found.value.id, found.value.name] as const] : [],
  );
  return typedText(lane, text, new Map(names));
}

/** A message that is one word or phrase, as typed in any case, with any quotes or final punctuation. */
export function bareWords(text: string): string {
  return text
    .slice(0, 200)
    .toLowerCase()
    .replace(/^[\s`*_"'“”‘’/]+|[\s`*_"'“”‘’.!?]+$/g, '')
    .replace(/[\s,]+/g, ' ');
}

/** Takes `bareWords`. A stop that is taken for a request would wait behind the very turn that it means. */
export function meansStop(words: string): boolean {
  const parts = words.split(/[ .!]+/).filter((word) => !STOP_FILLER.test(word));
  return parts.length > 0 && parts.every((word) => ['stop', 'cancel', 'abort'].includes(word));
}

export function quote(text: string): string {
  return text.replace(/^/gm, '> ');
}
