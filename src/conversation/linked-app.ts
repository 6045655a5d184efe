import { appMeant, linksIn } from '../google/links.js';
import type { LaneContext } from '../runtime/context.js';
import { defineSpec } from '../runtime/spec.js';
import { contentOf, type Content } from '../slack/events/content.js';
import type { PastMessage } from '../slack/history.js';
import { typedText } from './typed-text.js';

const SPEC = defineSpec({ name: 'linked-app', uses: ['settings', 'policy'] });

interface Named {
  app: string;
  isCall: boolean;
}

function appsIn(lane: LaneContext, { text, quotes }: Content, own: string): Named[] {
  const apps = [own, ...lane.part(SPEC).services.settings.apps];
  const all = [text, ...quotes.map((quote) => quote.text)].map((each) => typedText(lane, each)).join('\n');
  return linksIn(all).flatMap((link) => {
    const app = appMeant(link, apps);
    return app ? { app, isCall: link.conversation !== undefined } : [];
  });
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
  // If Slack cannot say, the reply says so when it gathers the background.
  const isHeard = first?.bot_id || (first?.user && (await policy.quotable(first.user).catch(() => undefined)));
  const [asked, earlier] = [appsIn(lane, content, own), first && isHeard ? appsIn(lane, contentOf(first), own) : []];
  // A production call is fixed elsewhere. A link to its app beside it may be only the shortened label of the same link.
  const studied = [...asked, ...earlier].filter(({ app, isCall }) => isCall && policy.app(app).production);
  const choose = (named: Named[]): string | undefined =>
    (named.find(({ app }) => app === own) ?? named.find(({ app }) => !studied.some((call) => call.app === app)))?.app;
  return choose(asked) ?? choose(earlier) ?? own;
}
