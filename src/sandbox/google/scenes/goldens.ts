import type { CallState, Resources } from '../agent-script.js';
import { instructedAgent, ROOT_AGENT } from '../agent.js';
import { KEPT_CARD } from '../usual-callers.js';
import type { RunOptions } from '../evaluation.js';
import { saidOtherwise } from '../results.js';

const ASKS_DIGITS = 'Please tell me the last four digits of the card.';

/** The demo's evaluations: what the caller says, and how the agent's last answer must end. */
const GOLDENS: Record<string, { says: string[]; expects: string }> = {
  'lock-lost-card': { says: ['Hello', 'I lost my card'], expects: ASKS_DIGITS },
  'order-replacement': {
    says: ['I lost my card', '1234'],
    expects: 'The card is locked. Shall I send you a replacement?',
  },
  'failed-verification': { says: ['A person, please'], expects: 'I am putting you through.' },
  'dispute-charge': { says: ['Hello', 'What is this charge?'], expects: 'the amount and the merchant.' },
  'hide-card-number': { says: ['Hello', 'My card was stolen'], expects: ASKS_DIGITS },
  'card-kept': { says: ['Hello', KEPT_CARD], expects: ASKS_DIGITS },
};

/** Plays each evaluation against the agent of the draft or of a version, so that an edit really breaks or mends one. */
export function judge(resources: Resources): Pick<RunOptions, 'outcomes' | 'reasons'> {
  const failed = Object.entries(GOLDENS).flatMap(([id, { says, expects }]) => {
    const state: CallState = { agent: ROOT_AGENT, turns: 0, variables: {} };
    const answers = says.map((said) => {
      state.turns++;
      return instructedAgent(said, state, resources).text ?? '';
    });
    const last = answers.at(-1) ?? '';
    return last.endsWith(expects) ? [] : [{ id, reason: saidOtherwise(expects, last, says.length) }];
  });
  return {
    outcomes: Object.fromEntries(failed.map(({ id }) => [id, 'fail'])),
    reasons: Object.fromEntries(failed.map(({ id, reason }) => [id, reason])),
  };
}
