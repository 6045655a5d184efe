import { appMeant, linksIn } from '../google/links.js';
import type { LaneContext } from '../runtime/context.js';
import { defineSpec } from '../runtime/spec.js';
import { contentOf, type Content } from '../slack/events/content.js';
import { typedText } from './typed-text.js';

const SPEC = defineSpec({ name: 'linked-app', uses: ['settings', 'chat', 'policy'] });

function appIn(lane: LaneContext, { text, quotes }: Content, own: string): string | undefined {
  const apps = [own, ...lane.part(SPEC).services.settings.apps];
  const all = [text, ...quotes.map((quote) => quote.text)].map((each) => typedText(lane, each)).join('\n');
  const named = linksIn(all).flatMap((link) => appMeant(link, apps) ?? []);
  return named.includes(own) ? own : named[0];
}

async function firstMessage(lane: LaneContext): Promise<Content | undefined> {
  const { chat, policy } = lane.part(SPEC).services;
  const { place, signal } = lane;
  const [first] = await chat.history(place, { latest: (Number(place.root) + 1).toFixed(6) }, signal);
  const isHeard = first && (first.bot_id || (first.user && (await policy.quotable(first.user))));
  return isHeard ? contentOf(first) : undefined;
}

/**
 * The app for a new thread: `own`, which is the channel's, unless the request links to another of the bot's apps.
 * A request that is a reply (`isReply`) is about the thread's first message too.
 */
export async function linkedApp(lane: LaneContext, content: Content, own: string, isReply = false): Promise<string> {
  if (lane.part(SPEC).services.settings.apps.every((app) => app === own)) return own;
  const named = appIn(lane, content, own);
  if (named || !isReply) return named ?? own;
  // If it cannot be read, the reply says so when it gathers the background.
  const first = await firstMessage(lane).catch(() => undefined);
  return (first && appIn(lane, first, own)) ?? own;
}
