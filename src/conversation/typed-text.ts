import { withBotUser } from '../slack/events/addressee.js';
import { oneLine } from '../ui/blocks.js';
import { decodeText, mentionedIds } from '../slack/events/message-text.js';
import type { LaneContext } from '../runtime/context.js';
import { defineSpec } from '../runtime/spec.js';

const SPEC = defineSpec({ name: 'typed-text', uses: ['chat', 'directory'] });
const MOST_NAMES = 20;

/** What the person typed, with people as ids. */
export function typedText(lane: LaneContext, text: string, users: ReadonlyMap<string, string> = new Map()): string {
  const { identity } = lane.part(SPEC).services.chat;
  return decodeText(withBotUser(text, identity), { botUserId: identity.botUserId, users });
}

/** A thread's title until Arc gives it one. */
export function titleFrom(lane: LaneContext, text: string): string | undefined {
  return oneLine(typedText(lane, text), 80) || undefined;
}

/** The same with people's names, where Slack gives them. */
export async function namedText(lane: LaneContext, text: string): Promise<string> {
  const { directory, chat } = lane.part(SPEC).services;
  const ids = mentionedIds(text).filter((id) => id !== chat.identity.botUserId);
  const people = await Promise.allSettled(ids.slice(0, MOST_NAMES).map((id) => directory.person(id)));
  const names = people.flatMap((found) =>
    found.status === 'fulfilled' ? [[found.value.id, found.value.name] as const] : [],
  );
  return typedText(lane, text, new Map(names));
}

export function quote(text: string): string {
  return text.replace(/^/gm, '> ');
}
