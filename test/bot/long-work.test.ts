import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { gate, world } from '../world.js';

function starting(start: (turn: Turn) => Promise<unknown>) {
  return async (turn: Turn) => {
    if (turn.operationResult) return turn.text(`Result: ${turn.operationResult.status}`);
    if (turn.message === 'run') await start(turn);
    return turn.text(`On ${turn.message}`);
  };
}
const evaluating = starting((turn) =>
  turn.runEvaluations({ outcomes: { 'lock-lost-card': 'fail', 'hide-card-number': 'fail' } }),
);

test('an evaluation shows progress, survives a restart, leaves the thread usable, and reports back once', async () => {
  const w = await world({ google: { script: evaluating } });
  const thread = w.ask('run', 'UMEMBER');
  await w.shown(thread, 'Evaluation run');
  w.google.lastJob.step(2);
  await w.shown(thread, '▰▰▰▰▱▱▱▱▱▱  2 of 5');
  w.slack.say({ text: 'meanwhile', thread, user: 'UMEMBER' });
  await w.finished(thread, 2);
  await w.restart();
  w.google.lastJob.finish();
  await w.shown(thread, 'Result: SUCCEEDED');
  const result = await w.shown(thread, 'Evaluation run finished: 3 of 5 passed');
  expect(result.text).toMatch(/Newly failing\n• Lock a lost card.*Newly passing\n• Dispute a charge/s);
  expect(w.slack.pings.map((ping) => ping.target)).toEqual(['UMEMBER']);
  expect(w.google.turns.flatMap((turn) => turn.request.operationResult ?? [])).toMatchObject([
    {
      operationType: 'run_evaluation',
      targetResourceName: expect.stringContaining('/evaluationRuns/'),
      deduplicationToken: expect.any(String),
      metadata: { pass_rate: 60, passed_count: 3, failed_count: 2, total_count: 5 },
    },
  ]);
  await expect.poll(() => w.labels(thread)).not.toContain('Stop');
});

test.each([
  [
    'an operation',
    (turn: Turn) => turn.operation('export_app'),
    'finish',
    'Operation export_app finished',
    'SUCCEEDED',
  ],
  ['an operation', (turn: Turn) => turn.operation('export_app'), 'fail', 'Operation export_app failed', 'FAILED'],
  ['a run', (turn: Turn) => turn.runEvaluations(), 'cancel', 'Evaluation run was cancelled', 'CANCELLED'],
  ['a detached job', (turn: Turn) => turn.detachedJob(), 'finish', 'Background job finished', 'SUCCEEDED'],
] as const)('%s is followed to its end (%#)', async (_, start, end, summary, status) => {
  const w = await world({ google: { script: starting(start) } });
  const thread = w.ask('run');
  await w.shown(thread, 'Running in the background');
  w.google.lastJob[end]();
  await w.shown(thread, summary);
  await w.shown(thread, `Result: ${status}`);
  expect(w.google.turns).toHaveLength(2);
});

test('Stop ends the waiting and says that the run goes on', async () => {
  const w = await world({ google: { script: evaluating } });
  const thread = w.ask('run');
  await w.slack.click(await w.shown(thread, 'Running in the background'), 'Stop');
  await w.shown(thread, 'The run itself goes on');
  w.google.lastJob.finish();
  w.slack.say({ text: 'next', thread });
  await w.finished(thread, 2);
  expect(w.sent()).toEqual(['run', 'next']);
});

test.each([
  'projects/other/locations/us/operations/x',
  'projects/demo-project/locations/eu/operations/x',
  'operations/../../secrets',
])('the name %s in an answer is not fetched', async (operation) => {
  const w = await world({ google: { script: (turn) => turn.text(JSON.stringify({ status: 'PENDING', operation })) } });
  await w.shown(w.ask('run'), 'does not follow it');
  expect(w.callsTo('operations.get')).toEqual([]);
});

test('a run that cannot be read says what is missing', async () => {
  const w = await world({ google: { script: evaluating } });
  w.google.denied.add('ces.operations.get');
  expect((await w.shown(w.ask('run'), 'cannot follow this run')).text).toContain(
    'the role arcSlack from docs/setup.md, which holds ces.operations.get',
  );
});

