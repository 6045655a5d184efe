import { within } from '../process/wait.js';
import { withBotUser } from '../slack/events/addressee.js';
import { oneLine } from '../ui/blocks.js';
import { decodeText, mentionsIn, withLabels, type Mention } from '../slack/events/message-text.js';
import type { LaneContext } from '../runtime/context.js';
import { defineSpec } from '../runtime/spec.js';

const SPEC = defineSpec({ name: 'typed-text', uses: ['chat', 'directory'] });
const MOST_NAMES = 50;
/** A name is not worth holding up a thread for longer. */
const NAMES_MS = 5_000;

/** What the person saw, from a text that has been through `withNames`. */
export function typedText(lane: LaneContext, text: string): string {
  const { identity } = lane.part(SPEC).services.chat;
  return decodeText(withBotUser(text, identity), identity.botUserId);
}

/** A thread's title until Arc gives it one. */
export function titleFrom(lane: LaneContext, text: string): string | undefined {
  return oneLine(typedText(lane, text), 80) || undefined;
}

/** Whoever reads the words may not be in a private channel, so only Slack or that channel itself gives its name away. */
async function nameOf(lane: LaneContext, { kind, id, label }: Mention): Promise<string | undefined> {
  const { directory } = lane.part(SPEC).services;
  if (kind === 'person') {
    const { name } = await directory.person(id);
    return name === id ? undefined : name;
  }
  if (label) return undefined;
  if (kind === 'group') return directory.groupHandle(id);
  const channel = await directory.channel(id);
  return channel.public || id === lane.place.channel ? channel.name : undefined;
}

/** Writes the names of people, groups and channels into their mentions. The text stays in Slack's encoding. */
export async function withNames(lane: LaneContext, text: string): Promise<string> {
  const { botUserId } = lane.part(SPEC).services.chat.identity;
  const mentions = mentionsIn(text).filter(({ id }) => id !== botUserId);
  if (mentions.length === 0) return text;
  const names = new Map<string, string | undefined>();
  const lookUps = mentions.slice(0, MOST_NAMES).map(async (each) => names.set(each.id, await nameOf(lane, each)));
  await within(NAMES_MS, Promise.allSettled(lookUps));
  return withLabels(text, names);
}

/** What the person saw, from a text as Slack sent it. */
export async function namedText(lane: LaneContext, text: string): Promise<string> {
  return typedText(lane, await withNames(lane, text));
}

export function quote(text: string): string {
  return text.replace(/^/gm, '> ');
}
