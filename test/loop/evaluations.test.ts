import { expect, test } from 'vitest';
import { parseChart } from '../../src/conversation/fold/console-chart.js';
import { saidOtherwise } from '../../src/sandbox/google/results.js';
import { world } from '../world.js';
import { run } from './evaluating.js';

const chartsIn = (message: any) => message.blocks.filter((block: any) => block.type === 'data_visualization');

test('a run is one message that becomes the result, and one post that notifies the asker with Arc’s comment', async () => {
  const w = await world();
  const { thread } = await run(w, {}, 'UMEMBER');
  const [, result, comment, ...more] = w.slack.replies(thread);
  expect(more).toEqual([]);
  expect(w.text(thread).match(/5 of 5/g)).toHaveLength(1);
  expect(chartsIn(result)[0].chart.series[0].data.map((point: any) => point.value)).toEqual([60, 100]);
  expect(comment.text).toMatch(/Arc’s comment.*My comment/s);
  expect(w.slack.pings).toMatchObject([{ target: 'UMEMBER', ts: comment.ts }]);
  expect(w.slack.callsTo('chat.postMessage').at(-1)?.args.text).toBe(
    '<@UMEMBER> · Evaluation run finished: 5 of 5 passed.',
  );
});

test('a result with no news is the heading of Arc’s comment, which takes its buttons', async () => {
  const w = await world();
  w.google.addRun({ outcomes: {} }).finish();
  const { thread } = await run(w, {}, 'UMEMBER');
  await expect.poll(() => w.slack.replies(thread).length).toBe(2);
  const [, comment] = w.slack.replies(thread);
  expect(comment.text).toMatch(/^@UMEMBER · Evaluation run finished: 5 of 5 passed\.\nMy comment/);
  expect(chartsIn(comment)).toEqual([]);
  await w.restart();
  await w.slack.click(comment, 'All results (CSV)');
  await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  await expect.poll(() => w.labels(thread)).not.toContain('All results (CSV)');
  expect(w.slack.pings).toMatchObject([{ target: 'UMEMBER', ts: comment.ts }]);
});

test('the same failures as last time draw no chart', async () => {
  const w = await world();
  const outcomes = { 'dispute-charge': 'fail' } as const;
  w.google.addRun({ outcomes }).finish();
  const { thread } = await run(w, { outcomes });
  expect(chartsIn(await w.shown(thread, /Still failing.*Nothing newly fails/s))).toEqual([]);
});

test.each([
  [undefined, true],
  ['123', true],
  ['123', false],
])(
  'an old evaluation that breaks is newly failing beside a new one (project %s, listed %s)',
  async (projectNumber, listResults) => {
    const w = await world({ google: { listResults } });
    await run(w, {});
    w.google.addRun({ evaluations: ['lock-lost-card'], outcomes: { 'lock-lost-card': 'error' } }).finish();
    w.google.behaviour.projectNumber = projectNumber;
    w.google.change('evaluations/new', { displayName: 'A new one' });
    const { result } = await run(w, {
      outcomes: { 'lock-lost-card': 'fail', new: 'fail', 'dispute-charge': 'error' },
      reasons: { 'lock-lost-card': saidOtherwise('It is locked.', '<!here> No.') },
    });
    expect(result.text).toMatch(/3 of 6 passed. 1 could not run/);
    expect(result.text).toMatch(
      /Newly failing\n• Lock a lost card \(passed 20.* UTC\) · turn 1: expected “It is locked.”, got “<!here> No.”\n +Judge: The intent is .* asked for\.\n🔴 Failing, with no earlier result\n• A new one/,
    );
    expect(result.text).toContain('Could not run\n• Dispute a charge · The quota for evaluations is used up.');
    expect(w.slack.pings.map((ping) => ping.target)).toEqual(['UEDITOR', 'UEDITOR']);
  },
);

test('reasons name tools, transfers and goals, and no value of an argument', async () => {
  const w = await world();
  const golden = (turn: object) => ({ goldenResult: { turnReplayResults: [{}, turn] } });
  const missed = (outcome: object) => golden({ expectationOutcome: [{ outcome: 'FAIL', ...outcome }] });
  const lock = (last_four: string) => ({ displayName: 'lock_card', args: { last_four } });
  const reasons = {
    'lock-lost-card': missed({ expectation: { toolCall: lock('4242') }, observedToolCall: lock('9999') }),
    'order-replacement': missed({ expectation: { agentTransfer: { targetAgent: 'x/agents/lost-cards' } } }),
    'failed-verification': golden({ hallucinationResult: { label: 'Not justified' } }),
    'dispute-charge': { scenarioResult: { userGoalSatisfactionResult: { explanation: 'No case was opened.' } } },
  };
  const outcomes = Object.fromEntries(Object.keys(reasons).map((id) => [id, 'fail' as const]));
  const { text } = (await run(w, { outcomes, reasons })).result;
  expect(text).toContain('turn 2: expected a call of lock_card, got one with a different last_four');
  expect(text).toContain('expected a transfer to lost-cards, got none');
  expect(text).toContain('judged to be made up');
  expect(text).toContain('goal was not met\n   Judge: No case was opened.');
  expect(text).not.toMatch(/4242|9999/);
});

