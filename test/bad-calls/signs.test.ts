import { describe, expect, test } from 'vitest';
import type { Ces } from '../../src/google/ces.js';
import { Conversations } from '../../src/google/conversations.js';
import { Reader } from '../../src/google/reader.js';
import { factsOf, tally } from '../../src/studio/calls/signs.js';
import { slicesOf, spread } from '../../src/studio/calls/spread.js';
import { DAY_MS } from '../clock.js';

const ROOT = { name: 'root', attributes: { 'perceived latency (ms)': 800 } };

async function facts(body: object) {
  const ces = { reader: new Reader(), get: async () => ({ startTime: '2026-05-01T10:00:00.123456Z', ...body }) };
  return factsOf('one', await new Conversations(ces as unknown as Ces).get('app', 'one'));
}
const turn = (chunks: object[], rootSpan: object = ROOT, role = 'Billing') => ({
  turns: [{ messages: [{ role, chunks }], rootSpan }],
});
const call = (displayName: string, args = {}) => turn([{ toolCall: { displayName, args } }]);
const returned = (response: object) => turn([{ toolResponse: { displayName: 'pay', response } }]);
const spans = (...childSpans: object[]) => turn([{ text: 'Hello' }], { ...ROOT, childSpans });
const byCallback = (attributes: object) => spans({ name: 'Callback', childSpans: [{ name: 'Tool', attributes }] });
const waited = (ms: unknown) =>
  turn([{ text: 'Hello' }], { attributes: { 'perceived latency (ms)': ms }, duration: '11s' });

describe('the signs of a call', () => {
  test.each([
    ['handover', call('end_session', { session_escalated: true })],
    ['handover', call('end_session', { session_escalated: 'True' })],
    ['handover', call('escalate')],
    ['handover', turn([{ toolCall: { displayName: 'CRM', toolsetTool: { toolId: 'escalate_to_agent' } } }])],
    ['handover', byCallback({ name: 'end_session', args: '{"session_escalated": true}' })],
    ['', call('end_session', { session_escalated: 'false' })],
    ['', call('end_session', { reason: 'escalate' })],
    ['', call('note', { session_escalated: true })],
    ['tool', returned({ error: 'No' })],
    ['tool', returned({ errorMessage: 'No' })],
    ['tool', returned({ result: { status: 'ERROR' } })],
    ['tool', returned({ result: '{"status": "error"}' })],
    ['tool', returned({ text_output: ['Fine', '{"error": "No"}'] })],
    ['tool', returned({ result: { text_output: [{ error: { code: 5 } }] } })],
    ['tool', byCallback({ name: 'pay', response: { error: 'No' } })],
    ['', returned({ error: null, errorMessage: '', status: 'ok' })],
    ['', returned({ result: 'There was no error' })],
    ['', returned({ result: { orders: [{ status: 'error' }] } })],
    ['guardrail', spans({ name: 'LLM', childSpans: [{ name: 'Guardrail', attributes: { triggered: 'true' } }] })],
    ['', spans({ name: 'Guardrail', attributes: { name: 'Rude', triggered: 'false' } })],
    ['slow', waited(3_001)],
    ['slow', waited('4200.5')],
    ['', waited(3_000)],
    ['code', turn([{ transcript: 'print(default_api.pay())' }])],
    ['', turn([{ text: 'default_api.pay()' }], ROOT, 'USER')],
    ['', call('pay', { note: 'default_api.pay()' })],
  ])('“%s” in case %#', async (sign, body) => {
    expect((await facts(body)).troubles.map((each) => each.sign).join()).toBe(sign);
  });

  test('its facts name places, worst first, and hold nothing that was said, sent or returned', async () => {
    const tool = { displayName: 'CRM', toolsetTool: { toolId: 'find' } };
    const failing = { role: 'user', chunks: [{ toolResponse: { ...tool, response: { error: 'secret' } } }] };
    const messages = [
      { role: 'user', chunks: [{ text: 'secret' }] },
      { role: 'Billing', chunks: [{ toolCall: { ...tool, args: { card: 'secret' } } }] },
      failing,
      failing,
      { role: 'Desk', chunks: [{ toolCall: { displayName: 'escalate', args: { reason: 'secret' } } }] },
    ];
    const childSpans = [{ name: 'Guardrail', attributes: { name: 'Rude', triggered: true, reason: 'secret' } }];
    const about = {
      endTime: '2026-05-01T10:01:00.123Z',
      deployment: 'a/deployments/phone',
      appVersion: 'a/versions/7',
    };
    expect(await facts({ ...about, turns: [{ messages, rootSpan: { ...ROOT, childSpans } }] })).toEqual({
      id: 'one',
      at: Date.parse('2026-05-01T10:00:00.123Z'),
      lengthMs: 60_000,
      deployment: 'phone',
      version: '7',
      troubles: [
        { sign: 'handover', agent: 'Desk', tool: 'escalate' },
        { sign: 'tool', agent: 'Billing', tool: 'find' },
        { sign: 'guardrail', agent: 'Desk', guardrail: 'Rude' },
      ],
      unknown: [],
    });
  });

  test('what Google did not keep counts neither as clean nor as bad', async () => {
    const calls = await Promise.all(
      [
        turn([{ text: 'Hello' }], { name: 'root', childSpans: [{ name: 'Guardrail' }] }),
        { messages: [{ role: 'Desk', chunks: [{ text: 'default_api.pay()' }] }] },
        {},
        waited(5_000),
      ].map(facts),
    );
    expect(tally(calls)).toEqual({
      read: 4,
      signs: {
        handover: { bad: 0, of: 3 },
        tool: { bad: 0, of: 3 },
        guardrail: { bad: 0, of: 1 },
        slow: { bad: 1, of: 1 },
        code: { bad: 1, of: 3 },
      },
    });
  });
});

describe('the draw', () => {
  const from = Date.parse('2026-05-01T00:00:00Z');
  const day = { from, to: from + DAY_MS };
  const between = (count: number, start: number, ms: number) =>
    Array.from({ length: count }, (_, index) => ({
      id: `${start}-${index}`,
      at: start + Math.ceil(((index + 1) * ms) / count),
      endAt: undefined,
    }));

  test('a busy half of the day gives in proportion, in the whole and in its beginning, whatever the order', () => {
    const noon = from + DAY_MS / 2;
    const calls = [...between(1_200, from, DAY_MS / 2), ...between(4_800, noon, DAY_MS / 2)];
    const drawn = spread(calls, day, 200);
    const early = (most: number) => drawn.slice(0, most).filter(({ at }) => at <= noon).length;
    expect(Math.abs(early(200) - 40)).toBeLessThanOrEqual(4);
    expect(Math.abs(early(50) - 10)).toBeLessThanOrEqual(4);
    expect(new Set(drawn.map(({ at }) => Math.ceil(at / 3_600_000))).size).toBe(24);
    expect(new Set(spread(calls.toReversed(), day, 200))).toEqual(new Set(drawn));
  });

  test.each([1, 60_000, 301_000, 3_600_000, DAY_MS, 7 * DAY_MS, 400 * DAY_MS])('%i ms are cut without a gap', (ms) => {
    const period = { from: from + 12_345, to: from + 12_345 + ms };
    const slices = slicesOf(period);
    expect(slices.length).toBeLessThanOrEqual(ms <= 60_000 ? 1 : 26);
    expect([...slices.map((each) => each.from), period.to]).toEqual([period.from, ...slices.map((each) => each.to)]);
  });
});
