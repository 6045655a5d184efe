import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../src/app/config.js';
import { forgetSignIns } from '../../src/app/identities.js';
import { queryIn } from '../../src/features/sign-in/finish.js';
import { Vault } from '../../src/google/sign-in/vault.js';
import { createLog } from '../../src/process/log.js';
import { STORAGE_SCOPE } from '../../src/sandbox/google/sign-in/index.js';
import { buildManifest } from '../../src/slack/manifest.js';
import { arcYml } from '../arc-yml.js';
import { world } from '../world.js';
import { KEY, linkIn, personal, type Personal } from './personal.js';

const EDITOR = 'editor@example.com';
const OTHER_KEY = Buffer.alloc(32, 2).toString('base64');

async function isSignedIn(w: Personal, user = 'UEDITOR') {
  const before = w.slack.ephemerals(user).length;
  await w.slack.command('/arc login', { user });
  await expect.poll(() => w.slack.ephemerals(user).length).toBeGreaterThan(before);
  return w.slack.ephemerals(user).at(-1)!.text.includes('You are signed in to Google');
}

test('a link uses PKCE, state and nonce, and the page that ends it loads nothing', async () => {
  const w = await personal();
  const link = await w.newLink();
  const asked = Object.fromEntries(new URL(link).searchParams);
  expect(link.startsWith(`${w.google.url}/auth?`)).toBe(true);
  expect(asked).toMatchObject({ code_challenge_method: 'S256', login_hint: EDITOR, access_type: 'offline' });
  expect(new Set([asked.state, asked.nonce, asked.code_challenge, undefined]).size).toBe(4);
  expect(asked.scope).not.toContain('cloud-platform');

  const { pathname, search } = new URL(await w.google.signIn.consent(link, EDITOR));
  const response = await w.get(pathname + search);
  expect(response.status).toBe(200);
  expect(response.headers.get('content-security-policy')).toContain("default-src 'none'");
  expect(await response.text()).not.toMatch(/<script|src=|https?:/);
  expect(await isSignedIn(w)).toBe(true);
  expect(w.audit('sign-in')).toMatchObject([{ user: 'UEDITOR', outcome: 'signed-in' }]);
});

test('a forwarded link binds nothing, and does not sign its victim out', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  const page = await w.visit(await w.google.signIn.consent(await w.newLink('UMEMBER'), EDITOR));
  expect(page).toContain('not the account for this link');
  expect(await isSignedIn(w, 'UMEMBER')).toBe(false);
  await w.finished(w.ask('hello'));
});

test('whatever else goes wrong binds nothing, and says what to do', async () => {
  const w = await personal();
  const { signIn } = w.google;
  const attempt = async (options = {}) => {
    const page = await w.visit(await signIn.consent(await w.newLink(), EDITOR, options));
    expect(page).toContain('/arc login');
    return page;
  };
  expect(await attempt({ allow: false })).toContain('You did not sign in');
  expect(await attempt({ untick: STORAGE_SCOPE })).toContain('You did not allow Cloud Storage');
  for (const claims of [{ nonce: 'other' }, { aud: 'other' }, { iss: 'other' }, { exp: 1 }]) {
    signIn.claims = claims;
    expect(await attempt()).toContain('bad_id_token');
  }
  for (const claims of [{ email_verified: false }, { hd: undefined }]) {
    signIn.claims = claims;
    expect(await attempt()).toContain('does not vouch');
  }
  signIn.claims = {};
  signIn.signsIdTokens = false;
  expect(await attempt()).toContain('bad_id_token');
  expect(await w.visit('https://arc.example.test/google/callback?state=<b>&code=x')).toContain('does not know');
  expect(await isSignedIn(w)).toBe(false);
});

test('a link works once, even after a logout, and not past its time', async () => {
  const w = await personal();
  const link = await w.newLink();
  await w.signIn('UEDITOR', link);
  await w.slack.command('/arc logout');
  await w.told('UEDITOR', 'You are signed out');
  expect(await w.visit(await w.google.signIn.consent(link, EDITOR))).toContain('already used');
  expect(await isSignedIn(w)).toBe(false);

  const late = await personal({ timing: { signInLinkMs: -1 } });
  expect(await late.visit(await late.google.signIn.consent(await late.newLink(), EDITOR))).toContain('has expired');
  expect(await isSignedIn(late)).toBe(false);
});

