import { expect, test } from 'vitest';
import { causesOf } from '../../src/features/evaluations/causes.js';
import { reasonOf } from '../../src/features/evaluations/reason.js';
import { evaluationResult } from '../../src/google/results.js';
import { saidOtherwise } from '../../src/sandbox/google/results.js';
import { world } from '../world.js';
import { fileOf, run } from './evaluating.js';

const why = (fields: object) => reasonOf(causesOf(evaluationResult.parse({ executionState: 'COMPLETED', ...fields })));
const golden = (...turnReplayResults: object[]) => ({ goldenResult: { turnReplayResults } });
const missed = (outcome: object, turn = {}) =>
  golden({ expectationOutcome: [{ outcome: 'FAIL', ...outcome }], ...turn });
const scenario = (scenarioResult: object) => ({ scenarioResult });
const saying = (text: string) => ({ chunks: [{ text }] });
const lock = (args = {}) => ({ displayName: 'lock_card', args });
const answer = (expected: string, observed: string) => ({
  expectation: { agentResponse: saying(expected) },
  observedAgentResponse: saying(observed),
});
const FAR = { semanticSimilarityResult: { outcome: 'FAIL', explanation: 'Too far.\n\nMetric Name:' } };

test.each([
  [
    'an answer',
    golden({ expectationOutcome: [answer('Yes.', 'No.')], ...FAR }),
    'turn 1: expected “Yes.”, got “No.”. Judge: Too far.',
  ],
  [
    'an answer in several parts',
    golden({ expectationOutcome: [answer('One.', 'One.'), { observedAgentResponse: saying('Bye.') }], ...FAR }),
    'turn 1: expected “One.”, got “One. Bye.”. Judge: Too far.',
  ],
  [
    'an answer with a verdict of its own',
    golden({ expectationOutcome: [{ ...answer('a', 'b'), ...FAR }] }),
    'turn 1: expected “a”, got “b”. Judge: Too far.',
  ],
  [
    'silence',
    golden({ expectationOutcome: [{ expectation: { agentResponse: saying('Hi.') } }] }),
    'turn 1: expected “Hi.”, got no answer',
  ],
  [
    'a claim, beside an answer that passed',
    golden({
      expectationOutcome: [answer('It is free.', 'It costs nothing.')],
      semanticSimilarityResult: { score: 4, outcome: 'PASS' },
      hallucinationResult: { explanation: '\n\nJustification:\nThe tool gave\na price.' },
    }),
    'turn 1: the answer was judged to be made up: “It costs nothing.”. Judge: The tool gave a price.',
  ],
  [
    'an argument, beside one that is ignored and one that matches',
    missed({
      expectation: {
        toolCall: lock({
          why: { $matchType: 'ignore', $matchValue: 'a' },
          n: { $matchType: 'exact', $matchValue: 7 },
          digits: '4242',
        }),
      },
      observedToolCall: lock({ why: 'b', n: 7, digits: '9999' }),
      toolInvocationResult: { outcome: 'FAIL', explanation: 'Parameter digits was 9999 and not "4242".' },
    }),
    'turn 1: expected a call of lock_card, got one with a different digits. Judge: Parameter digits was … and not "…".',
  ],
  [
    'an argument, beside some whose rule is met or only Google can apply',
    missed({
      expectation: {
        toolCall: lock({
          why: { $matchType: 'contains', $matchValue: 'lost' },
          cards: [{ id: { $matchType: 'ignore' } }],
          digits: '4242',
        }),
      },
      observedToolCall: lock({ why: 'I lost it', cards: [{ id: 1 }], digits: '9999' }),
    }),
    'turn 1: expected a call of lock_card, got one with a different digits',
  ],
  [
    'an argument whose rule only Google can apply',
    missed({
      expectation: { toolCall: lock({ why: { $matchType: 'contains', $matchValue: 'lost' } }) },
      observedToolCall: lock({ why: 'stolen' }),
    }),
    'turn 1: expected a call of lock_card, got one with a different why',
  ],
  [
    'a response whose values the judge repeats',
    missed({
      expectation: { toolResponse: { ...lock(), response: { holder: 'Dana Roe' } } },
      observedToolResponse: { ...lock(), response: { holder: 'Kim Poe' } },
      toolInvocationResult: { outcome: 'FAIL', explanation: 'It gave Kim Poe, not Dana Roe.' },
    }),
    'turn 1: lock_card responded with a different holder. Judge: It gave …, not ….',
  ],
  [
    'a tool that did not run',
    missed({ expectation: { toolCall: lock() } }),
    'turn 1: expected a call of lock_card, got none',
  ],
  [
    'a tool that ran unmatched',
    missed({ expectation: { toolCall: lock() } }, { toolCallLatencies: [lock()] }),
    'turn 1: lock_card ran, but not as expected',
  ],
  [
    'an extra call',
    missed({ observedToolCall: { displayName: 'Cards', toolsetTool: { toolId: 'close' } } }),
    'turn 1: a call of close was not expected',
  ],
  [
    'an extra with no verdict',
    golden({ expectationOutcome: [{ observedAgentTransfer: { displayName: 'Sales' } }] }),
    'turn 1: a transfer to Sales was not expected',
  ],
  [
    'no tool calls',
    missed({ expectation: { noToolCalls: true } }, { toolCallLatencies: [lock()] }),
    'turn 1: expected no tool call, got a call of lock_card',
  ],
  [
    'a variable',
    missed({ expectation: { updatedVariables: { pin: '4242' } } }),
    'turn 1: variables were not set as expected: pin',
  ],
  [
    'a tool’s response',
    missed({
      expectation: { toolResponse: { ...lock(), response: { id: 1, status: 'locked' } } },
      observedToolResponse: { ...lock(), response: { id: 1, status: 'open' } },
    }),
    'turn 1: lock_card responded with a different status',
  ],
  [
    'no response',
    missed({ expectation: { toolResponse: lock() } }),
    'turn 1: expected a response of lock_card, got none',
  ],
  [
    'the tools as a whole',
    golden({ overallToolInvocationResult: { outcome: 'FAIL' } }),
    'turn 1: the tools were not called as expected',
  ],
  [
    'a turn’s error',
    golden({}, { errorInfo: { errorType: 'RUNTIME_FAILURE', errorMessage: 'Timed out' } }),
    'turn 2: runtime failure: Timed out',
  ],
  [
    'a custom expectation',
    {
      goldenResult: {
        evaluationExpectationResults: [
          { outcome: 'PASS' },
          { outcome: 'FAIL', prompt: 'Is polite', explanation: 'It swore.' },
        ],
      },
    },
    'not met: “Is polite”. Judge: It swore.',
  ],
  [
    'a scenario’s tool',
    scenario({
      expectationOutcomes: [
        {
          outcome: 'FAIL',
          expectation: { toolExpectation: { expectedToolCall: lock({ a: 1 }) } },
          observedToolCall: { toolCall: lock() },
        },
      ],
    }),
    'expected a call of lock_card, got one with a different a',
  ],
  [
    'a task',
    scenario({ userGoalSatisfactionResult: { score: -1 }, taskCompletionResult: { explanation: 'No case.' } }),
    'the task was not completed. Judge: No case.',
  ],
  [
    'a scenario’s claim',
    scenario({ hallucinationResult: [{ score: 1 }, { explanation: 'No such fee.' }] }),
    'an answer was judged to be made up. Judge: No such fee.',
  ],
  [
    'a rubric',
    scenario({
      rubricOutcomes: [
        { rubric: 'Greets', score: 1 },
        { rubric: 'Verifies', scoreExplanation: 'It did not ask.' },
      ],
    }),
    'scored 0 on the rubric “Verifies”. Judge: It did not ask.',
  ],
  [
    'a rubric on another scale',
    scenario({
      rubricOutcomes: [
        { rubric: 'Greets', score: 5 },
        { rubric: 'Verifies', score: 2 },
      ],
    }),
    'scored 2 on the rubric “Verifies”',
  ],
  [
    'a milestone',
    scenario({
      milestoneResults: [
        { milestone: 'Greeted', status: 'ACHIEVED' },
        { milestone: 'Locked', status: 'NOT_ACHIEVED', justification: 'It hung up.' },
      ],
    }),
    'the milestone “Locked” was not reached. Judge: It hung up.',
  ],
])('%s names its cause', (_, fields, detail) => {
  expect(why(fields)?.detail).toBe(detail);
});

