import { expect } from 'vitest';
import { servedBy } from '../../src/sandbox/google/served.js';
import { BAD_LINES } from '../../src/sandbox/google/signs.js';
import { addLine, AGENT } from '../bot/changing.js';
import { labelsOf, releasing, tick } from '../releases/releasing.js';
import type { WorldOptions } from '../world.js';

/** A request for a release on a production app, by UMEMBER, of an edit that the bot can match to UOTHER. */
export async function rolling({
  line = 'Be brief.',
  rules = {},
  ...options
}: WorldOptions & { line?: string; rules?: object; evaluations?: boolean } = {}) {
  const w = await releasing(rules, {
    ...options,
    timing: { rolloutLookMs: 60, callSettleMs: 0, ...options.timing },
    google: {
      script(turn) {
        turn.change(AGENT, addLine(line));
        return turn.text('Done');
      },
      ...options.google,
    },
  });
  const { google, slack } = w;
  await w.change('UOTHER');
  const { thread, request } = await w.request();
  const now = () => w.requestIn(thread);
  const press = (label: string, user = 'ULEAD') => slack.click(now(), label, user);
  const offers = (...labels: string[]) =>
    expect.poll(() => labelsOf(now()).filter((each) => each !== 'Bad calls')).toEqual(labels);
  return {
    ...w,
    thread,
    request,
    now,
    press,
    offers,
    says: (wanted: string | RegExp) => expect.poll(() => now().text).toMatch(wanted),
    async begin(user = 'ULEAD') {
      await press('Start with 10%', user);
      await offers('Widen to 50%', 'Finish', 'Roll back');
      await tick();
    },
    fresh: () =>
      [...google.app.versions.values()].findLast(({ displayName }) => /^Release \d{4}/.test(displayName))!.name,
    /** The percent of callers who get the first version, and then each other one. */
    shares: () =>
      servedBy(google.app.get('deployments/phone-line')).map(
        ({ version, percent }) => `${version === w.first ? 'old' : 'new'} ${percent}`,
      ),
    /** Callers come, and the bot has counted them. */
    async calls(count = 100) {
      const counted = () => /([\d,]+) calls? counted/.exec(now().text)?.[1];
      const before = counted();
      await tick();
      google.callers.traffic(google.app, { count, deployment: 'phone-line' });
      await expect.poll(counted).not.toBe(before);
    },
    mentions: (user: string) =>
      [...slack.replies(thread), ...slack.history('CAPPROVALS')].filter(({ blocks }) =>
        JSON.stringify(blocks).includes(`<@${user}>`),
      ),
  };
}

export const BAD = BAD_LINES.handover;
