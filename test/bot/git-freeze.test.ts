import { describe, expect, test } from 'vitest';
import { Repository } from '../../src/sandbox/google/repository.js';
import { gate, world, type World, type WorldOptions } from '../world.js';

const EDITOR = { user: 'UEDITOR', channel: 'CGENERAL' };
const KIM = 'kim@example.com';

const posts = (w: World) => w.slack.history('CGENERAL').map(({ text }) => text);
const heard = (w: World, wanted: string | RegExp) => expect.poll(() => posts(w).at(-1)).toMatch(wanted);
const holder = (w: World) => JSON.parse(w.google.app.metadata['cxas.lock'] ?? '{}').by;
const setKey = (w: World, key: object) =>
  w.google.app.update({ metadata: { ...w.google.app.metadata, 'cxas.lock': JSON.stringify(key) } }, KIM);

/** `cxas push --with-lock` leaves an app locked, with no key. */
async function pushed(google: WorldOptions['google'] = {}, { locked = false } = {}) {
  const w = await world({ google });
  const { app } = w.google;
  app.update({ locked, metadata: { team: 'cards' } }, KIM);
  const git = new Repository(app);
  git.push();
  return { w, app, git, before: app.metadata };
}

async function freeze(w: World, wanted: string | RegExp = 'Pushes with cxas are held back') {
  await w.slack.command('/arc freeze', EDITOR);
  await heard(w, wanted);
}

async function unfreeze(w: World, wanted: string | RegExp = 'Editor ended the freeze') {
  await w.slack.command('/arc unfreeze', EDITOR);
  await heard(w, wanted);
}

describe.each(['withUnlock', 'refuse', 'accept'] as const)('with a locked app’s metadata at "%s"', (lockedMetadata) => {
  test.each([false, true])('a freeze holds back pushes, and leaves all as it was (locked: %s)', async (locked) => {
    const { w, app, git, before } = await pushed({ lockedMetadata }, { locked });
    await freeze(w);
    expect([app.locked, app.metadata]).toMatchObject([true, before]);
    expect(() => git.push()).toThrow('locked by arc-slack');
    expect(() => git.push(w.google.principal)).toThrow('locked by arc-slack');
    await w.shown(w.ask('explain', 'UMEMBER'), 'You said');

    await unfreeze(w, locked ? 'it was set outside Slack' : 'It can be changed again');
    expect([app.locked, app.metadata]).toEqual([locked, before]);
    expect(w.callsTo('apps.patch').every(({ body }) => body?.etag)).toBe(true);
    git.push();
  });
});

