import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { foldAll } from '../../src/conversation/fold/fold.js';
import { methodName } from '../../src/google/method-name.js';
import { readStream } from '../../src/google/read-stream.js';
import { Reader } from '../../src/google/reader.js';
import { answerEvents } from '../../src/google/session.js';
import { OAuth } from '../../src/google/sign-in/oauth.js';
import { traceOf } from '../../src/google/spans.js';
import { describeEntry } from '../../src/studio/ledger/change.js';
import { serve } from '../google/serve.js';
import { all, clientsOf, observers, permit, signal } from './clients.js';

const APP = 'projects/p/locations/us/apps/a';

/** Google answers with these in turn, and then with the last. */
async function answering(bodies: unknown[], status = 200) {
  const server = await serve((_, response) => {
    const body = bodies.length > 1 ? bodies.shift() : bodies[0];
    response.writeHead(status, { 'content-type': 'application/json' });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  return { ...clientsOf(server), url: server.url };
}

async function streamed(...frames: unknown[]) {
  const seen = observers();
  const body = frames.map((each) => `data: ${typeof each === 'string' ? each : JSON.stringify(each)}\n\n`).join('');
  const events = await all(readStream(Readable.from([Buffer.from(body)]), signal, new Reader(seen.unknowns)));
  return { ...seen, events };
}

test('what is new in a stream is logged once and counted, with no value and no key of people’s', async () => {
  const novel = { planChunk: { secretKey: 'secret' } };
  const { met, logs, metrics } = await streamed(
    novel,
    novel,
    { toolCall: { tool: 't', args: { secretKey: 1 }, cost: 2, 'secret@example.com': 3, secret4111111111: 4 } },
    { resumeSnapshot: { events: [novel, 'secret'] } },
    'secret words',
    { turnCompleted: { reason: 'SECRET' } },
  );
  expect(met()).toEqual([
    'new event.planChunk object',
    'new event.toolCall.cost number',
    'new event.toolCall.* number',
    'new event.resumeSnapshot.events[].planChunk object',
    'unreadable event.resumeSnapshot.events[] string',
    'unreadable event not JSON',
    'new event.turnCompleted.reason enum value',
  ]);
  expect(logs).toHaveLength(7);
  expect(JSON.stringify(logs)).not.toMatch(/secret/i);
  expect(await metrics.registry.metrics()).toContain('arc_slack_unknowns_total{from="google",kind="new"} 7');
});

test.each([
  { confirmationRequest: { confirmationId: 'c', tool: { name: 'delete_agent' } } },
  { confirmationRequest: { confirmationId: 'c', targets: ['agents/a'] } },
  { confirmationRequest: { tool: 'delete_agent' } },
  { status: { code: 'PERMISSION_DENIED' } },
  { toolCall: { tool: 'update_app', args: '{}' } },
  { textChunk: ['a'] },
  { textChunk: 'a', sequenceNumber: {} },
  { turnCompleted: { reason: true } },
  { resumeSnapshot: { events: {} } },
  { resumeSnapshot: { events: [{ textChunk: 1 }] } },
])('%j leaves the turn known to be incomplete', async (event) => {
  const { events, met } = await streamed(event);
  expect(foldAll(events)).toMatchObject({ missed: true, hasUnread: true, cards: [], text: '' });
  expect(met()).toEqual([expect.stringMatching(/^unreadable event\./)]);
});

test.each([
  ['<html>', 200, 'unreadable deployments.list not JSON'],
  ['', 200, 'unreadable deployments.list not JSON'],
  [[], 200, 'unreadable deployments.list array'],
  [{ deployments: {} }, 200, 'unreadable deployments object'],
  [{ nextPageToken: 2 }, 200, 'unreadable deployments.nextPageToken number'],
  ['<html>', 403, 'unreadable failure not JSON'],
  [{ error: 'secret' }, 403, 'unreadable failure.error string'],
  [{ error: { code: 403, status: 'SECRET' } }, 403, 'new failure.error.status enum value'],
])('%j with status %i is not "no deployments"', async (body, status, noted) => {
  const { studio, met, metrics } = await answering([body], status);
  await expect(studio.deployments(APP)).rejects.toMatchObject({ name: 'GoogleError' });
  expect(met()).toEqual([noted]);
  const outcome = status === 200 ? 'ok' : 'PERMISSION_DENIED';
  const text = await metrics.registry.metrics();
  expect(text).toContain(`arc_slack_google_calls_total{method="deployments.list",outcome="${outcome}"}`);
  expect(text).toContain('arc_slack_google_call_seconds_count{method="deployments.list"}');
});

test('a write whose answer cannot be read may have taken effect, and such a read is not tried again', async () => {
  const { studio } = await answering([{ done: 'yes' }]);
  await expect(studio.restore(APP, 'v', permit, signal)).rejects.toMatchObject({ outcome: 'unknown' });
  await expect(studio.operation(`${APP}/operations/o`)).rejects.toMatchObject({ passing: false });
});

test('a new way to run tools is not taken for real tools', async () => {
  const { evaluations } = await answering([{ evaluationSettings: { goldenEvaluationToolCallBehaviour: 'REPLAY' } }]);
  await expect(evaluations.plan(APP)).rejects.toThrow('unreadable');
});

test('a span that cannot be read may be a guardrail that fired', () => {
  const childSpans = [{ name: 7 }, { name: 'Guardrail', attributes: { triggered: {} } }, { name: 'LLM' }];
  expect(traceOf({ childSpans }, []).unknownGuardrails).toBe(2);
});

test('odd messages keep their places in a session, and a stored card that cannot be read is not "no card"', async () => {
  const card = { typedPayload: { type: 'confirmation_request', value: { request: { confirmationId: 1 } } } };
  const hidden = { role: 'USER', chunks: [{ text: '<call-transcript>secret</call-transcript>' }] };
  const messages = [hidden, 7, { role: 'user' }, { role: 'model', chunks: [{ text: 'a' }, { video: {} }, card] }];
  const { arc, met } = await answering([{ state: 'WAITING', messages }]);
  const session = await arc.get(`${APP}/assistantSessions/s`);
  expect(session).toMatchObject({ state: 'UNKNOWN', messages: { length: 4 } });
  expect(JSON.stringify(session)).not.toContain('secret');
  expect(foldAll(answerEvents(session, 2))).toMatchObject({ text: 'a', hasUnread: true });
  expect(met()).toEqual([
    'new session.state enum value',
    'new session.messages[].role enum value',
    'unreadable session.messages[] number',
    'new session.messages[].chunks[].video object',
    'unreadable session.messages[].chunks[].typedPayload.value.request.confirmationId number',
  ]);
});

const entry = (sequenceNumber: unknown, more = {}) => ({ sequenceNumber, resource: `${APP}/agents/x`, ...more });

async function entriesOf(...pages: unknown[][]) {
  const bodies = pages.map((changelogs, n) => ({ changelogs, nextPageToken: pages[n + 1] && `after-${n}` }));
  return (await all((await answering(bodies)).studio.changelogPages(APP, {}))).flatMap(({ items }) => items);
}

test('an entry without a readable number gets the same one wherever the pages break', async () => {
  const entries = [entry({}), entry('20'), entry('x'), 'x', entry('7'), entry(null)];
  for (let at = 1; at < entries.length; at++) {
    const read = await entriesOf(entries.slice(0, at), entries.slice(at));
    expect(read.map(({ sequenceNumber }) => sequenceNumber)).toEqual([21, 20, 9, 8, 7, 1]);
  }
  await expect(entriesOf([1, 2, 3, 4].map(() => entry({})))).rejects.toThrow('unreadable');
});

test.each([
  'x',
  entry('1', { originalResource: 'x', newResource: 'x' }),
  entry('1', { originalResource: {}, newResource: {}, dependentResources: 'x' }),
  entry('1', { resource: APP, originalResource: { locked: true }, newResource: { locked: 'false' } }),
  entry('1', { resource: 7, author: {} }),
])('the entry %j counts as an edit', async (odd) => {
  const [read] = await entriesOf([odd]);
  expect(describeEntry(APP, read)?.change).toMatchObject({ inDraft: true, author: '', locked: undefined });
});

test('a deployment’s entry whose split cannot be read does not say what it serves', async () => {
  const originalResource = { appVersion: 'versions/1' };
  const newResource = { ...originalResource, experimentConfig: { versionRelease: { trafficAllocations: 'x' } } };
  const [read] = await entriesOf([entry('1', { resource: `${APP}/deployments/d`, originalResource, newResource })]);
  expect(describeEntry(APP, read)?.change).toMatchObject({ serves: undefined, fingerprint: undefined });
});

test.each([
  [{ access_token: 'secret', scope: ['secret'] }, 200, 'unreachable', 'unreadable signIn.tokens.scope array'],
  [{ error: 'secret_code' }, 400, 'secret_code', 'new signIn.failure.error enum value'],
])('the sign-in’s answer %j is noted', async (body, status, code, noted) => {
  const { url, network, unknowns, met } = await answering([body], status);
  const settings = { clientId: 'c', clientSecret: 's', redirectUri: url, origin: url };
  await expect(new OAuth(settings, network.pooled, new Reader(unknowns)).refresh('r')).rejects.toMatchObject({ code });
  expect(met()).toEqual([noted]);
});

test.each([
  ['GET', `v1beta/projects/example.com:p/locations/us/apps/a`, 'apps.get'],
  ['POST', `v1beta/${APP}:runEvaluation`, 'apps.runEvaluation'],
  ['POST', `v1beta/${APP}/versions`, 'versions.create'],
  ['POST', `v1beta/${APP}/versions/v:restore`, 'versions.restore'],
  ['PATCH', `v1beta/${APP}/deployments/d`, 'deployments.patch'],
  ['GET', `v1beta/${APP}/conversations/a:secret`, 'conversations.get'],
  ['GET', `v1beta/${APP}/evaluations/-/results`, 'results.list'],
  ['GET', 'storage/v1/b/bucket/o/a%2Fb', 'storage.get'],
  ['POST', 'upload/storage/v1/b/bucket/o', 'storage.create'],
])('%s %s is counted as %s', (method, path, name) => {
  expect(methodName({ method, url: `http://127.0.0.1/${path}` })).toBe(name);
});

test('a flood of new fields is bounded, and hides nothing that is unreadable', () => {
  const { unknowns, logs } = observers();
  for (let n = 0; n < 1_000; n++) unknowns.note({ from: 'google', kind: 'new', path: `event.f${n}`, type: 'string' });
  unknowns.note({ from: 'google', kind: 'unreadable', path: 'app.locked', type: 'string' });
  expect(logs).toHaveLength(102);
  expect(unknowns.list().slice(-2)).toMatchObject([{ path: '(others)', count: 900 }, { path: 'app.locked' }]);
});