test('an outage at Google, or a restart, does not use a link up', async () => {
  const w = await personal();
  const address = await w.google.signIn.consent(await w.newLink(), EDITOR);
  w.google.signIn.down.add('/certs');
  expect(await w.visit(address)).toContain('could not be finished just now');
  w.google.signIn.down.clear();
  await w.restart();
  expect(await w.visit(address)).toContain('You are signed in');
});

test('an entry under accounts stands in for the Slack email, and a person with neither is told why', async () => {
  const w = await personal({ env: { ARC_CONFIG: arcYml({ accounts: { UMEMBER: 'Mem.Ber@gmail.com' } }) } });
  w.google.signIn.accounts.of('mem.ber@gmail.com').hd = undefined;
  const address = await w.google.signIn.consent(await w.newLink('UMEMBER'), 'mem.ber@gmail.com');
  expect(await w.visit(address)).toContain('You are signed in');

  await w.slack.changePerson('UOTHER', { email: null });
  await w.slack.command('/arc login', { user: 'UOTHER' });
  expect(linkIn(await w.told('UOTHER', 'put UOTHER and your Google address under accounts'))).toBeUndefined();
});

test('an app that was installed from the old manifest names the missing scope', async () => {
  const w = await personal({ slack: { scopes: buildManifest().oauth_config.scopes.bot } });
  await w.slack.command('/arc login');
  await w.told('UEDITOR', 'the scope users:read.email');
});

describe('without a public address', () => {
  test('the address is pasted into a form, by its own person only', async () => {
    const w = await personal({ env: { ARC_PUBLIC_URL: undefined } });
    const address = await w.google.signIn.consent(await w.newLink(), EDITOR);
    await w.slack.command(`/arc login ${address}`, { user: 'UMEMBER' });
    await w.told('UMEMBER', 'somebody else’s');

    for (const [pasted, answer] of [
      ['it did not load', 'That is not the address'],
      [` ${address}\n`, 'You are signed in'],
    ] as const) {
      await w.slack.click(await w.told('UEDITOR', 'does not load. Copy'), 'Paste the address');
      await expect.poll(() => w.slack.modal()).toBeDefined();
      await w.slack.submit({ Address: pasted });
      await w.told('UEDITOR', answer);
    }
    expect(await isSignedIn(w)).toBe(true);
  });

  test.each([
    'http://127.0.0.1:53917/google/callback?state=abc&code=4%2F0A&scope=email+openid',
    '127.0.0.1:53917/google/callback?code=4/0A&state=abc#',
    '<http://127.0.0.1:53917/google/callback?state=abc&amp;code=4%2F0A|127.0.0.1:53917/goo…>',
    'here it is: “http://127.0.0.1:53917/google/callback?state=a\n  bc&code=4%2F0A”',
    'state=abc&code=4%2F0A.',
  ])('%j is understood', (pasted) => {
    expect(Object.fromEntries(queryIn(pasted)!)).toMatchObject({ state: 'abc', code: '4/0A' });
  });
});

test('App Home shows the state and changes it', async () => {
  const w = await personal();
  await w.slack.openTab('home');
  await expect.poll(() => linkIn(w.slack.home())).toBeDefined();
  await w.signIn('UEDITOR', linkIn(w.slack.home()));
  await expect.poll(() => w.slack.home()?.text).toContain(`signed in to Google as ${EDITOR}`);
  await w.slack.click(w.slack.home(), 'Sign out');
  await expect.poll(() => w.slack.home()?.text).toContain('you are not signed in');
  expect(w.google.signIn.accounts.hasGrant(EDITOR)).toBe(false);
});

test('/arc login notices a grant that was revoked at Google, and gives a new link', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  await w.finished(w.ask('hello'));
  w.google.signIn.accounts.revoke(EDITOR);
  await w.signIn();
  expect(await isSignedIn(w)).toBe(true);
});

test('logout deletes the token even if Google cannot be told, and says so', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  w.google.signIn.down.add('/revoke');
  await w.slack.command('/arc logout');
  await w.told('UEDITOR', 'Google could not be told');
  expect(await isSignedIn(w)).toBe(false);
});

test('deactivation in Slack revokes and deletes, and an edited profile does not', async () => {
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'] });
  await w.slack.changePerson('UEDITOR', { name: 'Editor' });
  await w.slack.changePerson('UMEMBER', { deactivated: true });
  await expect.poll(() => w.audit('sign-out')).toMatchObject([{ user: 'UMEMBER', outcome: 'deactivated-revoked' }]);
  expect(w.google.signIn.accounts.hasGrant('member@example.com')).toBe(false);
  expect(await isSignedIn(w)).toBe(true);
});