test('what passed, was skipped or has no claim to judge is no cause', () => {
  const expectationOutcome = [
    answer('a', 'b'),
    { outcome: 'SKIPPED', observedPayload: {} },
    { outcome: 'FAIL', expectation: { skipEvaluation: true } },
  ];
  expect(
    why(
      golden({ expectationOutcome, hallucinationResult: { score: -1 }, semanticSimilarityResult: { outcome: 'PASS' } }),
    ),
  ).toBeUndefined();
});

test('two answers show the place where they differ, however late and in whatever script', () => {
  for (const unit of ['word ', '字', '👩‍👩‍👧'])
    for (let count = 0; count < 400; count += 7) {
      const [same, tail] = [unit.repeat(count), unit.repeat(count % 90)];
      const { reason, detail } = why(saidOtherwise(`${same}X${tail}`, `${same}Y${tail}`))!;
      for (const text of [reason, detail]) expect(text).toMatch(/expected “.*X.*”, got “.*Y/);
      expect(reason.length).toBeLessThan(240);
      expect(reason).not.toMatch(/\p{Surrogate}/u);
    }
});

test('the thread has the first cause and the judge; Arc and the file have each cause at length', async () => {
  const w = await world();
  const long = 'Thank you for calling, I have found your account and checked it. '.repeat(3);
  const fields = golden(
    { expectationOutcome: [answer(`${long}It is locked.`, `${long}It is open.`)], ...FAR },
    { expectationOutcome: [{ outcome: 'FAIL', expectation: { noToolCalls: true }, observedToolCall: lock() }] },
  );
  const { thread, result } = await run(w, {
    runCount: 3,
    outcomes: { 'lock-lost-card': ['pass', 'fail', 'error'] },
    reasons: { 'lock-lost-card': fields },
  });
  expect(result.text).toMatch(
    /expected “….{9,40}It is locked.”, got “….*It is open.” \(and 1 more cause\)\n +Judge: Too far.\n/,
  );
  const file = await fileOf(w, thread, result);
  await w.slack.click(result, 'Have Arc fix them');
  await w.finished(thread, 3);
  for (const text of [file, w.sent().at(-1)])
    expect(text).toMatch(new RegExp(`${long}It is open.”. Judge: Too far.\n[> ]*turn 2: expected no tool call`));
});

