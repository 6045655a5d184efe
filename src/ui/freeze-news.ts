import { z } from 'zod';
import { actorSchema } from '../access/policy.js';
import { appTitle, type AppLabel } from './app-label.js';
import { plural } from './blocks.js';
import { explain, failureSchema } from './failure.js';

/** `lock` is what a read showed afterwards. `failure` is why it is not as wanted, where Google gave a reason. */
const outcome = z.object({
  by: actorSchema,
  at: z.number(),
  lock: z.enum(['on', 'off', 'unknown']),
  failure: failureSchema.optional(),
});

/** That a freeze began or ended, as the channel and the feed are told. */
export const freezeNewsSchema = z.discriminatedUnion('event', [
  outcome.extend({ event: z.literal('frozen'), reason: z.string().optional(), turns: z.number() }),
  /** `isOthers`: the lock was there before the freeze, so it was left alone. */
  outcome.extend({ event: z.literal('unfrozen'), isOthers: z.boolean().optional() }),
  /** A lock that no freeze held was to be lifted. */
  outcome.extend({ event: z.literal('unlocked') }),
]);
export type FreezeNews = z.output<typeof freezeNewsSchema>;

function sentences(news: FreezeNews, title: string): (string | false)[] {
  const { by, lock } = news;
  const stillOn = lock === 'on' ? 'Google’s lock is still on' : 'The bot could not check that Google’s lock is off';
  switch (news.event) {
    case 'frozen':
      return [
        `🧊 ${by.name} froze ${title}${news.reason ? `: “${news.reason}”` : ''}.`,
        lock === 'on'
          ? 'Google has locked it against changes, in the console too. Questions still work.'
          : `⚠️ ${lock === 'off' ? 'Google did not lock it, so the console is still open' : 'The bot could not check Google’s lock, so the console may still be open'}. The bot itself refuses every request for the app, and /arc freeze tries the lock again.`,
        news.turns > 0 && `Stopping ${plural(news.turns, 'running turn')}.`,
        'An editor ends the freeze with /arc unfreeze.',
      ];
    case 'unfrozen':
      return [
        `☀️ ${by.name} ended the freeze of ${title}.`,
        lock === 'off' && 'It can be changed again.',
        lock !== 'off' &&
          `⚠️ ${stillOn}${news.isOthers ? ': it was set outside Slack, before the freeze' : ''}. Lift it in the console, or with /arc unfreeze once more.`,
      ];
    case 'unlocked':
      return lock === 'off'
        ? [`☀️ ${by.name} lifted Google’s lock on ${title}. It can be changed again.`]
        : [`⚠️ ${by.name} tried to unlock ${title}. ${stillOn}. Lift it in the console.`];
  }
}

export function freezeNewsText(news: FreezeNews, app: AppLabel): string {
  const told = sentences(news, appTitle(app)).filter(Boolean).join(' ');
  return news.failure ? `${told}\n${explain(news.failure, app.name)}` : told;
}
