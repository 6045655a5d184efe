import type { ModalView } from '@slack/types';
import type { Answer } from '../runtime/action.js';
import type { LaneContext } from '../runtime/context.js';
import { defineSpec } from '../runtime/spec.js';
import { SEE_LOG } from '../slack/fallback.js';
import type { Unopened } from '../slack/forms.js';
import { say } from '../ui/answers.js';

const FORMS = defineSpec({ name: 'forms', uses: ['chat'] });

interface Ways {
  /** A sentence on how to do the same without the form, if there is a way. */
  without?: string;
  /** How to ask for the form again, if not by a button. */
  again?: string;
}

function sentencesFor(why: Unopened, { without, again = 'Press the button again.' }: Ways): (string | undefined)[] {
  switch (why.cause) {
    case 'late':
      return ['The form could not be opened in time.', again];
    case 'layout':
      return [`Slack refused the form’s layout (${why.code}), so nothing was done.`, without, SEE_LOG];
    case 'other':
      return [`Slack did not open the form (${why.code}).`, again, without && `Or do without it. ${without}`];
  }
}

/** Opens a form, or tells whoever asked for it why not. A button's panel must say `opensForm`. */
export async function showForm(
  lane: LaneContext,
  triggerId: string,
  view: ModalView,
  ways: Ways = {},
): Promise<Answer> {
  const why = await lane.part(FORMS).services.chat.forms.open(triggerId, view, lane.signal);
  return why && { ...say(sentencesFor(why, ways).filter(Boolean).join(' ')), leavesPressed: true };
}
