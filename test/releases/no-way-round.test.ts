import { expect, test } from 'vitest';
import { previewed } from '../bot/changing.js';
import { gate } from '../world.js';
import { labelsOf, releasing, served } from './releasing.js';

const LIVE = /“Web preview” serves the draft.*\/arc release pins it.*list web-preview under previews/;

test.each([
  [{ tool: 'update_deployment' }],
  [{ tool: 'create_deployment' }],
  [{ tool: 'delete_deployment' }],
  [{ tool: 'deploy_app' }],
])('on a production app the card %j offers the release in place of Approve, and Arc is told', async (card) => {
  const w = await releasing();
  await w.change();
  w.google.script = (turn) => (turn.answer ? turn.text('Understood.') : turn.card(card));
  const thread = w.ask('ship it', 'UMEMBER');
  const shown = await w.offering(thread, 'Release…');
  expect([labelsOf(shown), w.posts()]).toEqual([['Release…', 'Decline', 'Reply…', 'Withdraw'], []]);
  // As on a card that an earlier release posted.
  const [first] = shown.buttons;
  await w.slack.interact({
    type: 'block_actions',
    user: { id: 'ULEAD' },
    channel: { id: 'CGENERAL' },
    container: { type: 'message', channel_id: 'CGENERAL', message_ts: shown.ts },
    trigger_id: 'old',
    actions: [{ type: 'button', action_id: 'arc_approve', value: first!.value, action_ts: '1.1' }],
  });
  await w.told('ULEAD', 'moves only by a release');
  await w.slack.click(shown, 'Release…', 'UMEMBER');
  await w.shown(thread, 'Member chose a release in its place');
  expect((await w.copy()).text).toContain('Say hello warmly');
  expect(w.answers()).toEqual([false]);
  expect(w.sent().at(-1)).toContain('you cannot create, change or delete a deployment');
});

test('elsewhere such a card offers both', async () => {
  const w = await releasing({ production: false });
  w.google.script = (turn) => (turn.answer ? turn.text('Done.') : turn.card({ tool: 'update_deployment' }));
  const thread = w.ask('ship it');
  const card = await w.offering(thread, 'Approve');
  await w.slack.click(card, 'Release…');
  await w.told('UEDITOR', 'nothing to release');
  await w.slack.click(card, 'Approve');
  await expect.poll(() => w.answers()).toEqual([true]);
});

test.each([true, false])(
  'if a turn moves it all the same, its editors are mentioned before the turn ends, once (entries with bodies: %s)',
  async (logDeploymentBodies) => {
    const w = await releasing({}, { google: { logDeploymentBodies } });
    const going = gate();
    w.google.script = async (turn) => {
      turn.deploy('phone-line', 'Sneaked');
      await going.opened;
      turn.text('Done');
    };
    const thread = w.inDm('do your best');
    const alarm = await w.copy('Roll back');
    expect(alarm.fallback).toMatch(/^<@UEDITOR>, <@ULEAD> 🚨 Arc has .*“Phone line”.*Member’s turn/);
    await w.slack.click(alarm, 'Roll back', 'ULEAD');
    await w.slack.click(await w.copy('Cancel'), 'Roll back', 'ULEAD');
    await expect.poll(() => served(w)).toBe('Release 1');
    going.open();
    await w.shown(thread, 'Updated deployment');
    expect(w.posts().filter((text) => text.includes('🚨'))).toHaveLength(1);
  },
);

test('from a DM, with no approvals channel, each editor is told in their own', async () => {
  const w = await releasing({ approvals: undefined });
  w.inDm('deploy');
  await w.heard(/🚨.*\/arc rollback prod phone-line/, w.slack.dm('ULEAD'));
});

test('while a deployment serves the draft, requests, approvals and Undo are refused, until a release pins it', async () => {
  const w = await releasing();
  const { preview } = await previewed(w);
  const asked = w.ask('ask first', 'UMEMBER');
  const card = await w.offering(asked, 'Approve');
  w.google.deploy('web-preview', 'draft');

  await w.shown(w.ask('change'), LIVE);
  await w.slack.click(card, 'Approve');
  await w.told('UEDITOR', LIVE);
  await w.slack.click(preview, 'Restore', 'ULEAD');
  await w.told('ULEAD', LIVE);
  expect([w.sent(), w.callsTo('versions.restore')]).toEqual([['change', 'ask first'], []]);
  await w.slack.command('/arc status');
  await w.told('UEDITOR', /“Web preview” serves the draft.*requests are refused/);
  await w.slack.click(card, 'Decline');
  await expect.poll(() => w.answers()).toEqual([false]);

  const { thread, request } = await w.request('web-preview');
  expect(request.text).toMatch(/Nothing changes for callers(?!.*It takes)/s);
  await w.approve(request);
  expect((await w.shown(thread, /Approved by.*live on “Web preview”/)).buttons).toEqual([]);
  await w.change();
});

test('a move to the draft at the last moment is seen as the request leaves', async () => {
  const w = await releasing();
  w.google.fault = ({ method }) =>
    method === 'versions.create' ? void w.google.deploy('web-preview', 'draft') : undefined;
  await w.shown(w.ask('change'), LIVE);
  expect(w.sent()).toEqual([]);
});

test('a share of a split counts, and a deployment under previews does not', async () => {
  const w = await releasing({ previews: ['web-preview'] });
  w.google.deploy('web-preview', 'draft');
  await w.change();
  w.google.deploy('phone-line', { [w.first]: 99, draft: 1 });
  await w.shown(w.ask('change'), '“Phone line” serves the draft');
});

test('if the deployments cannot be read their last known state holds, and with none it refuses', async () => {
  const w = await releasing();
  const read = (isAllowed: boolean) => w.google.denied[isAllowed ? 'delete' : 'add']('ces.deployments.list');
  read(false);
  await w.shown(w.ask('hello'), 'cannot read this production app’s deployments');
  read(true);
  await w.finished(w.ask('one'));
  read(false);
  await w.restart();
  await w.finished(w.ask('two'));
  read(true);
  w.google.deploy('web-preview', 'draft');
  await w.shown(w.ask('hello'), LIVE);
  read(false);
  await w.shown(w.ask('hello'), LIVE);
  expect(w.sent()).toEqual(['one', 'two']);
});

test('a receipt does not say that callers hear a preview', async () => {
  const w = await releasing({ previews: ['web-preview'] });
  w.google.deploy('web-preview', 'draft');
  expect(w.text(await w.change())).not.toContain('Live');
});

test.each([
  ['at the press', 60_000, false],
  ['while it waits', 30, false],
  ['where the draft cannot be listed', 60_000, true],
])('an edit of a draft that callers hear is a move, which is seen %s', async (_, pollMs, isDenied) => {
  const w = await releasing({}, { timing: { pollMs } });
  w.google.deploy('phone-line', 'draft');
  if (isDenied) w.google.denied.add('ces.agents.list');
  const { thread, request } = await w.request();
  await w.edit('The fix.');
  if (pollMs > 1_000) await w.approve(request);
  await w.shown(
    thread,
    isDenied ? 'Nothing was released' : /takes those later changes away.*- The fix.*It takes both/s,
  );
  expect(w.patches()).toEqual([]);
});
