import { expect, test, vi, onTestFinished } from 'vitest';
import { personal } from '../sign-in/personal.js';
import { world, type World } from '../world.js';

const DEAD = [503, 'the Google credentials do not work\n', '1'];
const WELL = [200, 'ready\n', '0'];

async function health(w: Pick<World, 'get'>) {
  const [ready, metrics] = [await w.get('/readyz'), await w.get('/metrics')];
  return [ready.status, await ready.text(), /^arc_slack_google_credentials_dead (\d)/m.exec(await metrics.text())?.[1]];
}

test('a request that meets dead credentials makes the bot unready, and it recovers with no request', async () => {
  const w = await world();
  const { token } = w.google;
  expect(await health(w)).toEqual(WELL);
  w.google.token = 'another';
  w.ask('hello');
  await expect.poll(() => health(w)).toEqual(DEAD);
  w.google.token = token;
  await expect.poll(() => health(w)).toEqual(WELL);
});

test('an idle bot notices too, and an outage of Google changes its mind neither way', async () => {
  const w = await world({ timing: { credentialsMs: 50 } });
  const { token } = w.google;
  async function throughAnOutage(expected: unknown) {
    const before = w.google.calls.length;
    w.google.fault = () => ({ error: 'UNAVAILABLE' });
    await expect.poll(() => w.google.calls.length).toBeGreaterThan(before + 8);
    expect(await health(w)).toEqual(expected);
    w.google.fault = undefined;
  }
  await throughAnOutage(WELL);
  w.google.token = 'another';
  await expect.poll(() => health(w)).toEqual(DEAD);
  await throughAnOutage(DEAD);
  // A missing role is a matter of one app, and shows in its replies.
  w.google.denied.add('ces.apps.get');
  w.google.token = token;
  await expect.poll(() => health(w)).toEqual(WELL);
});

test('a key file that is missing shows from the start', async () => {
  vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', '/no/such/key.json');
  onTestFinished(() => void vi.unstubAllEnvs());
  const w = await world({ env: { GOOGLE_ACCESS_TOKEN: undefined } });
  await expect.poll(() => health(w)).toEqual(DEAD);
});

test('with personal sign-in, an ended grant is that person’s matter, and a refused client is the bot’s', async () => {
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'] });
  const { signIn } = w.google;
  const { clientSecret } = signIn;
  await w.finished(w.ask('hello'));
  signIn.accounts.revoke('editor@example.com');
  w.ask('again');
  await w.told('UEDITOR', /sign in/i);
  await expect.poll(() => w.links('UEDITOR').length).toBe(2);
  expect(await health(w)).toEqual(WELL);
  expect(w.logs.filter((line) => line.message.includes('credentials do not work'))).toEqual([]);

  Object.assign(signIn, { clientSecret: 'another' });
  w.ask('hello', 'UMEMBER');
  await expect.poll(() => health(w)).toEqual(DEAD);
  Object.assign(signIn, { clientSecret });
  await expect.poll(() => health(w)).toEqual(WELL);
});
