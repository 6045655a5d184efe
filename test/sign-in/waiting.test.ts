import { expect, onTestFinished, test, vi } from 'vitest';
import { Grants } from '../../src/google/sign-in/grants.js';
import { gate } from '../world.js';
import { linkIn, personal } from './personal.js';

const EDITOR = 'editor@example.com';
const MEMBER = 'member@example.com';

test('a first request gets one private link, outlasts a restart, and runs once its author is back', async () => {
  const w = await personal();
  const thread = w.ask('first');
  const prompt = await w.told('UEDITOR', 'Your request waits');
  w.slack.say({ text: 'second', thread });
  await expect.poll(() => w.audit('request')).toHaveLength(2);
  await w.restart();
  expect([w.google.calls, w.slack.replies(thread)]).toEqual([[], []]);

  await w.signIn('UEDITOR', linkIn(prompt));
  await w.finished(thread, 2);
  expect(w.sent()).toEqual(['first', 'second']);
  expect(w.callers()).toEqual([EDITOR]);
  expect(w.links('UEDITOR')).toHaveLength(1);
});

test('a waiting request holds up nobody else, and is not passed to Arc as their background', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  const thread = w.ask('delete the guardrail', 'UMEMBER');
  await w.told('UMEMBER', 'Your request waits');
  w.slack.say({ text: '@Arc hello', thread });
  await w.finished(thread);
  expect(w.sent()).toEqual(['hello']);
  await w.signIn('UMEMBER');
  await w.finished(thread, 2);
  expect(w.google.turns.map(({ request }) => request.caller)).toEqual([EDITOR, MEMBER]);
});

test('it follows its edits, and the word on its end forgets it once it is deleted', async () => {
  const w = await personal();
  const thread = w.ask('frist');
  await w.told('UEDITOR', 'Your request waits');
  await w.slack.edit(thread, '@Arc first');
  await w.signIn();
  await w.finished(thread);
  expect(w.sent()).toEqual(['first']);

  const late = await personal({ timing: { signInWaitMs: 200 } });
  const secret = late.ask('secret');
  await late.shown(secret, '“secret” from Editor');
  await late.slack.delete(secret);
  await late.shown(secret, 'a deleted message from Editor');
});

test('it is dropped with a word when its time is up, and by Stop', async () => {
  const late = await personal({ timing: { signInWaitMs: 200 } });
  await late.shown(late.ask('too late'), /did not come within an hour: “too late” from Editor/);

  const w = await personal();
  const thread = w.ask('never mind');
  await w.told('UEDITOR', 'Your request waits');
  w.slack.say({ text: '@Arc stop', thread });
  await w.shown(thread, 'withdrew 1 waiting request');
  await w.signIn();
  await w.finished(w.ask('hello'));
  expect([late.sent(), w.sent()]).toEqual([[], ['hello']]);
});

test('an address that is pasted as a message signs in, and is not sent to Arc', async () => {
  const w = await personal({ env: { ARC_PUBLIC_URL: undefined } });
  const thread = w.slack.say({ text: 'hello', channel: w.slack.dm() });
  const link = linkIn(await w.told('UEDITOR', 'Your request waits'))!;
  w.slack.say({ text: await w.google.signIn.consent(link, EDITOR), thread, channel: thread.channel });
  await w.finished(thread);
  expect(w.sent()).toEqual(['hello']);
});

test.each(['revoked', 'session-control', 'admin-policy'] as const)(
  'a grant that has ended (%s) sets the request aside, asks once, and is not polled',
  async (how) => {
    const w = await personal({ signedIn: ['UEDITOR'] });
    const thread = w.ask('first');
    await w.finished(thread);
    const refreshes = () => w.google.signIn.calls.filter((call) => call === 'refresh_token').length;
    const before = refreshes();
    w.google.signIn.accounts.revoke(EDITOR, how);
    w.slack.say({ text: 'second', thread });
    const prompt = await w.told('UEDITOR', how === 'admin-policy' ? 'admin has blocked' : 'was revoked or has expired');
    w.slack.say({ text: 'third', thread });
    await expect.poll(() => w.audit('request').filter(({ outcome }) => outcome === 'awaits sign-in')).toHaveLength(2);
    expect(refreshes()).toBe(before + 1);

    await w.signIn('UEDITOR', linkIn(prompt));
    await w.shown(thread, 'You said: third');
    expect(w.sent()).toEqual(['first', 'second', 'third']);
    expect(w.labels(thread)).not.toContain('Retry');
  },
);

test('a turn that loses its grant midway is not sent again, and its answer and its run follow the sign-in', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  const { open, opened } = gate();
  w.google.script = async (turn) => {
    if (turn.operationResult) return turn.text('The run passed.');
    turn.text('The beginning');
    await opened;
    w.google.signIn.accounts.revoke(EDITOR);
    turn.cut();
    turn.text(', and the end.');
    return turn.runEvaluations({ stepMs: 1 });
  };
  const thread = w.ask('go');
  await w.shown(thread, 'The beginning');
  open();
  await w.signIn('UEDITOR', linkIn(await w.told('UEDITOR', 'fetches the rest')));
  await w.shown(thread, 'The beginning, and the end.');
  await w.shown(thread, 'The run passed.');
  expect(w.sent().filter(Boolean)).toEqual(['go']);
});

