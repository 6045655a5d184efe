import { expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { changing, previewed } from '../bot/changing.js';
import { DAY_MS, later } from '../clock.js';
import { item, items, looked, watching } from '../feed/watching.js';
import { releasingIn, tick } from '../releases/releasing.js';
import { personal } from '../sign-in/personal.js';
import { gate, world } from '../world.js';
import { backups } from './bots.js';

test('a digest that fell due since the backup does not come again', async () => {
  const w = await watching();
  const backup = backups(w);
  await looked(w);
  await backup.take();
  await w.stop();
  later(8 * DAY_MS);
  await w.start();
  await item(w, 'Card Support');
  await looked(w);
  await backup.restore();
  await looked(w, 12);
  expect(items(w)).toHaveLength(1);
});

test('a change since the backup counts as anybody’s in a release, whichever account it bears', async () => {
  const prod = { app: DEFAULT_APP, production: true, editors: ['UEDITOR', 'UOTHER'], users: ['UMEMBER'] };
  const env = { ARC_APP: '', ARC_CONFIG: arcYml({ apps: { prod } }) };
  const w = releasingIn(
    await personal({ signedIn: ['UEDITOR', 'UMEMBER', 'UOTHER'], env, google: { script: changing } }),
  );
  await w.ship('Release 1');
  const backup = backups(w);
  await backup.take();
  await tick();
  await w.change('UMEMBER');
  await backup.restore();
  expect((await w.request()).request.text).toContain('It takes both');
});

test('a sign-in is restored, unless it was ended since', async () => {
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'] });
  const backup = backups(w);
  await backup.take();
  await w.slack.command('/arc logout', { user: 'UMEMBER' });
  await w.told('UMEMBER', /signed out/i);
  await backup.restore();
  await w.shown(w.ask('mine', 'UMEMBER'), /sign(s|ed)?.in/i);
  await w.finished(w.ask('hello'));
  expect(w.sent()).toEqual(['hello']);
});

test('an Undo that its owner had yet to send is neither sent nor reported again', async () => {
  const end = gate();
  const w = await world({
    google: { script: async (turn) => (turn.message === 'slow' && (await turn.wait(end.opened)), changing(turn)) },
  });
  const { thread, preview } = await previewed(w);
  const other = w.ask('slow');
  await expect.poll(w.sent).toHaveLength(2);
  await w.slack.click(preview, 'Restore');
  await w.shown(thread, /[Ww]aiting|waits/);
  const backup = backups(w);
  await backup.take();
  end.open();
  await w.finished(other);
  await w.shown(thread, /[Rr]estored/);
  await w.stop();
  const [shown, audited] = [w.text(thread), w.audit('undo').length];
  await backup.restore();
  await w.offering(w.ask('tighten'), 'Undo');
  expect([w.text(thread), w.audit('undo').length, w.callsTo('versions.restore').length]).toEqual([shown, audited, 1]);
});

test('a freeze that was under way in the backup does not lock the app again', async () => {
  const w = await world();
  const [reached, end] = [gate(), gate()];
  w.google.fault = (call) => (call.method === 'apps.patch' ? (reached.open(), end.opened) : undefined);
  await w.slack.command('/arc freeze');
  await reached.opened;
  const backup = backups(w);
  await backup.take();
  end.open();
  await expect.poll(() => w.slack.history().at(-1)?.text).toContain('Google has locked it');
  await w.slack.command('/arc unfreeze');
  await expect.poll(() => w.slack.history()).toHaveLength(2);
  await w.stop();
  const patches = w.callsTo('apps.patch').length;
  await backup.restore();
  await w.shown(w.ask('hello', 'UEDITOR', w.slack.dm('UEDITOR')), 'frozen');
  expect([w.callsTo('apps.patch').length, w.slack.history().length]).toEqual([patches, 2]);
});
