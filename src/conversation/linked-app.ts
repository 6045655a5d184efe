import { appMeant, linksIn } from '../google/links.js';
import type { LaneContext } from '../runtime/context.js';
import { defineSpec } from '../runtime/spec.js';
import { contentOf, type Content } from '../slack/events/content.js';
import type { PastMessage } from '../slack/history.js';
import { typedText } from './typed-text.js';

const SPEC = defineSpec({ name: 'linked-app', uses: ['settings', 'policy'] });

function appIn(lane: LaneContext, { text, quotes }: Content, own: string): string | undefined {
  const apps = [own, ...lane.part(SPEC).services.settings.apps];
  const all = [text, ...quotes.map((quote) => quote.text)].map((each) => typedText(lane, each)).join('\n');
  const named = linksIn(all).flatMap((link) => appMeant(link, apps) ?? []);
  return named.includes(own) ? own : named[0];
}

/**
 * The app for a new thread: `own`, which is the channel's, unless the request links to another of the bot's apps.
 * A request that is a reply is about the thread's `first` message too.
 */
export async function linkedApp(
  lane: LaneContext,
  content: Content,
  own: string,
  first?: PastMessage,
): Promise<string> {
  const { settings, policy } = lane.part(SPEC).services;
  if (settings.apps.every((app) => app === own)) return own;
  const named = appIn(lane, content, own);
  if (named || !first) return named ?? own;
  // If Slack cannot say, the reply says so when it gathers the background.
  const isHeard = first.bot_id || (first.user && (await policy.quotable(first.user).catch(() => undefined)));
  return (isHeard && appIn(lane, contentOf(first), own)) || own;
}