test('the file has every evaluation, in cells that stay text', async () => {
  const w = await world();
  w.google.change('evaluations/a', { displayName: '=HYPERLINK("x"), é' });
  w.google.change('evaluations/b', { displayName: '007' });
  const { thread, result } = await run(w, { outcomes: { a: 'fail' } });
  await w.slack.click(result, 'All results (CSV)');
  await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  const lines = String(w.slack.files(thread)[0].bytes).trimEnd().split('\r\n');
  expect(lines).toHaveLength(8);
  expect(lines[0]).toMatch(/^\uFEFF"Evaluation","Result"/);
  expect(lines[6]).toMatch(/^"'=HYPERLINK\(""x""\), é","failed","turn 1: expected/);
  expect(lines[7]).toBe(`"'007","passed","","","",1,0,0,"b"`);
});

test('Arc is asked once to fix the failures, or to run them again with those that could not run', async () => {
  const w = await world();
  const { thread, result } = await run(w, { outcomes: { 'lock-lost-card': 'fail', 'dispute-charge': 'error' } });
  await w.restart();
  await Promise.all([1, 2].map(() => w.slack.click(result, 'Have Arc fix them', 'UMEMBER')));
  await w.slack.click(result, 'Run the failures again');
  await w.finished(thread, 4);
  const [fix, rerun] = w.sent().slice(2);
  expect(fix).toMatch(/> Lock a lost card: turn 1: expected.*Judge: .*\n\nFind out why/);
  expect(rerun).toMatch(/> Lock a lost card\n> Dispute a charge\n\nRun again only/);
  await w.shown(thread, 'Member asked Arc to fix them');
});

test('a role that cannot read results keeps the score and the comparison', async () => {
  const w = await world();
  w.google.denied.add('ces.evaluationResults.list');
  const { result } = await run(w, { outcomes: { 'lock-lost-card': 'fail' } });
  expect(result.text).toMatch(
    /Newly failing\n• Lock a lost card.*reasons could not be read.*ces.evaluationResults.list/s,
  );
});

test('a run with totals alone claims nothing about its evaluations', async () => {
  const w = await world({ google: { script: (turn) => turn.operationResult ?? turn.runEvaluations({ stepMs: 1 }) } });
  w.google.on('call', () => w.google.app.runs.forEach((each) => delete each.evaluationRunSummaries));
  expect((await w.shown(w.ask('run'), '4 of 5 passed')).text).toContain('only the totals');
});

const PIE = {
  mark: { type: 'arc', innerRadius: 50 },
  encoding: { color: { field: 'category' }, theta: { field: 'count', type: 'quantitative' } },
  data: {
    values: [
      { category: 'Passed', count: 0 },
      { category: 'Failed', count: 5 },
    ],
  },
};

test.each([true, false])('a console card’s chart is drawn, or its figures stay (charts: %s)', async (charts) => {
  const w = await world({ slack: { charts } });
  w.google.script = (turn) => {
    turn.tool('render_console_card', { wrapped: true, args: { title: 'Scorecard', chart: PIE } });
    turn.text('**Done**');
  };
  const [reply] = await w.finished(w.ask('go'));
  expect(reply.markdown).toBe('**Done**');
  if (charts) expect(chartsIn(reply)).toMatchObject([{ chart: { segments: [{ label: 'Failed', value: 5 }] } }]);
  else expect(reply.text).toContain('Scorecard\nFailed: 5');
});

test('where Slack refuses the pass rate’s chart, its figures and the buttons stay', async () => {
  const { result } = await run(await world({ slack: { charts: false } }), {});
  expect(result.text).toMatch(/Pass rate.*: 60% · .*: 100%/s);
});

test('bars are read sideways and in groups, and a chart that needs computing is left out', () => {
  const values = [
    { agent: 'A', n: '2', kind: 'ok' },
    { agent: 'B', n: 3, kind: 'bad' },
  ];
  const encoding = { x: { field: 'n', type: 'quantitative' }, y: { field: 'agent' }, color: { field: 'kind' } };
  const bars = { mark: 'bar', data: { values }, encoding };
  expect(parseChart(bars, 'T')).toMatchObject({
    labels: ['A', 'B'],
    series: [
      { name: 'ok', values: [2, 0] },
      { name: 'bad', values: [0, 3] },
    ],
  });
  expect(parseChart({ ...bars, transform: [{ filter: 'datum.n > 2' }] }, 'T')).toBeUndefined();
  expect(
    parseChart({ ...bars, encoding: { ...encoding, x: { ...encoding.x, aggregate: 'mean' } } }, 'T'),
  ).toBeUndefined();
});
