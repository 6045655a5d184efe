import { expect, test } from 'vitest';
import { parseEvent } from '../../src/google/events.js';
import { isOwnVersion, ownLabels } from '../../src/google/own-versions.js';
import { evaluationResult } from '../../src/google/results.js';
import { answerEvents } from '../../src/google/session.js';
import { serve } from '../google/serve.js';
import { all, clientsOf } from './clients.js';

const APP = 'projects/p/locations/us/apps/a';

async function answering(body: object) {
  return clientsOf(await serve((_, response) => response.end(JSON.stringify(body))));
}

const calls = (length: number, more = {}) =>
  Array.from({ length }, (_, n) => ({ name: `${APP}/conversations/${n}`, startTime: '2026-01-01T00:00:00Z', ...more }));

test('an enum value that comes as a number is a new one, and fails nothing', async () => {
  const { evaluations, met } = await answering({ evaluationRuns: [{ state: 9 }, { state: 0 }, { state: 'ERROR' }] });
  expect((await all(evaluations.runs.list(APP, 5))).map(({ state }) => state)).toEqual(['9', '', 'ERROR']);
  expect(met()).toEqual(['new evaluationRuns[].state enum value']);
  expect(parseEvent({ turnCompleted: { reason: 4 } })).toMatchObject({ kind: 'completed', reason: '4' });
});

test('one odd call among 200 is left out, and noted', async () => {
  const { conversations, met } = await answering({ conversations: [...calls(1, { endTime: {} }), ...calls(199)] });
  const [{ items }] = await all(conversations.pages(APP, { from: 0 }));
  expect(items).toHaveLength(199);
  expect(met()).toEqual(['unreadable conversations[].endTime object']);
});

test.each([
  [1, 0],
  [3, 197],
])('%i odd calls beside %i sound ones are not taken for fewer calls', async (odd, sound) => {
  const { conversations } = await answering({ conversations: [...calls(odd, { startTime: 7 }), ...calls(sound)] });
  await expect(all(conversations.pages(APP, { from: 0 }))).rejects.toThrow('unreadable');
});

test('a version whose labels cannot be read is listed, and is not the bot’s to delete', async () => {
  const own = { name: 'v', ...ownLabels('request', 'Ann', 'https://example.com/thread') };
  const appVersions = [own, { ...own, description: {} }, { ...own, displayName: 7, creator: {} }];
  const { studio } = await answering({ appVersions });
  expect((await studio.versions(APP)).map(isOwnVersion)).toEqual([true, false, false]);
});

test('a rubric without a score, or a milestone of another shape, leaves the rest of its result', () => {
  const rubricOutcomes = ['NaN', '-Infinity', 0.5].map((score) => ({ rubric: 'Polite', score }));
  const scenarioResult = { rubricOutcomes, milestoneResults: [{ status: 2 }] };
  expect(evaluationResult.parse({ evaluationStatus: 'FAIL', scenarioResult })).toMatchObject({
    evaluationStatus: 'FAIL',
    scenarioResult: { rubricOutcomes: [{ score: 0.5 }], milestoneResults: [] },
  });
});

test('null in a stored tool call or card is a field that is not set', async () => {
  const chunks = [
    { type: 'tool_call', value: { tool: 'get_app', args: { id: null }, response: null } },
    { type: 'confirmation_request', value: { request: { confirmationId: 'c', context: null, questions: null } } },
  ].map((typedPayload) => ({ typedPayload }));
  const { arc, met } = await answering({ messages: [{ role: 'model', chunks }] });
  expect(answerEvents(await arc.get(`${APP}/assistantSessions/s`), 0)).toMatchObject([
    { kind: 'toolCall', tool: 'get_app', args: { id: null } },
    { kind: 'toolResponse' },
    { kind: 'card', card: { confirmationId: 'c' } },
  ]);
  expect(met()).toEqual([]);
});
