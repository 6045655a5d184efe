import type { Json } from './wire.js';

// Results in the shape in which users have recorded them.

export type Outcome = 'pass' | 'fail' | 'error';

const CONSISTENT = {
  score: 4,
  label: 'Fully Consistent',
  explanation: 'The intent is Fully Consistent. Both responses address the request in the same way.\n\nMetric Name:',
  outcome: 'PASS',
};
const INCONSISTENT = {
  score: 1,
  label: 'Largely Inconsistent (Major Omissions)',
  explanation:
    'The intent is Largely Inconsistent. The response leaves out what the reference asked for.\n\nMetric Name:',
  outcome: 'FAIL',
};
const NO_CLAIM = { score: -1, label: 'Unknown', explanation: 'No tool call in prediction turn.' };
const SPANS = [
  { type: 'USER_CALLBACK', callback: 'BeforeAgent', executionLatency: '0.020s' },
  { type: 'LLM', model: 'gemini-3.0-flash-001', executionLatency: '1.250s' },
  { type: 'GUARDRAIL', resource: 'No full card numbers', executionLatency: '0.001s' },
];

/** An expected answer has no `outcome` of its own: the verdict is the turn's. */
function turnOf(expected: string, observed: string, verdict: Json): Json {
  const outcome = {
    expectation: { agentResponse: { role: 'agent', chunks: [{ text: expected }] } },
    observedAgentResponse: { role: 'Front Desk', chunks: [{ text: observed }] },
  };
  return {
    expectationOutcome: [outcome],
    hallucinationResult: NO_CLAIM,
    semanticSimilarityResult: verdict,
    turnLatency: '1.364s',
    spanLatencies: SPANS,
  };
}

const GOOD_TURN = turnOf('How can I help you?', 'What can I do for you today?', CONSISTENT);

/** A golden evaluation in whose turn the agent said something else. */
export function saidOtherwise(expected: string, observed: string, turn = 1): Json {
  const earlier = Array.from({ length: turn - 1 }, () => GOOD_TURN);
  return { goldenResult: { turnReplayResults: [...earlier, turnOf(expected, observed, INCONSISTENT)] } };
}

const PASSED = { goldenResult: { turnReplayResults: [GOOD_TURN, GOOD_TURN, GOOD_TURN] } };

export function resultFields(outcome: Outcome, reason?: Json): Json {
  if (outcome === 'pass') return { executionState: 'COMPLETED', evaluationStatus: 'PASS', ...PASSED };
  if (outcome === 'fail') {
    const why = reason ?? saidOtherwise('Is there anything else?', 'Goodbye.');
    return { executionState: 'COMPLETED', evaluationStatus: 'FAIL', ...why };
  }
  const errorInfo = { errorType: 'QUOTA_EXHAUSTED', userFacingErrorMessage: 'The quota for evaluations is used up.' };
  return { executionState: 'ERROR', errorInfo, ...reason };
}
