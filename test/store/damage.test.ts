import { expect, test } from 'vitest';
import { seal } from '../../src/runtime/stored.js';
import { BOT_USER } from '../../src/sandbox/slack/workspace.js';
import { textContent } from '../../src/slack/events/content.js';
import { FORMAT_VERSION } from '../../src/store/store.js';
import { approving } from '../bot/approving.js';
import { addLine, AGENT, changing, GUARDRAIL, previewed } from '../bot/changing.js';
import { item, items, watch } from '../feed/watching.js';
import { personal } from '../sign-in/personal.js';
import { gate, type WorldOptions } from '../world.js';
import { DAMAGED, damageSuite, laneOf, OWNER, TORN } from './damage.js';
import { site, sqlite, type Site } from './engine.js';
import { DELETE, devThread } from './vanishing.js';

damageSuite(sqlite);

const damaged = async (apps?: object, options?: WorldOptions) => site(await sqlite(), apps, { ...DAMAGED, ...options });

async function restartWithTorn(w: Site, key: string) {
  await w.spoil('records', key, TORN);
  await w.start();
}

test('with several apps a damaged thread asks, whatever its channel uses', async () => {
  const w = await damaged({});
  const thread = await devThread(w);
  await w.answer('/arc use prod');
  await restartWithTorn(w, `lane:${laneOf(thread)}`);
  w.slack.say({ text: DELETE, thread });
  await w.slack.click(await w.offering(thread, 'Send to dev'), 'Send to dev');
  await w.finished(thread, 2);
  expect([w.apps(), w.dms()]).toEqual([['dev', 'dev'], []]);
});

test('a damaged choice of app asks, until an editor chooses again', async () => {
  const w = await damaged({});
  await devThread(w);
  await restartWithTorn(w, 'binding:CGENERAL');
  await w.shown(w.ask(DELETE), 'which app this channel uses');
  await w.answer('/arc use dev');
  await w.finished(w.ask('hello'));
  expect(w.apps()).toEqual(['dev', 'dev']);
});

test('a message that a crash left in the inbox of a damaged thread is not sent again', async () => {
  const w = await damaged();
  const thread = w.ask('first');
  await w.finished(thread);
  await w.spoil('records', `lane:${laneOf(thread)}`, TORN);
  const entry = {
    kind: 'message',
    user: 'UEDITOR',
    channel: thread.channel,
    ts: thread.ts,
    content: textContent(`<@${BOT_USER}> first`),
  };
  await w.inStore(({ inbox }) => inbox.add(laneOf(thread), 'left', seal(entry)));
  await w.start();
  await w.shown(thread, 'Arc may have had it already');
  expect(w.sent()).toEqual(['first']);
});

test.each(['damaged', 'vanished'])('an editor’s words in a thread that is %s still bar them', async (loss) => {
  const w = await approving({}, DAMAGED);
  const engine = await sqlite();
  const thread = w.ask('think about the greeting');
  await w.finished(thread);
  await w.stop();
  if (loss === 'vanished') await engine.wipe(w.env.ARC_DATA_DIR);
  else await engine.spoil(w.env.ARC_DATA_DIR, 'records', `lane:${laneOf(thread)}`, Buffer.from(TORN));
  await w.start();
  w.slack.say({ text: '@Arc ask first', user: 'UMEMBER', thread });
  const card = await w.offering(thread, 'Approve');
  expect(card.text).toMatch(/Nobody can approve this.*no longer knows/);
  await w.slack.click(card, 'Approve');
  await w.told('UEDITOR', 'no longer knows');
  expect(w.answers()).toEqual([]);

  await w.slack.click(card, 'Decline');
  await w.shown(thread, 'Declined by Editor');
  w.slack.say({ text: '@Arc ask first', thread });
  await w.shown(thread, /Declined by Editor.*Arc wants to/s);
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve', 'ULEAD');
  await w.offering(thread, 'Undo');
  w.slack.say({ text: '@Arc ask first', user: 'UMEMBER', thread });
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await expect.poll(w.answers).toEqual([false, true, true]);
});

test('a card stops saying frozen when a damaged freeze ends', async () => {
  const w = await damaged();
  const thread = w.ask('ask first');
  await w.offering(thread, 'Approve');
  await w.answer('/arc freeze');
  await w.shown(thread, 'has frozen this app');
  await restartWithTorn(w, 'freeze:');
  await w.answer('/arc unfreeze');
  await w.shown(thread, 'ended the freeze');
  await expect.poll(() => w.text(thread)).not.toContain('has frozen this app');
});

