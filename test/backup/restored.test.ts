import { expect, test } from 'vitest';
import { seal } from '../../src/runtime/stored.js';
import { BOT_USER } from '../../src/sandbox/slack/workspace.js';
import { openStore } from '../../src/store/open.js';
import { addLine, AGENT, changing, GUARDRAIL, previewed } from '../bot/changing.js';
import { item, items, looked, watching } from '../feed/watching.js';
import { exported, settings } from '../journal/exporting.js';
import { releasing, tick } from '../releases/releasing.js';
import { sqlite } from '../store/engine.js';
import { world } from '../world.js';
import { backups, botSuite, busy } from './bots.js';

botSuite(sqlite, sqlite);

const STALE = 'no longer active';

test('a request that waited is held back, even where Slack shows no trace of it', async () => {
  const { w, thread, end } = await busy();
  const backup = backups(w);
  await w.stop();
  await backup.take();
  await backup.restore();
  end.open();
  await w.shown(thread, 'was not sent');
  expect(w.sent()).toEqual(['slow']);
  await w.slack.click(await w.offering(thread, 'Retry'), 'Retry');
  await w.offering(thread, 'Undo');
});

test('a card that was decided since is dead, and one that still waits works', async () => {
  const w = await world({ google: { script: changing } });
  const [decided, waiting] = [w.ask('ask first'), w.ask('ask first')];
  const cards = [await w.offering(decided, 'Approve'), await w.offering(waiting, 'Approve')];
  const backup = backups(w);
  await w.stop();
  await backup.take();
  await w.start();
  await w.slack.click(cards[0]!, 'Decline');
  await w.finished(decided, 2);
  await backup.restore();
  await w.slack.click(cards[0]!, 'Approve');
  await w.told('UEDITOR', STALE);
  expect(w.sent()).toHaveLength(3);
  await w.slack.click(cards[1]!, 'Approve');
  await w.offering(waiting, 'Undo');
});

test('an Undo that was confirmed since cannot be confirmed again', async () => {
  const w = await world({ google: { script: changing } });
  const { thread, preview } = await previewed(w);
  const backup = backups(w);
  await backup.take();
  await w.slack.click(preview, 'Restore');
  await w.shown(thread, /[Rr]estored/);
  await backup.restore();
  await w.slack.click(preview, 'Restore');
  await w.told('UEDITOR', STALE);
  expect(w.callsTo('versions.restore')).toHaveLength(1);
});

test('a release that was declined since cannot be approved, and holds up no other', async () => {
  const w = await releasing();
  await w.edit('New.');
  const { thread, request } = await w.request();
  const backup = backups(w);
  await backup.take();
  await w.slack.click(request, 'Decline');
  await w.shown(thread, 'Declined by');
  await backup.restore();
  await w.slack.click(request, 'Approve', 'ULEAD');
  await w.told('ULEAD', STALE);
  await w.request();
  expect(w.patches()).toEqual([]);
});

test('a feed repeats nothing, and reports what changes after the restore', async () => {
  const w = await watching();
  await w.offering(w.ask('change'), 'Undo');
  await looked(w);
  const backup = backups(w);
  await backup.take();
  await w.offering(w.ask('tighten'), 'Undo');
  w.google.change(AGENT, addLine('Before.'), 'before@example.com');
  await item(w, 'before@example.com');
  await looked(w);
  const [shown, audited] = [items(w).map(({ text }) => text), w.audit('changes').length];
  await backup.restore();
  await looked(w, 8);
  expect(items(w).map(({ text }) => text)).toEqual(shown);
  expect(w.audit('changes')).toHaveLength(audited);
  w.google.change(GUARDRAIL, () => ({ description: 'After.' }), 'after@example.com');
  await item(w, 'after@example.com');
  expect(items(w)).toHaveLength(shown.length + 1);
  expect(w.audit('changes').slice(audited)).toMatchObject([{ outcome: 'elsewhere', author: 'after@example.com' }]);
});

