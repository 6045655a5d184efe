import type { Actor } from '../../access/policy.js';
import { ANYBODY, bars } from '../../access/two-editors.js';
import { listOf, MRKDWN } from '../../studio/wording.js';
import { barredIn, type Request } from './spec.js';

const MOST_NAMED = 10;

/** The press of any editor but the asker will do, which goes without saying. */
export function isUsual({ plan, app }: Request): boolean {
  const { asker, approvals, deciders } = plan;
  const barred = barredIn(plan, app);
  if (approvals.length > 0 || barred.includes(ANYBODY)) return false;
  if (!Array.isArray(deciders)) return true;
  const able = deciders.filter(({ id }) => !barred.includes(id));
  return able.length > 0 && deciders.every((each) => able.includes(each) || each.id === asker.id);
}

/** Who is still needed, in Slack's markup. */
export function neededSentence({ plan, app }: Request): string {
  const { approvals, deciders } = plan;
  const barred = barredIn(plan, app);
  const named = (people: Actor[], type?: 'disjunction'): string =>
    listOf(
      people.map(({ name }) => MRKDWN.text(name)),
      type,
      MOST_NAMED,
    );
  const editors = Array.isArray(deciders) ? deciders : undefined;
  const anybody = deciders === 'everybody' ? 'full member' : 'editor';
  const [first] = approvals;
  if (first) {
    const others = editors?.filter(({ id }) => id !== first.by.id);
    const who = !bars(barred, first.by.id)
      ? 'That is enough now: one more press releases it.'
      : `It still needs ${others?.length ? named(others, 'disjunction') : `another ${anybody}`}.`;
    const share = first.percent ? ` for ${first.percent}% of callers, so it will start there` : '';
    return `☑️ Approved by ${MRKDWN.text(first.by.name)}${share}. ${who}`;
  }
  const alone = editors?.filter(({ id }) => !bars(barred, id));
  const why = barred.includes(ANYBODY)
    ? 'the bot cannot match every edit in it to a person'
    : 'each has asked for it or made an edit in it';
  if (!editors && !barred.includes(ANYBODY))
    return `Any ${anybody}${app.production ? ' who has neither asked for it nor made an edit in it' : ''} can approve.`;
  if (alone?.length) return `${named(alone, 'disjunction')} can approve.`;
  if (!editors) return `It takes two ${anybody}s, because ${why}.`;
  if (editors.length === 2) return `It takes both ${named(editors)}, because ${why}.`;
  if (editors.length > 2) return `It takes two of ${named(editors)}, because ${why}.`;
  return app.production
    ? 'Nobody can approve this: it takes a second editor, and the app has none.'
    : 'Nobody can approve this: the app has no editor.';
}