describe('tokens', () => {
  test('are in no log, no Slack call and no file of the store, whatever failed', async () => {
    const w = await personal({ signedIn: ['UEDITOR'] });
    await w.finished(w.ask('hello'));
    w.google.signIn.claims = { aud: 'other' };
    await w.visit(await w.google.signIn.consent(await w.newLink('UMEMBER'), 'member@example.com'));
    w.google.signIn.accounts.revoke(EDITOR, 'session-control');
    await w.slack.command('/arc sessions');
    await w.told('UEDITOR', 'was revoked or has expired');
    await w.stop();
    const files = await readdir(w.env.ARC_DATA_DIR);
    const stored = await Promise.all(files.map((name) => readFile(join(w.env.ARC_DATA_DIR, name), 'latin1')));
    const everything = [...stored, JSON.stringify([w.logs, w.slack.calls])].join();
    const secrets = [...w.google.signIn.accounts.secrets, w.google.signIn.clientSecret, KEY];
    expect(secrets.length).toBeGreaterThan(7);
    expect(secrets.filter((secret) => everything.includes(secret.slice(-20)))).toEqual([]);
  });

  test('open only for their own person', () => {
    const vault = new Vault([Buffer.from(KEY, 'base64')]);
    expect(vault.open(vault.lock('secret', 'U1'), 'U1')?.secret).toBe('secret');
    expect(vault.open(vault.lock('secret', 'U1'), 'U2')).toBeUndefined();
    expect(vault.open('', 'U1')).toBeUndefined();
  });

  test('move to a new key, while a wrong key stops the start with its fix', async () => {
    const w = await personal({ signedIn: ['UEDITOR'] });
    await expect(w.restart({ ARC_SECRET_KEY: OTHER_KEY })).rejects.toThrow(/1 stored sign-in.*NEW,OLD/);
    await w.restart({ ARC_SECRET_KEY: `${OTHER_KEY}, ${KEY}` });
    await w.restart({ ARC_SECRET_KEY: OTHER_KEY });
    await w.finished(w.ask('hello'));

    await w.stop();
    expect(await forgetSignIns(parseConfig(w.env), createLog('silent'))).toBe(1);
    await w.start();
    expect(await isSignedIn(w)).toBe(false);
  });

  test('are renewed when Google rejects one early, also where it replaces the refresh token', async () => {
    const w = await personal({ signedIn: ['UEDITOR'] });
    w.google.signIn.replacesRefreshTokens = true;
    for (const question of ['one', 'two', 'three']) {
      await w.finished(w.ask(question));
      w.google.signIn.accounts.expireAccessTokens();
    }
    await w.restart();
    await w.finished(w.ask('four'));
    expect(w.sent()).toEqual(['one', 'two', 'three', 'four']);
    expect(w.callers()).toEqual([EDITOR]);
  });
});

test('one shared identity has no sign-in, no callback and no further scope', async () => {
  const w = await world();
  await w.slack.command('/arc login');
  await w.told('UEDITOR', 'one Google identity');
  await w.slack.command('/arc help');
  await w.slack.click(await w.told('UEDITOR', 'What you can do here'), 'All commands');
  expect((await w.told('UEDITOR', '/arc status')).text).not.toContain('login');
  expect((await w.get('/google/callback?state=x')).status).toBe(404);
  expect(JSON.stringify(buildManifest())).not.toMatch(/users:read.email|user_change/);
});

test('the settings that the mode lacks are named together', () => {
  const least = { SLACK_BOT_TOKEN: 'xoxb-1', SLACK_APP_TOKEN: 'xapp-1', ARC_APP: 'projects/p/locations/us/apps/a' };
  expect(() => parseConfig({ ...least, ARC_IDENTITY: 'Personal', ARC_SECRET_KEY: 'hunter2' })).toThrow(
    /ARC_SECRET_KEY must be 32 bytes[^]*GOOGLE_CLIENT_ID is missing[^]*GOOGLE_CLIENT_SECRET is missing/,
  );
  expect(() => parseConfig({ ...least, GOOGLE_OAUTH_URL: 'http://example.com' })).toThrow('loopback only');
  const { ARC_PUBLIC_URL } = parseConfig({
    ...least,
    ARC_EDITORS: '*',
    ARC_PUBLIC_URL: 'arc.example.com/google/callback/',
  });
  expect(ARC_PUBLIC_URL).toBe('https://arc.example.com');
});