test('an export calls the changes since the backup unknown, and shows the gap', async () => {
  const w = await world({ env: settings(true), google: { script: changing }, stopped: true });
  w.google.deploy('phone-line', w.google.saveVersion('Release 1'));
  await w.start();
  await w.offering(w.ask('change'), 'Undo');
  const backup = backups(w);
  await backup.take();
  await tick();
  await w.offering(w.ask('tighten'), 'Undo');
  await backup.restore();
  const { rows, gaps } = await exported(w);
  expect(gaps).toContain('restored');
  expect(rows.filter((row) => /guardrail/i.test(JSON.stringify(row)))).toMatchObject([
    { Approval: 'unknown', Origin: 'unknown' },
  ]);
});

test('a freeze that was set since the backup stands', async () => {
  const w = await world({ google: { script: changing } });
  await w.finished(w.ask('hello'));
  const backup = backups(w);
  await backup.take();
  await w.slack.command('/arc freeze');
  await expect.poll(() => w.slack.history().at(-1)?.text).toContain('Google has locked it');
  await backup.restore();
  await expect
    .poll(() => w.slack.command('/arc status').then(() => w.slack.ephemerals('UEDITOR').at(-1)?.text), {
      interval: 500,
    })
    .toContain('restored from a backup');
  await w.slack.command('/arc unfreeze');
  await expect.poll(() => w.slack.history().at(-1)?.text).toMatch(/ended the freeze|unfr/);
});

test('a thread that began after the backup goes on in its session', async () => {
  const w = await world();
  await w.finished(w.ask('hello'));
  const backup = backups(w);
  await backup.take();
  const thread = w.ask('newer');
  await w.finished(thread);
  await backup.restore();
  w.slack.say({ text: 'and then', thread });
  await w.finished(thread, 2);
  expect(w.google.turns[2]!.session).toBe(w.google.turns[1]!.session);
  expect(w.logs.filter(({ message }) => message.includes('vanished'))).toEqual([]);
});

test('a restore after a start on an empty store is no second loss', async () => {
  const w = await world();
  await w.finished(w.ask('hello'));
  const backup = backups(w);
  await backup.take();
  await w.stop();
  await (await sqlite()).wipe(w.env.ARC_DATA_DIR);
  await w.start();
  await backup.restore();
  expect(w.logs.filter(({ message }) => message.includes('vanished'))).toHaveLength(1);
});

test('a message and a command that were still in their inboxes are not taken twice', async () => {
  const w = await world({ google: { script: changing } });
  await w.finished(w.ask('hello'));
  await w.stop();
  const thread = w.slack.say({ text: 'a question' });
  const dataDir = w.env.ARC_DATA_DIR;
  const store = await openStore({ dataDir, onError: () => {} });
  const content = { text: `<@${BOT_USER}> a question`, files: [], quotes: [], skipped: [] };
  const origin = { user: 'UEDITOR', channel: 'CGENERAL', receivedAt: Date.now() };
  await store.inbox.add(
    'desk:T1:CGENERAL:one',
    'one',
    seal({ ...origin, kind: 'command', text: 'what is this app for?' }),
  );
  await store.inbox.add(
    `thread:T1:CGENERAL:${thread.ts}`,
    thread.ts,
    seal({ ...origin, ts: thread.ts, kind: 'message', content }),
  );
  await store.close();
  const backup = backups(w);
  await backup.take();
  await w.start();
  await expect.poll(w.sent).toHaveLength(3);
  await w.finished(thread);
  await w.finished(w.slack.history().at(-1)!);
  const shown = () => w.slack.history().flatMap((root) => [root, ...w.slack.replies(root)].map(({ text }) => text));
  const before = shown();
  await backup.restore();
  await w.finished(w.ask('hello', 'UMEMBER', w.slack.dm('UMEMBER')));
  expect([w.sent().length, shown()]).toEqual([4, before]);
});
