import { describe, expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { personal } from '../sign-in/personal.js';
import { gate, world, type World, type WorldOptions } from '../world.js';
import { accounts, changing, previewed } from './changing.js';

const PROD = 'projects/live/locations/us/apps/card-support';
const EDITOR = { user: 'UEDITOR', channel: 'CGENERAL' };

const open = (options: WorldOptions = {}) => world({ ...options, google: { script: changing, ...options.google } });
const posts = (w: World, channel = 'CGENERAL') => w.slack.history(channel).map(({ text }) => text);
const heard = (w: World, wanted: string, channel?: string) =>
  expect.poll(() => posts(w, channel).join('\n')).toContain(wanted);

async function freeze(w: World) {
  await w.slack.command('/arc freeze', EDITOR);
  await heard(w, 'Editor froze');
}

async function unfreeze(w: World) {
  await w.slack.command('/arc unfreeze', EDITOR);
  await heard(w, 'Editor ended the freeze');
}

describe('a freeze that Google locks', () => {
  test('sets the lock with a mask and an etag, stops running turns, and tells the channel', async () => {
    const held = gate();
    const w = await open({ google: { script: (turn) => (turn.text('Working'), held.opened) } });
    const threads = [
      w.ask('one', 'UMEMBER'),
      w.slack.say({ text: 'two', user: 'UMEMBER', channel: w.slack.dm('UMEMBER') }),
    ];
    for (const thread of threads) await w.shown(thread, 'Working');
    await freeze(w);

    expect(w.google.app.locked).toBe(true);
    expect(w.callsTo('apps.patch')).toMatchObject([
      { query: { updateMask: 'locked,metadata' }, body: { locked: true, etag: expect.any(String) } },
    ]);
    expect(posts(w).at(-1)).toMatch(/Google has locked it.*Questions still work.*Stopping 2 running turns/);
    for (const thread of threads) {
      await w.shown(thread, 'Stopped by Editor');
      expect(w.text(thread)).toContain('Editor froze the app');
    }
    expect(w.audit('freeze')).toMatchObject([{ user: 'UEDITOR', app: DEFAULT_APP, outcome: 'lock on' }]);
    held.open();
  });

  test('lets questions through, and lasts across a restart until it is ended', async () => {
    const w = await open();
    await freeze(w);
    await w.restart();
    await w.shown(w.ask('explain', 'UMEMBER'), 'Done');
    await w.slack.command('/arc freeze', EDITOR);
    await w.told('UEDITOR', 'Editor has already frozen');
    await unfreeze(w);
    expect(w.google.app.locked).toBe(false);
    await w.offering(w.ask('change'), 'Undo');
  });

  test('Approve explains it, and the card can be approved afterwards', async () => {
    const w = await open();
    const thread = w.ask('ask first', 'UMEMBER');
    const card = await w.offering(thread, 'Approve');
    await freeze(w);
    await w.slack.click(card, 'Approve');
    await w.told('UEDITOR', 'Editor has frozen this app');
    expect(w.google.turns).toHaveLength(1);

    await unfreeze(w);
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    await w.offering(thread, 'Undo');
  });

  test('Undo, Restore and a Roll back from before it explain it, and send nothing', async () => {
    const w = await open();
    w.google.deploy('phone-line', w.google.saveVersion('Release 1'));
    const thread = w.ask('deploy');
    await w.slack.click(await w.offering(thread, 'Roll back'), 'Roll back');
    const release = await w.offering(thread, 'Cancel');
    const { receipt, preview } = await previewed(w);
    await freeze(w);
    const refusals = () => w.slack.ephemerals('UEDITOR').filter(({ text }) => text.includes('has frozen this app'));
    await w.slack.click(release, 'Roll back');
    await w.slack.click(receipt, 'Undo');
    await w.slack.click(preview, 'Restore');
    await expect.poll(refusals).toHaveLength(3);
    expect([...w.callsTo('versions.restore'), ...w.callsTo('deployments.patch')]).toEqual([]);
    expect(w.audit('refusal').map(({ outcome }) => outcome)).toEqual(['frozen', 'frozen', 'frozen']);
  });

  test('an Undo that was waiting for a turn does not run once the freeze has stopped that turn', async () => {
    const w = await open();
    const { thread, preview } = await previewed(w);
    const held = gate();
    w.google.script = (turn) => (turn.text('Working'), held.opened);
    await w.shown(w.ask('slow'), 'Working');
    await w.slack.click(preview, 'Restore');
    await expect.poll(() => w.labels(thread)).not.toContain('Restore');
    await freeze(w);
    await w.shown(thread, 'Editor has frozen this app');
    expect(w.callsTo('versions.restore')).toEqual([]);
    held.open();
  });

  test.each(['full', 'bare'] as const)(
    'a %s changelog entry of the lock is the editor’s, and no Undo would discard it',
    async (lockLog) => {
      const w = await open({ google: { lockLog } });
      const thread = w.ask('change');
      const receipt = await w.offering(thread, 'Undo');
      await freeze(w);
      await unfreeze(w);
      await w.offering(w.ask('tighten'), 'Undo');
      await expect.poll(() => accounts(w).slice(1, 3)).toEqual(['freeze UEDITOR', 'freeze UEDITOR']);
      await w.slack.click(receipt, 'Undo');
      expect((await w.offering(thread, 'Restore')).text).not.toMatch(/app “Card Support”/);
    },
  );

  test('a lost answer is settled by reading the app', async () => {
    const w = await open();
    w.google.fault = ({ method }) => (method === 'apps.patch' ? { drop: true, after: true } : undefined);
    await freeze(w);
    expect(posts(w).at(-1)).toContain('Google has locked it');
    await unfreeze(w);
    expect(w.google.app.locked).toBe(false);
  });

  test('an edit of the app just before the lock does not keep it off', async () => {
    const w = await open();
    w.google.fault = ({ method }) => {
      if (method === 'apps.patch' && w.callsTo(method).length === 1) w.google.change('app', { description: 'New' });
      return undefined;
    };
    await freeze(w);
    expect(w.google.app.locked).toBe(true);
  });

  test('a restart in the middle finishes it, and the channel hears once', async () => {
    const w = await open();
    const held = gate();
    w.google.fault = ({ method }) => (method === 'apps.patch' ? held.opened.then(() => undefined) : undefined);
    await w.slack.command('/arc freeze', EDITOR);
    await expect.poll(() => w.callsTo('apps.patch')).toHaveLength(1);
    await w.stop();
    held.open();
    await w.start();
    await heard(w, 'Google has locked it');
    await unfreeze(w);
    expect(w.google.app.locked).toBe(false);
    expect(posts(w)).toHaveLength(2);
  });
});

describe('where Google will not lock', () => {
  test.each<[string, (w: World) => unknown, string]>([
    ['it denies the permission', (w) => w.google.denied.add('ces.apps.update'), 'the role arcSlack from docs/setup.md'],
    ['it answers well and does nothing', (w) => (w.google.behaviour.lockPatch = 'nothing'), 'Google did not lock it'],
    [
      'it hangs',
      (w) => (w.google.fault = ({ method }) => (method.startsWith('apps.') ? { delayMs: 60_000 } : undefined)),
      'could not check',
    ],
  ])('the bot refuses every request itself when %s', async (name, spoil, why) => {
    const w = await open({ timing: name === 'it hangs' ? { lockCallMs: 50 } : {} });
    spoil(w);
    await freeze(w);
    expect(posts(w).at(-1)).toMatch(/the console (is|may) still (be )?open/);
    expect(posts(w).at(-1)).toContain(why);

    const thread = w.ask('explain', 'UMEMBER');
    await w.shown(thread, /Editor has frozen this app.*The console may still be open/);
    expect(w.google.turns).toEqual([]);
    await unfreeze(w);
    await w.slack.click(await w.offering(thread, 'Retry'), 'Retry', 'UMEMBER');
    await w.shown(thread, 'Done');
  });

  test('a lock that will not come off is said to be still on', async () => {
    const w = await open({ google: { lockPatch: 'onlyLocks' } });
    await freeze(w);
    await unfreeze(w);
    expect(posts(w).at(-1)).toContain('Google’s lock is still on');
  });
});

describe('a lock from elsewhere', () => {
  test('shows in status and on App Home, as a freeze does', async () => {
    const w = await open();
    w.google.app.setLock(true, 'colleague@example.com');
    await w.slack.command('/arc status', { user: 'UMEMBER', channel: 'CGENERAL' });
    await w.told('UMEMBER', 'is locked in CX Agent Studio');
    await w.slack.openTab('home', 'UMEMBER');
    await expect.poll(() => w.slack.home('UMEMBER')?.text).toContain('is locked in CX Agent Studio');

    await freeze(w);
    await w.slack.openTab('home', 'UMEMBER');
    await expect.poll(() => w.slack.home('UMEMBER')?.text).toContain('is frozen by Editor');
    const thread = w.ask('explain');
    await w.finished(thread);
    w.slack.say({ text: '@Arc status', user: 'UEDITOR', thread });
    await w.told('UEDITOR', 'is frozen by Editor');
  });

  test('is not read again each time that App Home refreshes itself', async () => {
    const w = await open();
    w.google.app.setLock(true, 'colleague@example.com');
    await w.slack.openTab('home', 'UMEMBER');
    await expect.poll(() => w.slack.home('UMEMBER')?.text).toContain('is locked');
    // The turn reads the app too, but whole.
    const lockReads = () => w.callsTo('apps.get').filter(({ query }) => query.fields?.includes('locked'));
    const reads = lockReads().length;
    expect(reads).toBeGreaterThan(0);
    w.ask('explain it all', 'UMEMBER');
    await expect.poll(() => w.slack.home('UMEMBER')?.text).toMatch(/is locked[^]*explain it all/);
    expect(lockReads()).toHaveLength(reads);
  });

  test('outlasts the freeze, and is lifted only by a second, deliberate step', async () => {
    const w = await open();
    w.google.app.setLock(true, 'colleague@example.com');
    await freeze(w);
    await unfreeze(w);
    expect(posts(w).at(-1)).toContain('it was set outside Slack');
    expect(w.callsTo('apps.patch')).toEqual([]);

    await w.slack.command('/arc unfreeze', EDITOR);
    await w.slack.click(await w.told('UEDITOR', 'not frozen from Slack'), 'Lift the lock');
    await heard(w, 'Editor lifted Google’s lock');
    expect(w.google.app.locked).toBe(false);
  });

  test('status tells when the lock of a freeze was lifted in the console, and freeze sets it again', async () => {
    const w = await open();
    await freeze(w);
    w.google.app.setLock(false, 'colleague@example.com');
    await w.slack.command('/arc status', EDITOR);
    await w.told('UEDITOR', 'has been lifted outside Slack');
    await w.shown(w.ask('change', 'UMEMBER'), /Editor has frozen this app.*takes no requests/);
    expect(w.google.turns).toEqual([]);
    await w.slack.command('/arc freeze', EDITOR);
    await expect.poll(() => w.google.app.locked).toBe(true);
  });
});

describe('the command', () => {
  test('with more words it asks whether they are a reason or a question', async () => {
    const w = await open();
    await w.slack.command('/arc freeze a card when it is lost', EDITOR);
    await w.slack.click(await w.told('UEDITOR', 'with the reason “a card when it is lost”'), 'Ask Arc');
    await expect.poll(w.sent).toEqual(['freeze a card when it is lost']);
    expect(w.google.app.locked).toBe(false);

    await w.slack.command('/arc freeze bad release <!channel>', EDITOR);
    const offer = await w.told('UEDITOR', 'bad release');
    await w.slack.click(offer, offer.buttons[0]!.label);
    await heard(w, ': “bad release <!channel>”');
    expect(w.slack.pings).toEqual([]);
  });

  test('its button counts once when pressed twice, and works again after the freeze has ended', async () => {
    const w = await open();
    await w.slack.command('/arc freeze bad release', EDITOR);
    const offer = await w.told('UEDITOR', 'bad release');
    const press = () => w.slack.click(offer, offer.buttons[0]!.label);
    await Promise.all([press(), press()]);
    await heard(w, 'Editor froze');
    await unfreeze(w);
    expect(posts(w)).toHaveLength(2);
    await press();
    await expect.poll(() => w.google.app.locked).toBe(true);
  });

  test('an editor who is not signed in can still switch the bot off', async () => {
    const w = await personal({ signedIn: ['UMEMBER'] });
    await freeze(w);
    expect(posts(w).at(-1)).toMatch(/refuses every request[^]*\/arc login/);
    await w.shown(w.ask('explain', 'UMEMBER'), 'Editor has frozen this app');
    expect(w.callsTo('apps.patch')).toEqual([]);
  });

  test('is for editors, and leaves a member their question', async () => {
    const w = await open();
    const member = { user: 'UMEMBER', channel: 'CGENERAL' };
    for (const word of ['freeze', 'unfreeze']) await w.slack.command(`/arc ${word}`, member);
    await expect.poll(() => w.audit('refusal').map(({ outcome }) => outcome)).toEqual(['not-editor', 'not-editor']);
    await w.slack.command('/arc freeze a card', member);
    const offer = await w.told('UMEMBER', 'Only editors may freeze');
    expect(offer.buttons.map(({ label }) => label)).toEqual(['Ask Arc']);
    expect(w.callsTo('apps.patch')).toEqual([]);
  });

  test('takes an app’s name, and in a feed means the feed’s app', async () => {
    const w = await open({ env: { ARC_CONFIG: arcYml({ apps: { dev: { app: DEFAULT_APP }, prod: { app: PROD } } }) } });
    const prod = w.google.addApp(PROD, 'Card Support');
    await w.slack.command('/arc freeze PROD', EDITOR);
    await heard(w, 'Editor froze prod');
    await w.slack.command('/arc unfreeze prod', EDITOR);
    await heard(w, 'ended the freeze of prod');

    await w.slack.command('/arc watch prod', EDITOR);
    await heard(w, 'to follow prod');
    await w.slack.command('/arc freeze', EDITOR);
    await expect.poll(() => [w.google.app.locked, prod.locked]).toEqual([false, true]);
    await w.slack.command('/arc unfreeze', EDITOR);
    await expect.poll(() => prod.locked).toBe(false);
  });

  test('in an approvals channel it means that channel’s app, as the other commands there do', async () => {
    const apps = { dev: { app: DEFAULT_APP }, prod: { app: PROD, approvals: 'CGENERAL' } };
    const w = await open({ env: { ARC_CONFIG: arcYml({ apps }) } });
    const prod = w.google.addApp(PROD, 'Card Support');
    await w.slack.command('/arc freeze', EDITOR);
    await heard(w, 'Editor froze prod');
    expect(w.google.app.locked).toBe(false);
    await w.slack.command('/arc status', EDITOR);
    await w.told('UEDITOR', /prod.* is frozen by Editor/);
    await w.slack.command('/arc digest', EDITOR);
    await w.told('UEDITOR', '/arc changes prod');
    // Nobody has asked anything of the app yet, so the ledger has no row for the lock.
    await w.slack.command('/arc changes Prod', EDITOR);
    await w.told('UEDITOR', /Recent changes.*prod.*Editor, from Slack.*Locked app/s);
    await w.slack.command('/arc unfreeze', EDITOR);
    await expect.poll(() => prod.locked).toBe(false);
  });

  test('it works in an approvals channel that the app’s channels leave out, and a shared name is refused', async () => {
    const apps = { dev: { app: DEFAULT_APP }, prod: { app: PROD, approvals: 'CGENERAL', channels: ['CPRIVATE'] } };
    const w = await open({ env: { ARC_CONFIG: arcYml({ apps }) } });
    const prod = w.google.addApp(PROD, 'Card Support');
    await w.slack.command('/arc freeze', EDITOR);
    await heard(w, 'Editor froze prod');
    await w.slack.command('/arc unfreeze Card Support', EDITOR);
    await w.told('UEDITOR', 'Several apps have that name');
    await w.slack.command('/arc unfreeze', EDITOR);
    await expect.poll(() => prod.locked).toBe(false);
    expect(w.sent()).toEqual([]);
  });

  test('where everybody signs in, the lock is set under the editor’s own account', async () => {
    const w = await personal({ signedIn: ['UEDITOR'] });
    await freeze(w);
    expect(w.callsTo('apps.patch').map(({ caller }) => caller)).toEqual(['editor@example.com']);
  });
});
