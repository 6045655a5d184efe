import { expect, test } from 'vitest';
import { runDoctor } from '../../src/app/doctor/doctor.js';
import { buildManifest } from '../../src/slack/manifest.js';
import { personal, type Personal } from './personal.js';

async function doctor(w: Personal, env = {}) {
  const lines: string[] = [];
  const settings = { ...w.env, GOOGLE_ACCESS_TOKEN: undefined, ...env };
  const healthy = await runDoctor(settings, { verbose: true }, (line) => lines.push(line));
  return { healthy, report: lines.join('\n') };
}

test('doctor passes a sound set-up with no Google credential, and names the redirect URI', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  await w.stop();
  const calls = w.google.calls.length;
  expect(await doctor(w)).toEqual({
    healthy: true,
    report: expect.stringMatching(/sign-in \(1\).*accepts GOOGLE_CLIENT_ID.*arc.example.test\/google\/callback/s),
  });
  expect(w.google.calls).toHaveLength(calls);
  expect((await doctor(w, { GOOGLE_ACCESS_TOKEN: w.google.token })).report).toContain('✓ App Card Support');
});

test('doctor names a wrong client, a wrong key and the missing scope, each with its fix', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  await w.stop();
  w.slack.configure({ scopes: buildManifest().oauth_config.scopes.bot });
  const wrong = { GOOGLE_CLIENT_SECRET: 'wrong', ARC_SECRET_KEY: Buffer.alloc(32, 9).toString('base64') };
  const { healthy, report } = await doctor(w, wrong);
  expect(healthy).toBe(false);
  expect(report).toMatch(/✗ Scopes not granted: users:read.email\n.*manifest --personal/);
  expect(report).toMatch(/✗ Google refuses the OAuth client \(invalid_client\)\n.*GOOGLE_CLIENT_SECRET/);
  expect(report).toMatch(/✗ ARC_SECRET_KEY\n.*NEW,OLD/);
});
