import { KEPT_CARD } from '../google/usual-callers.js';
import { PROMPTS } from '../google/scenes/prompts.js';
import type { PageMessage, TourStep } from './protocol.js';

// The guided path from a bad call to a release. It keeps no state: the step follows from what the thread shows.

interface Step extends Pick<TourStep, 'text' | 'sends'> {
  /** What the thread shows once the step is done. */
  done: RegExp;
}

const STEPS: Step[] = [
  {
    text: 'The link puts this thread on prod, and gives Arc the call. That is for editors, so start the tour as Editor.',
    done: /Arc was given call/,
  },
  {
    text: 'Arc has found the cause. First make sure that it cannot come back.',
    sends: 'Make this a regression test',
    done: /saved the call as an evaluation/,
  },
  {
    text: 'The receipt leaves the caller’s words out. Now have Arc change the agent.',
    sends: 'Fix it',
    done: /now sends a card|has that fix already/,
  },
  {
    text: `Hear it for yourself: press Try it on the receipt, and write “${KEPT_CARD}”.`,
    done: /as deployed|has that fix already/,
  },
  {
    text: 'The draft helps the caller, and the phone line does not yet. Did anything else break?',
    sends: PROMPTS.evaluate.text,
    done: /this is Arc’s comment/,
  },
  {
    text: 'Each evaluation is compared with its own last result. Now press Release… under the result, and choose Phone line.',
    done: /asks to release/,
  },
  {
    text: 'The request shows all that callers would get, and who made each change. On prod it takes a second person: act as Lead, at the top, and press Approve.',
    // A second tour finds its fix live already.
    done: /and put live on “Phone line”|has that fix already.*nothing to release/,
  },
];
const LAST =
  'The phone line got the very version that was approved, and Roll back takes it back. That works on a release from the console too: see #feed.';

/** Undefined for a thread that is not the tour's. */
export function tourStep([root, ...replies]: PageMessage[]): TourStep | undefined {
  if (!root?.fallback.includes(PROMPTS.tour.text.split('https:')[0] ?? '')) return undefined;
  const shown = JSON.stringify(replies.filter(({ fromBot }) => fromBot).map(({ blocks }) => blocks));
  const at = STEPS.findLastIndex(({ done }) => done.test(shown)) + 1;
  const { text, sends } = STEPS[at] ?? { text: LAST };
  const isRunning = shown.includes('Running in the background');
  return { number: at + 1, of: STEPS.length + 1, text, sends: isRunning ? undefined : sends };
}
