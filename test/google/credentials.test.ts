import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MockAgent } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { defaultCredentials } from '../../src/google/credentials.js';
import { serve } from './serve.js';

/** Credentials from this file, with Google's token endpoint answered in memory and every real connection refused. */
function credentialsFrom(
  file: object | undefined,
  status = 200,
  answer: object = { access_token: 'fresh', expires_in: 3600 },
) {
  const folder = mkdtempSync(join(tmpdir(), 'arc-slack-key-'));
  if (file) writeFileSync(join(folder, 'key.json'), JSON.stringify(file));
  vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', join(folder, 'key.json'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  const agent = new MockAgent();
  agent.disableNetConnect();
  agent
    .get('https://oauth2.googleapis.com')
    .intercept({ method: 'POST', path: '/token' })
    .reply(status, answer, { headers: { 'content-type': 'application/json' } });
  return defaultCredentials(agent);
}

test('a service account gets one token for many calls, and names no quota project', async () => {
  const private_key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
    type: 'pkcs8',
    format: 'pem',
  });
  const credentials = credentialsFrom({
    type: 'service_account',
    client_email: 'bot@p.iam.gserviceaccount.com',
    private_key,
  });
  expect([await credentials('p'), await credentials('p')]).toEqual([
    { authorization: 'Bearer fresh' },
    { authorization: 'Bearer fresh' },
  ]);
});

test.each([
  [undefined, 'p'],
  ['billing', 'billing'],
])("a person's credentials with quota project %s bill %s", async (quota_project_id, billed) => {
  const credentials = credentialsFrom({
    type: 'authorized_user',
    client_id: 'a',
    client_secret: 'b',
    refresh_token: 'c',
    quota_project_id,
  });
  expect(await credentials('p')).toEqual({ authorization: 'Bearer fresh', 'x-goog-user-project': billed });
});

test('once Google has refused a token, the key file is read again', async () => {
  const credentials = credentialsFrom({
    type: 'authorized_user',
    client_id: 'a',
    client_secret: 'b',
    refresh_token: 'c',
  });
  await credentials('p');
  writeFileSync(process.env.GOOGLE_APPLICATION_CREDENTIALS!, 'no key');
  expect(await credentials('p')).toMatchObject({ authorization: 'Bearer fresh' });
  credentials.refused?.();
  await expect(credentials('p')).rejects.toMatchObject({ fault: { status: 'CREDENTIALS' } });
});

test.each([
  [401, 'deleted_client', 'refused', /was deleted.*new Google credentials/],
  [400, 'invalid_grant', 'refused', /revoked.*gcloud auth/],
  [400, 'a_new_rule', 'refused', /does not know \(a_new_rule\)/],
  [400, 'temporarily_unavailable', 'unsent', /^$/],
])("%i %s for the bot's own token counts as %s", async (status, error, outcome, advice) => {
  const file = { type: 'authorized_user', client_id: 'a', client_secret: 'b', refresh_token: 'c' };
  const failure: any = await credentialsFrom(file, status, { error })('p').catch((thrown) => thrown);
  expect([failure.outcome, failure.advice ?? '']).toEqual([outcome, expect.stringMatching(advice)]);
});

test('a missing key is a failure from before anything was sent', async () => {
  await expect(credentialsFrom(undefined)('p')).rejects.toMatchObject({
    outcome: 'unsent',
    fault: { status: 'CREDENTIALS' },
  });
});

test('an attached service account asks the metadata server directly, whatever the proxy settings', async () => {
  const metadata = await serve((_, response) =>
    response.setHeader('metadata-flavor', 'Google').end('{"access_token":"attached","expires_in":3600}'),
  );
  const proxy = await serve((_, response) => response.writeHead(502).end());
  const noKeys = mkdtempSync(join(tmpdir(), 'arc-slack-key-'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(noKeys, { recursive: true });
  });
  // With a host named, the library tries none of its own addresses.
  vi.stubEnv('GCE_METADATA_HOST', new URL(metadata.url).host);
  vi.stubEnv('CLOUDSDK_CONFIG', noKeys);
  for (const name of ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy']) vi.stubEnv(name, proxy.url);
  for (const name of ['GCE_METADATA_IP', 'METADATA_SERVER_DETECTION', 'NO_PROXY', 'no_proxy'])
    vi.stubEnv(name, undefined);
  for (const name of ['GOOGLE_APPLICATION_CREDENTIALS', 'google_application_credentials']) vi.stubEnv(name, undefined);
  const agent = new MockAgent();
  agent.disableNetConnect();

  expect(await defaultCredentials(agent)('p')).toEqual({ authorization: 'Bearer attached' });
  expect(proxy.connections()).toBe(0);
});