test("a console card's figures are shown unless the answer holds them", async () => {
  const args = {
    title: 'Scorecard',
    metrics: [{ label: 'Pass Rate', value: '60%' }],
    table_columns: [{ field: 'name', header: 'Scenario' }],
    table_rows: [{ name: 'Lock | card' }],
  };
  const w = await world();
  w.google.script = (turn) => {
    turn.tool('render_console_card', { wrapped: true, args });
    turn.text(turn.message);
  };
  const markdown = async (answer: string) =>
    (await w.finished(w.ask(answer))).map((reply) => reply.markdown).join('\n');
  expect(await markdown('See the card')).toMatch(
    /### Scorecard.*- Pass Rate: 60%.*\| Scenario \|.*\| Lock \\\| card \|/s,
  );
  expect(await markdown('**Pass rate:** 60%\nLock card')).not.toContain('Scorecard');
});

describe('runAssistant', () => {
  const env = { ARC_TRANSPORT: 'poll' };

  test.each(['cumulative', 'incremental'] as const)(
    'a long turn is polled (%s), reviewed and dismissed',
    async (pollOutput) => {
      const w = await world({ env, google: { pollOutput, inlineMs: 10, lazyCreation: false } });
      const [speak, end] = [gate(), gate()];
      w.google.script = async (turn) => {
        turn.think('Looking around');
        await turn.wait(speak.opened);
        turn.text('First. ');
        await turn.wait(end.opened);
        turn.text('Second.');
        turn.payload({ score: 7 });
        turn.typedPayload({ type: 'report', displayName: 'Quality report', value: { rows: 'x'.repeat(500) } });
        turn.suggest('Next');
      };
      const thread = w.ask('go');
      await w.shown(thread, 'Looking around');
      speak.open();
      await w.shown(thread, 'First.');
      end.open();
      const reply = await w.offering(thread, 'Dismiss');
      expect(reply).toMatchObject({
        markdown: 'First. Second.',
        text: expect.stringMatching(/score: 7.*Quality report/s),
      });
      expect(w.labels(thread)).toEqual(['Next', 'Dismiss']);
      await expect
        .poll(() => w.slack.files(thread).map((file) => [file.name, JSON.parse(String(file.bytes))]))
        .toEqual([['Quality report.json', { rows: 'x'.repeat(500) }]]);
      await w.slack.click(reply, 'Dismiss');
      await w.shown(thread, 'Dismissed by Editor');
      expect(w.google.session(w.google.turns[0].session)?.state).toBe('IDLE');
      expect(w.callsTo('streamChatAiAssistant')).toEqual([]);
    },
  );

  test('a new message dismisses the result that waits, and only editors may ask', async () => {
    const w = await world({
      env,
      google: {
        inlineMs: 1,
        messageDuringReview: 'refuse',
        script: (turn) => turn.sleep(40).then(() => turn.text(`On ${turn.message}`)),
      },
    });
    const thread = w.ask('one');
    await w.offering(thread, 'Dismiss');
    w.slack.say({ text: 'two', thread });
    expect((await w.finished(thread, 2)).map((reply) => reply.markdown)).toEqual(['On one', 'On two']);
    w.ask('three', 'UMEMBER');
    await w.told('UMEMBER', 'Only editors may ask');
  });

  test('Stop cancels, and a restart finishes the same reply', async () => {
    const w = await world({ env, google: { inlineMs: 1 } });
    const end = gate();
    w.google.script = async (turn) => {
      turn.text('Begun.');
      await turn.wait(turn.message === 'restart' ? end.opened : undefined);
      turn.text(' Ended.');
    };
    const [stopped, restarted] = [w.ask('stop me'), w.ask('restart')];
    await w.slack.click(await w.shown(stopped, 'Begun.'), 'Stop');
    await expect
      .poll(() => w.google.turns.find((turn) => turn.request.message === 'stop me')?.outcome)
      .toBe('CANCELLED');
    await w.shown(restarted, 'Begun.');
    await w.restart();
    end.open();
    expect(await w.finished(restarted)).toMatchObject([{ markdown: 'Begun. Ended.' }]);
  });

  test('on the stream transport, a session found PROCESSING is awaited and its result shown', async () => {
    const w = await world();
    const thread = w.ask('one');
    await w.finished(thread);
    const session = w.google.session(w.google.turns[0].session)!;
    session.state = 'PROCESSING';
    w.slack.say({ text: 'two', thread });
    await w.shown(thread, 'Waiting for Arc to finish earlier work');
    const eventTime = new Date().toISOString();
    session.messages.push(
      { role: 'user', eventTime, chunks: [{ text: 'audit' }] },
      { role: 'model', eventTime, chunks: [{ text: 'Audit done' }] },
    );
    session.state = 'PENDING_REVIEW';
    await w.shown(thread, 'Audit done');
    await w.shown(thread, 'You said: two');
    expect(session.state).toBe('IDLE');
  });
});