test('the rest of an answer comes before a later request that still waits at the sign-in', async () => {
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'] });
  const [cut, reached, slow] = [gate(), gate(), gate()];
  w.google.script = async (turn) => {
    if (turn.message !== 'go') return turn.text('The later one.');
    turn.text('The beginning');
    await cut.opened;
    w.google.signIn.accounts.revoke(EDITOR);
    turn.cut();
    return turn.text(', and the end.');
  };
  const thread = w.ask('go');
  await w.shown(thread, 'The beginning');
  w.slack.say({ text: '@Arc later', thread, user: 'UMEMBER' });
  await w.shown(thread, '1 more request waiting');
  // A slow store keeps it at the head of the queue.
  const standing = Reflect.get(Grants.prototype, 'standing');
  const spy = vi.spyOn(Grants.prototype, 'standing').mockImplementation(async function (this: Grants, person) {
    if (person === 'UMEMBER') await (reached.open(), slow.opened);
    return standing.call(this, person);
  });
  onTestFinished(() => spy.mockRestore());
  cut.open();
  await reached.opened;
  await w.signIn('UEDITOR', linkIn(await w.told('UEDITOR', 'fetches the rest')));
  await expect.poll(async () => (await w.get('/metrics')).text()).toMatch(/^arc_slack_waiting_requests 2$/m);
  slow.open();
  const later = await w.shown(thread, 'The later one.');
  expect((await w.shown(thread, 'The beginning, and the end.')).ts < later.ts).toBe(true);
});

test.each([
  ['arrived', true, 'You said: second', ['first', 'second']],
  ['did not arrive', false, 'does not show whether Arc got it', ['first']],
])('a request in doubt that %s is looked for after the sign-in, with no Retry', async (_, after, shown, sent) => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  const thread = w.ask('first');
  await w.finished(thread);
  w.google.fault = ({ method }) => {
    if (method !== 'streamChatAiAssistant') return undefined;
    w.google.fault = () => {
      w.google.signIn.accounts.revoke(EDITOR);
      return { error: 'UNAUTHENTICATED' };
    };
    return { html: 504, after };
  };
  w.slack.say({ text: 'second', thread });
  await w.shown(thread, 'before the bot could see whether Arc got');
  const link = linkIn(await w.told('UEDITOR', 'Sign in again'));
  expect(w.audit('request')).toContainEqual(expect.objectContaining({ outcome: 'in_doubt' }));

  w.google.fault = undefined;
  await w.restart();
  await w.signIn('UEDITOR', link);
  await w.shown(thread, shown);
  expect(w.sent()).toEqual(sent);
  expect(w.labels(thread)).not.toContain('Retry');
  expect(w.text(thread).match(/You said: first/g)).toHaveLength(1);
});

test('a Stop that cannot reach Arc for want of a grant says so, and cancels after the sign-in', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  w.google.script = async (turn) => {
    turn.text('On and on');
    await turn.sleep(600_000);
  };
  const thread = w.ask('go');
  await w.shown(thread, 'On and on');
  w.google.signIn.accounts.revoke(EDITOR);
  await w.slack.click(await w.offering(thread, 'Stop'), 'Stop');
  await w.shown(thread, 'could not be cancelled');
  const link = linkIn(await w.told('UEDITOR', 'cancels the turn'));
  w.slack.say({ text: 'stop!', thread });
  await w.told('UEDITOR', 'Nothing is running');
  await w.signIn('UEDITOR', link);
  await expect.poll(() => w.google.turns[0]?.outcome).toBe('CANCELLED');
});

test('a followed run is parked across a restart, asks once by DM, and reports under its asker', async () => {
  const w = await personal({ signedIn: ['UMEMBER', 'UEDITOR'] });
  w.google.script = async (turn) => (turn.operationResult ? turn.text('All good.') : turn.runEvaluations());
  const threads = [w.ask('run', 'UMEMBER'), w.ask('run again', 'UMEMBER')];
  for (const thread of threads) await w.finished(thread);
  w.google.signIn.accounts.revoke(MEMBER);
  const dms = () => w.slack.history(w.slack.dm('UMEMBER'));
  await expect.poll(() => dms()[0]?.text).toContain('was revoked or has expired');
  await w.restart();
  for (const job of w.google.jobs.values()) job.finish();
  await w.signIn('UMEMBER', linkIn(dms()[0]));
  for (const thread of threads) await w.shown(thread, 'All good.');
  expect(dms()).toHaveLength(1);
  expect(w.callers()).toEqual([MEMBER]);
});

test('a deactivation that Slack did not announce ends a followed run’s access at the next refresh', async () => {
  const w = await personal({ signedIn: ['UMEMBER'], timing: { lookupCacheMs: 1 } });
  w.google.script = (turn) => turn.runEvaluations();
  await w.finished(w.ask('run', 'UMEMBER'));
  await w.slack.changePerson('UMEMBER', { deactivated: true }, { withhold: true });
  await w.restart();
  await expect.poll(() => w.google.signIn.accounts.hasGrant(MEMBER)).toBe(false);
});

test('work that was stored under the other identity ends with that reason, and borrows nothing', async () => {
  const w = await personal({ signedIn: ['UEDITOR'] });
  w.google.script = (turn) => turn.runEvaluations();
  for (const [from, to] of [
    ['personal', 'shared'],
    ['shared', 'personal'],
  ]) {
    await w.restart({ ARC_IDENTITY: from });
    const thread = w.ask(`run as ${from}`);
    await w.finished(thread);
    await w.stop();
    w.google.calls.length = 0;
    await w.start({ ARC_IDENTITY: to });
    await w.shown(thread, 'changed whose Google account');
    expect(w.callers('operations.get', 'evaluationRuns.get')).toEqual([]);
  }
});