test('the buttons of a damaged thread are dead, and its turn holds up no Undo', async () => {
  const end = gate();
  const w = await damaged(undefined, {
    google: { script: (turn) => (turn.message === 'slow' ? turn.wait(end.opened) : changing(turn)) },
  });
  const thread = w.ask('change');
  const receipt = await w.offering(thread, 'Undo');
  w.slack.say({ text: 'slow', thread });
  await expect.poll(w.sent).toHaveLength(2);
  await restartWithTorn(w, `lane:${laneOf(thread)}`);
  end.open();
  await w.shown(thread, 'was damaged');
  await w.slack.click(receipt, 'Undo');
  await w.told('UEDITOR', 'no longer active');
  const other = await previewed(w);
  await w.slack.click(other.preview, 'Restore');
  await w.shown(other.thread, 'Restored by Editor');
});

test('after an app’s record is damaged its editors are told, and receipts and Undo go on', async () => {
  const w = await damaged();
  const first = w.ask('change');
  await w.offering(first, 'Undo');
  await restartWithTorn(w, `lane:${OWNER}`);
  const { thread, preview } = await previewed(w);
  await w.slack.click(preview, 'Restore');
  await w.shown(thread, 'Restored by Editor');
  await w.dmed('account of the changes');
  expect(w.dms()).toHaveLength(1);
  expect(w.slack.replies(first)).toHaveLength(2);
  expect(await w.metrics()).toContain('arc_slack_damaged_values_total{kind="app"} 1\n');
});

test('an Undo that the damaged owner had is in doubt, and its thread takes turns again', async () => {
  const end = gate();
  const w = await damaged(undefined, {
    google: { script: (turn) => (turn.message === 'slow' ? turn.wait(end.opened) : changing(turn)) },
  });
  const { thread, preview } = await previewed(w);
  w.ask('slow');
  await expect.poll(w.sent).toHaveLength(2);
  await w.slack.click(preview, 'Restore');
  await w.shown(thread, 'It waits');
  await restartWithTorn(w, `lane:${OWNER}`);
  end.open();
  await w.shown(thread, 'not known whether');
  w.slack.say({ text: 'hello', thread });
  await w.finished(thread, 2);
  expect(w.callsTo('versions.restore')).toEqual([]);
});

test('an order that a crash left in the inbox of a damaged owner is not sent', async () => {
  const end = gate();
  const w = await damaged(undefined, {
    google: { script: (turn) => (turn.message === 'slow' ? turn.wait(end.opened) : changing(turn)) },
  });
  const { thread, preview } = await previewed(w);
  w.ask('slow');
  await expect.poll(w.sent).toHaveLength(2);
  await w.slack.click(preview, 'Restore');
  await w.shown(thread, 'It waits');
  await w.stop();
  await w.inStore(async ({ records, inbox }) => {
    const [job] = (await records.get(`lane:${OWNER}`)).value.jobs;
    await inbox.add(OWNER, 'left', seal({ ...job, kind: 'write' }));
  });
  await restartWithTorn(w, `lane:${OWNER}`);
  end.open();
  await w.shown(thread, 'not known whether');
  expect(w.callsTo('versions.restore')).toEqual([]);
});

test('a damaged status is written anew', async () => {
  const w = await damaged();
  await w.offering(w.ask('change'), 'Undo');
  await restartWithTorn(w, 'app-status:');
  await w.finished(w.ask('hello'));
  expect(await w.metrics()).toContain('arc_slack_damaged_values_total{kind="app-status"} 1\n');
});

test('a damaged record of the freeze commands does not keep the app frozen', async () => {
  const w = await damaged();
  await w.answer('/arc freeze');
  await expect.poll(() => w.slack.history().at(-1)?.text).toContain('Google has locked it');
  await restartWithTorn(w, 'lane:freeze:');
  await w.answer('/arc unfreeze');
  await expect.poll(() => w.slack.history().at(-1)?.text).toMatch(/ended the freeze.*can be changed again/);
  await w.dmed('commands to freeze and unfreeze');
});

