import type { RequestListener, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { GoogleClient, type Call } from '../../src/google/client.js';
import { tokenCredentials } from '../../src/google/credentials.js';
import { httpError } from '../../src/google/error.js';
import { Storage } from '../../src/google/storage.js';
import { Network } from '../../src/process/network.js';
import { TIMING } from '../../src/process/timing.js';
import { sleep } from '../../src/process/wait.js';
import { serve } from './serve.js';

vi.mock('../../src/process/wait.js', { spy: true });
beforeEach(() => void vi.mocked(sleep).mockReset().mockResolvedValue());

function newClient() {
  const network = new Network();
  onTestFinished(() => network.close());
  return new GoogleClient(tokenCredentials('t'), network, TIMING);
}

async function call(method: Call['method'], listener: RequestListener) {
  return newClient().json({ method, url: (await serve(listener)).url, project: 'p' });
}

function endless(response: ServerResponse) {
  const chunk = Buffer.alloc(65_536, ' ');
  const source = new Readable({ read: () => void source.push(chunk) });
  source.pipe(response);
}

const retryInfo = (retryDelay: unknown) => ({
  error: { details: [{ reason: 'RATE_LIMIT_EXCEEDED' }, { retryDelay }] },
});

test.each([
  ['3', undefined, 3000],
  [undefined, retryInfo('1.5s'), 1500],
  ['1', retryInfo('2s'), 2000],
  ['999999', undefined, 3_600_000],
  ['-1', undefined, undefined],
  ['soon', retryInfo(7), undefined],
  ['Wed, 21 Oct 2015 07:28:00 GMT', undefined, undefined],
])('Retry-After %s with the body %j asks for %s ms', (header, body, ms) => {
  expect(httpError(429, body, header).retryAfterMs).toBe(ms);
});

test('Retry-After may be a date', () => {
  const inTenMinutes = new Date(Date.now() + 600_000).toUTCString();
  expect(httpError(503, undefined, inTenMinutes).retryAfterMs).toBeCloseTo(600_000, -5);
});

test.each([
  [403, { message: "Permission 'ces.apps.update' denied on resource '//ces.googleapis.com/x'" }, 'ces.apps.update'],
  [403, { message: 'a@b.iam.gserviceaccount.com does not have storage.objects.get access' }, 'storage.objects.get'],
  [403, { details: [{ metadata: { permission: 'ces.apps.get' } }] }, 'ces.apps.get'],
  [403, { message: 'The caller does not have permission' }, undefined],
  [400, { message: "Permission 'ces.apps.update' is no field" }, undefined],
])('%s %j names the permission %s', (code, error, permission) => {
  expect(httpError(code, { error }).fault.permission).toBe(permission);
});

test('a read waits as long as Google asks', async () => {
  let tries = 0;
  const body = await call('GET', (_, response) =>
    response.writeHead(++tries === 1 ? 429 : 200, { 'retry-after': '7' }).end('{"a":1}'),
  );
  expect([body, vi.mocked(sleep).mock.calls]).toEqual([{ a: 1 }, [[7000, undefined]]]);
});

test('a long wait is left to the caller', async () => {
  const answer = call('GET', (_, response) => response.writeHead(429, { 'retry-after': '60' }).end());
  await expect(answer).rejects.toMatchObject({ outcome: 'refused', retryAfterMs: 60_000 });
  expect(sleep).not.toHaveBeenCalled();
});

test.each(['POST', 'PATCH'] as const)('a %s is JSON, and is never repeated', async (method) => {
  const seen: unknown[] = [];
  const answer = call(method, (request, response) => {
    seen.push([request.method, request.headers['content-type']]);
    response.writeHead(503).end();
  });
  await expect(answer).rejects.toMatchObject({ outcome: 'unknown' });
  expect(seen).toEqual([[method, 'application/json; charset=utf-8']]);
});

test('a body that never ends is refused, and not asked for again', async () => {
  await expect(call('GET', (_, response) => endless(response))).rejects.toMatchObject({
    fault: { reason: 'too_large' },
  });
  expect(sleep).not.toHaveBeenCalled();
});

test('an error that never ends keeps its HTTP status', async () => {
  const answer = call('GET', (_, response) => endless(response.writeHead(403)));
  await expect(answer).rejects.toMatchObject({ outcome: 'refused', fault: { status: 'PERMISSION_DENIED' } });
});

test.each([
  ['projects/p/locations/us/apps/a', ['p-agent-assist-artifacts-us', 'p-agent-assist-artifacts']],
  ['projects/p/locations/eu/apps/a', ['p-agent-assist-artifacts-eu']],
  ['projects/p/locations/europe-west1/apps/a', ['p-agent-assist-artifacts-eu']],
  ['projects/123/locations/eu/apps/a', []],
])('attachments for %s stay in its region', (app, buckets) => {
  expect(new Storage(newClient(), '').bucketsFor(app)).toEqual(buckets);
});