test('the longest reasons are shown whole, and of a large run only their own results are read', async () => {
  const w = await world();
  const ids = Array.from({ length: 80 }, (_, index) => `e${index}`);
  for (const id of ids) w.google.change(`evaluations/${id}`, { displayName: `${id} ${'n'.repeat(100)}` });
  const fields = golden({
    expectationOutcome: [answer('a'.repeat(900), 'b'.repeat(900))],
    semanticSimilarityResult: { outcome: 'FAIL', explanation: 'j'.repeat(2_000) },
  });
  const each = <T>(value: T) => Object.fromEntries(ids.slice(0, 12).map((id) => [id, value]));
  const { thread, result } = await run(w, {
    runCount: 3,
    outcomes: each(['pass' as const, 'fail' as const]),
    reasons: each(fields),
  });
  expect(w.text(thread).match(/Judge: j{399}…/g)).toHaveLength(8);
  expect(w.text(thread)).toContain('and 4 more');
  expect([w.callsTo('evaluationResults.list').length, w.callsTo('evaluationResults.get').length]).toEqual([0, 16]);
  await w.slack.click(result, 'Run the failures again');
  await w.finished(thread, 3);
  expect(
    w
      .sent()
      .at(-1)
      ?.match(/^> e\d+ n{100}$/gm),
  ).toHaveLength(12);
});

test('a few evaluations that ran many times each have their reasons', async () => {
  const w = await world();
  const ids = Array.from({ length: 30 }, (_, index) => `e${index}`);
  for (const id of ids) w.google.change(`evaluations/${id}`, { displayName: id });
  const each = <T>(value: T) => Object.fromEntries(ids.map((id) => [id, value]));
  const { thread, result } = await run(w, {
    runCount: 10,
    outcomes: each(['fail' as const, ...Array<'pass'>(9).fill('pass')]),
    reasons: each(golden({ expectationOutcome: [answer('Yes.', 'No.')], ...FAR })),
  });
  expect((await fileOf(w, thread, result)).match(/Too far/g)).toHaveLength(30);
});
