import { expect, test } from 'vitest';
import { changing, previewed } from '../bot/changing.js';
import { DAY_MS, later } from '../clock.js';
import { item, items, looked, watching } from '../feed/watching.js';
import { releasing, tick } from '../releases/releasing.js';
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

test('an editor cannot release alone what they had Arc change since the backup', async () => {
  const w = await releasing();
  await w.finished(w.ask('hello'));
  const backup = backups(w);
  await backup.take();
  await tick();
  await w.change('UEDITOR');
  await backup.restore();
  const { request } = await w.request();
  expect(request.text).toContain('It takes both Editor and Lead');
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
