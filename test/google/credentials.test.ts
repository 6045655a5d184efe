import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MockAgent } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { defaultCredentials } from '../../src/google/credentials.js';

/** Credentials from this file, with Google's token endpoint answered in memory and every real connection refused. */
function credentialsFrom(file: object | undefined) {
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
    .reply(200, { access_token: 'fresh', expires_in: 3600 }, { headers: { 'content-type': 'application/json' } });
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

test('a missing key is a failure from before anything was sent', async () => {
  await expect(credentialsFrom(undefined)('p')).rejects.toMatchObject({
    outcome: 'unsent',
    fault: { status: 'CREDENTIALS' },
  });
});
