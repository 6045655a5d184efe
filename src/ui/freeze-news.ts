import { z } from 'zod';
import { actorSchema } from '../access/policy.js';
import { lockKeySchema } from '../google/git.js';
import { appTitle, type AppLabel } from './app-label.js';
import { oneLine, plural, utcTime } from './blocks.js';
import { explain, failureSchema, hasReason } from './failure.js';

const MOST_NAME_CHARS = 100;

/** `failure` is why the lock is not as wanted, where there was a reason. */
const outcome = z.object({
  by: actorSchema,
  at: z.number(),
  /** What a read showed afterwards. Absent if the next command came first. */
  lock: z.enum(['on', 'off', 'unknown']).optional(),
  /** The bot goes on trying, and will say what came of that. */
  isTrying: z.boolean().optional(),
  /** The lock was there before the freeze, so it was left alone. */
  isOthers: z.boolean().optional(),
  /** The bot lifted that lock to write its key, and has not seen it on again. */
  isOwed: z.boolean().optional(),
  /** Whether the bot's key holds back pushes from Git, or whose key is there instead. */
  pushes: z.union([z.enum(['held', 'open']), lockKeySchema]).optional(),
  failure: failureSchema.optional(),
  /** The bot was held up between carrying the command out and telling of it. */
  isOld: z.boolean().optional(),
});

/** That a freeze began or ended, as the channel and the feed are told. */
export const freezeNewsSchema = z.discriminatedUnion('event', [
  /** `earlier` had frozen the app already. */
  outcome.extend({
    event: z.literal('frozen'),
    reason: z.string().optional(),
    turns: z.number(),
    earlier: actorSchema.optional(),
  }),
  /** `unlocked`: a lock that no freeze held was to be lifted. */
  outcome.extend({ event: z.enum(['unfrozen', 'unlocked']) }),
  /** What came of trying on. */
  outcome.extend({ event: z.literal('tried'), wasToLock: z.boolean() }),
]);
export type FreezeNews = z.output<typeof freezeNewsSchema>;

function lockAfterLocking({ lock, isTrying }: FreezeNews): string | undefined {
  if (!lock) return undefined;
  if (lock === 'on') return 'Google has locked it against changes, in the console too. Questions still work.';
  const state =
    lock === 'off'
      ? 'Google did not lock it, so the console is still open'
      : 'The bot could not check Google’s lock, so the console may still be open';
  const next = isTrying ? 'keeps trying to set the lock' : '/arc freeze tries the lock again';
  return `⚠️ ${state}. The bot itself refuses every request for the app, and ${next}.`;
}

function pushesAfterLocking({ pushes, isTrying }: FreezeNews): string | undefined {
  if (!pushes) return undefined;
  if (pushes === 'held') return 'Pushes with cxas are held back.';
  if (pushes === 'open')
    return `⚠️ A push from Git can still overwrite it, so pause your pipeline. ${isTrying ? 'The bot keeps trying' : '/arc freeze tries again'} to hold pushes back.`;
  const next = isTrying ? ' The bot takes it over once it is free.' : '';
  return `⚠️ ${oneLine(pushes.by, MOST_NAME_CHARS)} holds the cxas lock, and can still push from Git.${next}`;
}

function afterLocking(news: FreezeNews): string {
  return [lockAfterLocking(news), pushesAfterLocking(news)].filter(Boolean).join(' ');
}

function afterLifting(news: FreezeNews): string {
  const next = news.isTrying ? 'The bot keeps trying to remove it' : '/arc unfreeze once more removes it';
  const pushes = news.pushes === 'held' && `⚠️ The freeze’s key still holds back cxas push. ${next}.`;
  return [lockAfterLifting(news), pushes].filter(Boolean).join(' ');
}

function lockAfterLifting({ lock, isTrying, isOthers, isOwed }: FreezeNews): string | undefined {
  if (!lock) return undefined;
  if (isOwed)
    return `⚠️ The bot had to lift a lock that was set outside Slack, and has not seen it on again. ${isTrying ? 'It keeps trying to set it' : 'Set it in the console'}.`;
  if (lock === 'off') return 'It can be changed again.';
  const state = lock === 'on' ? 'Google’s lock is still on' : 'The bot could not check that Google’s lock is off';
  if (isTrying)
    return `⚠️ ${state}. It keeps trying${isOthers ? '' : ' to lift its own'}, and will say what came of that.`;
  const whose = isOthers && lock === 'on' ? ': it was set outside Slack, before the freeze' : '';
  return `⚠️ ${state}${whose}. Lift it in the console, or with /arc unfreeze once more.`;
}

function sentences(news: FreezeNews, title: string): (string | false | undefined)[] {
  const { by, lock } = news;
  switch (news.event) {
    case 'frozen':
      return [
        `🧊 ${by.name} froze ${title}${news.reason ? `: “${news.reason}”` : ''}.`,
        news.earlier && news.earlier.id !== by.id && `${news.earlier.name} had frozen it already.`,
        afterLocking(news),
        news.turns > 0 && `Stopping ${plural(news.turns, 'running turn')}.`,
        'An editor ends the freeze with /arc unfreeze.',
      ];
    case 'unfrozen':
      return [`☀️ ${by.name} ended the freeze of ${title}.`, afterLifting(news)];
    case 'unlocked':
      return [
        lock === 'off' ? `☀️ ${by.name} lifted Google’s lock on ${title}.` : `${by.name} tried to unlock ${title}.`,
        afterLifting(news),
      ];
    case 'tried':
      return news.wasToLock
        ? [`🔒 The bot has tried the lock on ${title} again.`, afterLocking(news)]
        : [`${lock === 'off' ? '☀️' : '🔒'} The bot has checked the lock on ${title} again.`, afterLifting(news)];
  }
}

export function freezeNewsText(news: FreezeNews, app: AppLabel): string {
  const { failure, isOld, at } = news;
  const told = sentences(news, appTitle(app)).filter(Boolean).join(' ');
  const why = hasReason(failure, 'TOO_LATE')
    ? 'The call that lifts the lock was held up for over ten minutes, so it was not sent.'
    : failure && explain(failure, app.name);
  return [told, isOld && `That was at ${utcTime(at)}. The bot could not tell of it sooner.`, why]
    .filter(Boolean)
    .join('\n');
}
