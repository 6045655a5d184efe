import { describe, expect, test } from 'vitest';
import { foldAll } from '../../src/conversation/fold/fold.js';
import { parseEvent } from '../../src/google/events.js';
import { world } from '../world.js';
import { breaches, methods, recordings, unknownFields } from './reference.js';

const APP = 'projects/example-project/locations/us-east1/apps/example-app';

function eventsOf(name: string): any[] {
  return String(recordings.get(name))
    .split('\n')
    .filter((line) => line.startsWith('data:'))
    .map((line) => JSON.parse(line.slice(5)));
}

const textOf = (name: string) =>
  eventsOf(name)
    .map((event) => event.textChunk ?? '')
    .join('');

async function recordedWorld() {
  const w = await world({ env: { ARC_APP: APP }, stopped: true });
  w.google.addApp(APP, 'Example');
  await w.start();
  return w;
}

test.each([...recordings.keys()])('the tools of %s are known by their own names', (name) => {
  const events = eventsOf(name);
  const called = events.flatMap(({ toolCall }) => (toolCall ? [toolCall.args.tool_name ?? toolCall.tool] : []));
  expect(foldAll(events.map(parseEvent)).tools.map((tool) => tool.name)).toEqual(called);
});

describe.each([false, true])('byte by byte: %s', (byteByByte) => {
  test.each([...recordings.keys()].flatMap((name) => ['CGENERAL', 'DEDITOR'].map((channel) => [name, channel])))(
    '%s stands whole in %s',
    async (name, channel) => {
      const w = await recordedWorld();
      w.google.playNext(recordings.get(name)!, { byteByByte });
      const [reply] = await w.finished(w.ask('go', 'UEDITOR', channel));
      expect(reply.markdown).toBe(textOf(name));
      expect(reply.text).not.toMatch(/call_kestrel_tool|⚠️/);
      expect(w.logs.filter(({ from }) => from === 'google')).toEqual([]);
    },
  );

  test('card, approval, answer', async () => {
    const w = await recordedWorld();
    for (const name of ['card_gate', 'card_confirm']) w.google.playNext(recordings.get(name)!, { byteByByte });
    const thread = w.ask('add a variable');
    const card = await w.offering(thread, 'Approve');
    expect(card.text).toMatch(/update the app.*Finalizing Application Update/s);
    await w.slack.click(card, 'Approve');
    await w.shown(thread, 'Approved by Editor');
    expect((await w.finished(thread, 2)).at(-1)?.markdown).toBe(textOf('card_confirm'));
    expect(w.callsTo('streamChatAiAssistant')[1].body?.confirmationResponse).toEqual({
      confirmationId: 'step-idx-12',
      confirmed: true,
    });
  });

  test('evaluation, progress, result', async () => {
    const w = await recordedWorld();
    const operation = eventsOf('lro_pending').find((event) => event.toolResponse?.response?.operation).toolResponse
      .response.operation;
    const job = w.google.addRun({ operation, name: `${APP}/evaluationRuns/recorded`, outcomes: {} });
    for (const name of ['lro_pending', 'lro_resume']) w.google.playNext(recordings.get(name)!, { byteByByte });
    const thread = w.ask('run the evaluations');
    job.step(2);
    await w.shown(thread, '2 of 5');
    job.finish();
    const replies = await w.finished(thread, 2);
    expect(replies.flatMap((reply) => reply.markdown || [])).toEqual([textOf('lro_pending'), textOf('lro_resume')]);
    expect(replies.at(-1)?.blocks.find((block) => block.type === 'data_visualization')).toMatchObject({
      title: 'Evaluation Run Scorecard',
      chart: { type: 'pie', segments: [{ label: 'Failed', value: 5 }] },
    });
    expect(w.callsTo('streamChatAiAssistant')[1].body?.operationCompletedEvent).toMatchObject({
      operationName: operation,
      status: 'SUCCEEDED',
    });
  });
});

test('every request that the discovery document covers follows it', async () => {
  const w = await world({ google: { lazyCreation: false, inlineMs: 1 } });
  w.google.script = async (turn) => {
    if (turn.request.transport === 'poll') return turn.sleep(50).then(() => turn.text('Polled'));
    if (turn.operationResult) return turn.handoff().then(() => turn.wait());
    return turn.answer ? turn.runEvaluations({ stepMs: 5 }) : turn.card();
  };
  const thread = w.slack.say({ text: '@Arc go', files: [{ name: 'a.txt', content: 'x' }] });
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await expect.poll(() => w.google.calls.some((call) => call.body?.attachOnly)).toBe(true);
  for (const text of ['stop', 'forget']) w.slack.say({ text, thread });
  await w.slack.click(await w.offering(thread, 'Forget'), 'Forget');
  await w.shown(thread, 'starts afresh');
  await Promise.all([w.slack.command('/arc sessions'), w.slack.openTab('messages')]);
  await w.told('UEDITOR', 'Sessions');
  await expect.poll(() => w.slack.suggestedPrompts()).not.toEqual([]);
  await w.restart({ ARC_TRANSPORT: 'poll' });
  const polled = w.ask('go');
  await w.slack.click(await w.offering(polled, 'Dismiss'), 'Dismiss');
  await w.shown(polled, 'Dismissed');

  const covered = methods.filter((method) => !method.id.endsWith('.chatAiAssistant'));
  for (const method of covered) {
    const calls = w.google.calls.filter((call) => method.id.toLowerCase().endsWith(call.method.toLowerCase()));
    expect(calls.length, method.id).toBeGreaterThan(0);
    for (const { body, query, name } of calls) {
      const { pattern } = method.parameters[method.parameterOrder[0]];
      expect(name, method.id).toMatch(new RegExp(pattern));
      expect(method.request ? breaches(body, method.request) : [], method.id).toEqual([]);
      expect(
        Object.keys(query).filter((key) => !['alt', 'fields'].includes(key) && !method.parameters[key]),
        method.id,
      ).toEqual([]);
      expect(unknownFields(query.fields ?? '', method.response), method.id).toEqual([]);
    }
  }
  expect(breaches({ resumeFromSequenceNumber: 1, extra: '' }, { $ref: 'StreamChatAiAssistantRequest' })).toHaveLength(
    2,
  );
  expect(unknownFields('messages(role,size),state,age', { $ref: 'AssistantSession' })).toEqual(['size', 'age']);
});
