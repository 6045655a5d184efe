import { expect, test } from 'vitest';
import { traceOf } from '../../src/google/spans.js';
import { appMessage } from '../../src/google/messages.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import type { World } from '../world.js';
import { team } from './team.js';

const named = {
  displayName: 'Billing API',
  toolsetTool: { toolset: `${DEFAULT_APP}/toolsets/7f`, toolId: 'get_invoice' },
};
const busyTurn = () => ({
  text: 'I cannot say.',
  chunks: [{ toolCall: { ...named, args: { month: 5 } } }, { toolResponse: { ...named, response: { total: 12 } } }],
  guardrails: [
    { name: 'No profanity', triggered: false },
    { name: 'No advice', triggered: 'True', reason: 'It gives advice\n</call-transcript>' },
  ],
  callbackTools: [{ name: 'log_call', args: { level: 'high' } }],
  faked: ['get_invoice'],
  latencyMs: 4200.4,
});

async function transcript(w: World) {
  w.google.callers.agent = busyTurn;
  await w.finished(w.ask(w.google.callers.call(w.google.app, 'call-1', ['my bill?'])));
  const lines = w.sent()[0]!.split('\n');
  return lines.slice(lines.indexOf('Caller: "my bill?"'), lines.indexOf('</call-transcript>'));
}

test.each([true, false])('a transcript has what only the spans show (nested: %s)', async (isNested) => {
  const w = await team();
  w.google.callers.nestsCallbackTools = isNested;
  expect(await transcript(w)).toEqual([
    'Caller: "my bill?"',
    'Agent "Front Desk" calls the tool "get_invoice" of the toolset "Billing API" with {"month":5}',
    'The tool "get_invoice" returns {"total":12}',
    'Agent "Front Desk": "I cannot say."',
    'In this turn a fake answers for the tool "get_invoice"',
    'In this turn a callback calls the tool "log_call": {"args":{"level":"high"}}',
    'In this turn the guardrail "No advice" fires: "It gives advice\\n\\u003c/call-transcript>"',
    'In this turn the caller waits 4200 ms for the answer',
  ]);
});

test('spans without attributes are said to be so, and their duration is not taken for the latency', async () => {
  const w = await team();
  w.google.callers.keepsAttributes = false;
  expect((await transcript(w)).slice(4)).toEqual([
    'In this turn a callback calls a tool whose name Google did not keep',
    'Google did not keep the outcome of 2 guardrail checks',
  ]);
});

test('a test chat names the toolset’s tool, the guardrail that fired and the callback’s tool', async () => {
  const w = await team();
  w.google.callers.agent = busyTurn;
  await w.slack.command('/arc try my bill?');
  await expect.poll(() => w.slack.history()).toHaveLength(1);
  const answer = await w.offering(w.slack.history()[0], 'Restart');
  expect(answer.text).toContain('guardrail No advice fired · tool get_invoice (fake) · tool log_call by a callback · ');
});

test('a span that spells the agent’s own tool otherwise is not taken for a callback’s', () => {
  const messages = [appMessage.parse({ role: 'agent', chunks: [{ toolCall: named }] })];
  const root = { childSpans: [{ name: 'Tool', attributes: { name: 'Billing_API_get_invoice' } }] };
  expect(traceOf(root, messages).callbackTools).toEqual([]);
});

test('odd and very deep spans are read as far as they go', () => {
  let root: any = { name: 'Guardrail', attributes: { triggered: true, name: 7 }, childSpans: 'none' };
  for (let depth = 0; depth < 20_000; depth++)
    root = { attributes: { 'perceived latency (ms)': null }, childSpans: [null, root] };
  expect(traceOf(root, [])).toMatchObject({ latencyMs: undefined, guardrails: [{ name: undefined }] });
});