test('the key never expires, and names neither the editor nor their reason', async () => {
  const { w, app } = await pushed();
  await w.slack.command('/arc freeze secret merger', EDITOR);
  const offer = await w.told('UEDITOR', 'secret merger');
  await w.slack.click(offer, offer.buttons[0]!.label);
  await heard(w, 'held back');
  expect(app.metadata['cxas.lock']).toMatch(/"until":"9999-/);
  expect(app.metadata['cxas.lock']).not.toMatch(/secret|Editor/);
});

test('an app that was never pushed gets the key too, with no word of it', async () => {
  const w = await world();
  await freeze(w, 'Google has locked it');
  expect(posts(w).join()).not.toMatch(/cxas|Git/);
  expect(() => new Repository(w.google.app).push()).toThrow('locked by arc-slack');
});

test('a push just before the call keeps its record', async () => {
  const { w, app, git } = await pushed();
  let after = {};
  w.google.fault = ({ method }) => {
    if (method !== 'apps.patch' || w.callsTo(method).length > 1) return undefined;
    git.push();
    after = app.metadata;
    return undefined;
  };
  await freeze(w);
  expect(app.metadata).toEqual({ ...after, 'cxas.lock': expect.any(String) });
});

test('where the app cannot be read, the lock is set without touching the metadata', async () => {
  const { w, app, before } = await pushed();
  w.google.denied.add('ces.apps.get');
  await freeze(w, 'could not check');
  expect([app.locked, app.metadata]).toEqual([true, before]);
  expect(posts(w).join()).not.toContain('held back');
});

describe('somebody else’s key', () => {
  test('stays through the freeze and its end', async () => {
    const { w, app } = await pushed();
    setKey(w, { by: KIM, until: '2999-01-01T00:00:00Z' });
    await freeze(w, /Google has locked it.*kim@example.com holds the cxas lock, and can still push/);
    await unfreeze(w);
    expect([holder(w), app.locked]).toEqual([KIM, false]);
  });

  test('is followed by the bot’s once it has expired', async () => {
    const { w, app } = await pushed();
    setKey(w, { by: KIM });
    await freeze(w, 'The bot takes it over once it is free');
    setKey(w, { by: KIM, until: new Date(Date.now() + 100).toISOString() });
    await heard(w, 'Pushes with cxas are held back');
    expect([holder(w), app.locked]).toEqual(['arc-slack', true]);
    await unfreeze(w, 'It can be changed again');
  });

  test('on an app whose first push is still to end is told of, and followed by the bot’s', async () => {
    const w = await world();
    setKey(w, { by: KIM });
    await freeze(w, /kim@example.com holds the cxas lock.*takes it over/);
    setKey(w, { by: KIM, until: new Date(Date.now() + 100).toISOString() });
    await heard(w, 'tried the lock');
    expect([holder(w), w.google.app.locked]).toEqual(['arc-slack', true]);
  });

  test('that took the place of the bot’s is not removed', async () => {
    const { w } = await pushed();
    await freeze(w);
    setKey(w, { by: KIM });
    await unfreeze(w);
    expect(holder(w)).toBe(KIM);
  });
});

describe('where the key cannot be written', () => {
  test.each([false, true])('the app is locked even so, and people are warned (locked: %s)', async (locked) => {
    const { w, app } = await pushed({}, { locked });
    w.google.fault = ({ body }) => (body?.metadata ? { error: 'FAILED_PRECONDITION' } : undefined);
    await freeze(w, /Google has locked it.*A push from Git can still overwrite it/);
    expect(app.locked).toBe(true);
    await w.slack.command('/arc status', EDITOR);
    await w.told('UEDITOR', 'A push from Git can still overwrite it');

    w.google.fault = undefined;
    await freeze(w);
    await unfreeze(w);
    expect([app.locked, holder(w)]).toEqual([locked, undefined]);
  });

  test('a key that is left is told of, and a second /arc unfreeze removes it', async () => {
    const { w, app, before } = await pushed();
    await freeze(w);
    w.google.fault = ({ body }) => (body?.metadata ? { error: 'INVALID_ARGUMENT' } : undefined);
    await unfreeze(w, 'The freeze’s key still holds back cxas push');
    expect(app.locked).toBe(false);
    w.google.fault = undefined;
    await unfreeze(w, /can be changed again.$/);
    expect(app.metadata).toEqual(before);
  });
});

describe('a lock from elsewhere that has to open for the key', () => {
  test('is set again after a restart, and stays somebody else’s', async () => {
    const { w, app } = await pushed({}, { locked: true });
    const held = gate();
    w.google.fault = ({ body }) => (body?.locked === false ? held.opened.then(() => undefined) : undefined);
    await w.slack.command('/arc freeze', EDITOR);
    await expect.poll(() => w.callsTo('apps.patch')).toHaveLength(2);
    await w.stop();
    held.open();
    await expect.poll(() => app.locked).toBe(false);
    await w.start();
    await heard(w, 'held back');
    await unfreeze(w, 'it was set outside Slack');
    expect([app.locked, holder(w)]).toEqual([true, undefined]);
  });

  test('lets no question through while it is open', async () => {
    const { w, app } = await pushed({}, { locked: true });
    const held = gate();
    w.google.fault = ({ method }) =>
      method === 'apps.get' && !app.locked ? held.opened.then(() => undefined) : undefined;
    await w.slack.command('/arc freeze', EDITOR);
    await expect.poll(() => app.locked).toBe(false);
    await w.shown(w.ask('change', 'UMEMBER'), 'takes no requests');
    held.open();
    await expect.poll(() => app.locked).toBe(true);
    expect(w.google.turns).toEqual([]);
  });

  test('is told of if it cannot be set again', async () => {
    const { w } = await pushed({}, { locked: true });
    await freeze(w);
    w.google.fault = ({ body }) => (body?.locked ? { error: 'PERMISSION_DENIED' } : undefined);
    await unfreeze(w, /had to lift a lock that was set outside Slack.*Set it in the console/);
  });
});
