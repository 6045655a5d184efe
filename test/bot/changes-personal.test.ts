import { expect, test } from 'vitest';
import { personal } from '../sign-in/personal.js';
import { gate } from '../world.js';
import { accounts, addLine, AGENT, changing } from './changing.js';

const signedIn = ['UEDITOR', 'UMEMBER'];

test("two people's changes to one agent at one time are told apart by their authors", async () => {
  const [begun, changed] = [gate(), gate()];
  const w = await personal({ signedIn });
  w.google.script = async (turn) => {
    if (turn.message === 'first') await turn.wait(begun.opened);
    turn.change(AGENT, addLine(`By the ${turn.message}`));
    (turn.message === 'first' ? changed : begun).open();
    await turn.wait(changed.opened);
  };
  const first = w.ask('first');
  await expect.poll(w.sent).toHaveLength(1);
  const second = w.ask('second', 'UMEMBER');
  expect((await w.offering(first, 'Undo')).text.match(/\+ By the \w+|cannot tell/g)).toEqual(['+ By the first']);
  expect((await w.offering(second, 'Undo')).text.match(/\+ By the \w+|cannot tell/g)).toEqual(['+ By the second']);
  w.google.change(AGENT, addLine('By hand'), 'member@example.com').createTime = new Date(
    Date.now() + 10_000,
  ).toISOString();
  await w.slack.command('/arc changes');
  await w.told('UEDITOR', 'Member, outside Slack');
});

test('a first change is its turn’s though it is read before its call is heard of, as after a crash', async () => {
  const heard = gate();
  const w = await personal({ signedIn, google: { script: changing } });
  await w.offering(w.ask('change'), 'Undo');
  // The member then saves no restore point, which would tell their account.
  await w.finished(w.ask('explain'));
  w.google.script = async (turn) => {
    if (turn.message !== 'unheard') return changing(turn);
    await turn.wait(heard.opened);
    turn.tool('update_agent');
  };
  const thread = w.ask('unheard', 'UMEMBER');
  await expect.poll(w.sent).toHaveLength(3);
  w.google.change(AGENT, addLine('Unheard'), 'member@example.com');
  await w.offering(w.ask('tighten'), 'Undo');
  heard.open();
  await w.shown(thread, '+ Unheard');
  await expect.poll(() => accounts(w)[1]).toBe('unapproved changes UMEMBER');
});

test("an Undo is the decider's, at Google too", async () => {
  const w = await personal({ signedIn, google: { script: changing } });
  const thread = w.ask('change', 'UMEMBER');
  await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
  await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
  await w.shown(thread, 'Restored by Editor');
  expect(w.callers('versions.restore')).toEqual(['editor@example.com']);
  await expect.poll(() => accounts(w)).toEqual(['unapproved changes UMEMBER', 'undo UEDITOR']);
});

test("somebody who may not read the changelog does not hold up another's receipt", async () => {
  const w = await personal({ signedIn, google: { script: changing, changelogDelayMs: 600_000 } });
  const thread = w.ask('change');
  await w.finished(thread);
  w.google.signIn.accounts.of('member@example.com').denied.add('ces.changelogs.list');
  await w.finished(w.ask('tighten', 'UMEMBER'));
  await expect
    .poll(() => w.callsTo('changelogs.list').filter((call) => call.httpStatus === 403).length)
    .toBeGreaterThan(1);
  w.google.app.flushChangelog();
  await w.offering(thread, 'Undo');
});