test('a feed goes on after damage to its reader, and ends aloud after damage to its watch', async () => {
  const w = await damaged(undefined, { timing: { feedMs: 80 } });
  await watch(w);
  await restartWithTorn(w, 'lane:feed:');
  await item(w, 'an item may be missing');
  w.google.change(AGENT, addLine('One.'));
  await item(w, 'outside Slack');
  await restartWithTorn(w, 'lane:watch:');
  w.google.change(GUARDRAIL, { description: 'Two.' });
  await item(w, 'the feed has ended');
  expect(await w.answer('/arc unwatch', 'UEDITOR', 'CFEED')).toContain('follows no app');
  expect(items(w)).toHaveLength(3);
});

test('a command that a crash left at a damaged desk does not start a second thread', async () => {
  const w = await damaged(undefined, { stopped: true });
  const desk = 'desk:T1:CGENERAL:event';
  await w.inStore(async ({ records, inbox }) => {
    await records.set(`lane:${desk}`, seal({ handled: 5 }));
    await inbox.add(desk, 'event', seal({ kind: 'command', user: 'UEDITOR', channel: 'CGENERAL', text: 'a question' }));
  });
  await w.start();
  await w.mailed('UEDITOR', 'may be half done');
  await w.finished(w.ask('another'));
  expect(w.sent()).toEqual(['another']);
});

test('the button of a damaged archived panel says that it is dead', async () => {
  const w = await damaged();
  const thread = w.ask('change');
  const receipt = await w.offering(thread, 'Undo');
  await w.finished(w.ask('hello'));
  await restartWithTorn(w, `panel:CGENERAL:${thread.ts}`);
  await w.slack.click(receipt, 'Undo');
  await w.told('UEDITOR', 'no longer active');
  expect(await w.metrics()).toContain('arc_slack_damaged_values_total{kind="panel"}');
});

test('a damaged stop stops what was asked before it was found, and nothing later', async () => {
  const w = await damaged();
  await w.answer('/arc stop');
  await restartWithTorn(w, 'stopped:');
  await w.shown(w.ask('early'), 'Stopped');
  await w.dmed('when you last said stop');
  await w.finished(w.ask('late'));
  expect(w.sent()).toEqual(['late']);
});

test('a damaged sign-in signs its person out and tells them, and no copy of a token is kept', async () => {
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'], ...DAMAGED });
  const engine = await sqlite();
  await w.stop();
  for (const key of ['account:UMEMBER', 'token:'])
    await engine.spoil(w.env.ARC_DATA_DIR, 'records', key, Buffer.from(TORN));
  await w.start();
  for (const user of ['UEDITOR', 'UMEMBER']) {
    const thread = w.ask('hello', user);
    await w.signIn(user);
    await w.finished(thread);
  }
  expect(w.slack.history(w.slack.dm('UMEMBER')).map(({ text }) => text)).toContainEqual(
    expect.stringContaining('was damaged'),
  );
  await w.stop();
  expect(await engine.spoil(w.env.ARC_DATA_DIR, 'records', 'damaged:token:', Buffer.from(''))).toBe(0);
});

test('with every value in the store damaged at once, the bot still works', async () => {
  const w = await damaged(undefined, { timing: { feedMs: 80 } });
  await watch(w);
  const old = await previewed(w);
  await w.spoil('boards', '', TORN);
  await restartWithTorn(w, '');
  w.slack.say({ text: 'change', thread: old.thread });
  await w.finished(old.thread, 2);
  const { thread, preview } = await previewed(w);
  await w.slack.click(preview, 'Restore');
  await w.shown(thread, 'Restored by Editor');
  expect(await w.answer('/arc changes')).toContain('Front');
  expect(w.logs.filter(({ severity, message }) => severity === 'ERROR' && !message.includes('set aside'))).toEqual([]);
});

test('a value of a later format is no damage: it stays as it is', async () => {
  const w = await site(await sqlite());
  const thread = w.ask('first');
  await w.finished(thread);
  const later = { format: FORMAT_VERSION + 1, value: { unheardOf: true } };
  await w.spoil('records', `lane:${laneOf(thread)}`, JSON.stringify({ value: later }));
  await w.start();
  w.slack.say({ text: 'second', thread });
  await expect.poll(() => JSON.stringify(w.logs)).toContain('needs a later release');
  expect(await w.metrics()).not.toContain('arc_slack_damaged_values_total{');
  await w.stop();
  expect(await w.inStore(({ records }) => records.get(`lane:${laneOf(thread)}`))).toEqual(later);
});
