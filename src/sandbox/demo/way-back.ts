import { BAD_VERSION } from '../google/scenes/prompts.js';
import type { SlackSandbox } from '../slack/index.js';
import type { Hint } from './protocol.js';

// Leads from the colleague's bad release in #feed to its Roll back. Like the tour, it keeps no state.

const FOUND = `A colleague has released “${BAD_VERSION}” to Web chat from the console, and lost cards are no longer locked there. As Editor or Lead, press Roll back on that item.`;
const PREVIEWED =
  'The preview is in the item’s thread, and shows what callers get back. One editor’s Roll back there confirms it.';

/** Undefined until the feed has the release, and once it is rolled back. */
export function wayBackHint(slack: SlackSandbox): Hint | undefined {
  const feed = slack.channels.has('CFEED') ? slack.history('CFEED') : [];
  const items = feed.filter(({ fallback }) => fallback.includes('Web chat'));
  // A later item is a Roll back, or a release in its place.
  const [item, later] = items;
  if (!item || later || !item.buttons.some(({ label }) => label === 'Roll back')) return undefined;
  const isPreviewed = slack.replies(item).some(({ buttons }) => buttons.some(({ label }) => label === 'Roll back'));
  return { about: { channel: item.channel, ts: item.ts }, text: isPreviewed ? PREVIEWED : FOUND, isPreviewed };
}
