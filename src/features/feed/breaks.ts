import { MOST_ENTRIES } from '../../studio/ledger/changelog.js';
import type { NewsOf } from './news.js';

/** What a channel is told where its feed does not go on from the entry at which it stood. */
export const BREAKS: Record<NewsOf<'break'>['why'], { title: string; text: string }> = {
  remade: {
    title: 'The app was deleted and made again',
    text: 'The feed now follows the new one. Earlier changes can no longer be undone, and any that the feed had not read went with the old app.',
  },
  many: {
    title: 'The feed skipped some changes',
    text: `There were more than the ${MOST_ENTRIES.toLocaleString('en')} that it catches up on, so the oldest are left out. The console has them all.`,
  },
  large: {
    title: 'The feed skipped some changes',
    text: 'One was too large for the bot to read. It is left out, with any unread ones before it. The console has them all.',
  },
};
