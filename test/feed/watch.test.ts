import { describe, expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { addLine, AGENT, GUARDRAIL } from '../bot/changing.js';
import { personal } from '../sign-in/personal.js';
import { world } from '../world.js';
import { FEED, item, items, looked, quick, watch, watching } from './watching.js';

const count = (w: Parameters<typeof items>[0], wanted: string, channel?: string) =>
  items(w, channel).filter(({ text }) => text.includes(wanted)).length;

describe('the commands', () => {
  test('are for editors, and unwatch ends the posts and the reads', async () => {
    const w = await watching();
    for (const word of ['watch', 'unwatch']) await w.slack.command(`/arc ${word}`, { ...FEED, user: 'UMEMBER' });
    await expect.poll(() => w.audit('refusal').map(({ outcome }) => outcome)).toEqual(['not-editor', 'not-editor']);
    await w.slack.command('/arc status', FEED);
    await w.told('UEDITOR', 'This channel follows');

    await w.slack.command('/arc unwatch', FEED);
    await item(w, 'Editor stopped this channel’s feed');
    await w.restart();
    const reads = w.callsTo('evaluationRuns.list').length;
    w.google.change(AGENT, addLine('Unheard.'));
    await w.finished(w.ask('explain'));
    await w.slack.command('/arc unwatch', FEED);
    await w.told('UEDITOR', 'follows no app');
    expect(w.callsTo('evaluationRuns.list')).toHaveLength(reads);
    expect(w.audit('watch').map(({ outcome }) => outcome)).toEqual(['set', 'ended']);

    await watch(w);
    w.google.change(GUARDRAIL, { description: 'Heard' });
    expect((await item(w, 'guardrail')).text).not.toContain('Front Desk');
  });

  test.each(['watch out for long pauses', 'digest the last calls for me'])('“%s” is a question', async (words) => {
    const w = await world();
    await w.slack.command(`/arc ${words}`);
    await expect.poll(w.sent).toEqual([words]);
  });

  test('a watch that could never work is refused with its reason', async () => {
    const w = await world();
    w.slack.addChannel('CFEED', { members: ['UEDITOR'] });
    await w.slack.command('/arc watch', FEED);
    await w.told('UEDITOR', '/invite @Arc');
    w.google.denied.add('ces.changelogs.list');
    await w.slack.command('/arc watch');
    await w.told('UEDITOR', /The watch was not set.*ces\.changelogs\.list/);
  });
});

describe('once', () => {
  test('across restarts, with what happened while the bot was down', async () => {
    const w = await watching({ timing: { burstMs: 0 } });
    w.google.change(AGENT, addLine('One.'), 'one@example.com');
    await item(w, 'one@');
    await w.stop();
    w.google.change(AGENT, addLine('Two.'), 'two@example.com');
    w.google.addRun({ outcomes: { 'lock-lost-card': 'fail' } }).finish();
    await w.start();
    await item(w, 'two@');
    await item(w, 'got worse');
    await w.restart();
    await looked(w);
    expect(items(w)).toHaveLength(3);
    expect(w.text(await item(w, 'one@')).match(/\+ One/g)).toHaveLength(1);
  });

  test('when Slack’s answer to the post is lost', async () => {
    const w = await watching();
    w.slack.failNext('chat.postMessage', { drop: true, after: true });
    w.google.change(AGENT, addLine('One.'));
    await w.shown(await item(w, 'colleague@'), '+ One.');
    await looked(w);
    expect(items(w)).toHaveLength(1);
  });

  test('in each channel, at the cost of one: a look is one read of the changelog and one of the runs', async () => {
    const w = await watching();
    await watch(w, '/arc watch', { ...FEED, channel: 'CSECOND' });
    await watch(w, '/arc watch', { ...FEED, channel: 'CSECOND' });
    w.google.change(AGENT, addLine('One.'));
    for (const channel of ['CFEED', 'CSECOND']) await w.shown(await item(w, 'colleague@', channel), '+ One.');
    const [from, startedAt] = [w.google.calls.length, Date.now()];
    await looked(w, 6);
    const calls = w.google.calls.slice(from);
    expect(new Set(calls.map(({ method }) => method))).toEqual(new Set(['changelogs.list', 'evaluationRuns.list']));
    // A slow machine only makes fewer.
    expect(calls.length).toBeLessThanOrEqual(2 * ((Date.now() - startedAt) / 80 + 2));
    expect([items(w), items(w, 'CSECOND')].map(({ length }) => length)).toEqual([1, 1]);
  });
});

describe('trouble', () => {
  test('an outage is said once, and the feed catches up', async () => {
    const w = await watching({ timing: { retryMs: 1 } });
    w.google.fault = () => ({ error: 'UNAVAILABLE' });
    w.google.change(AGENT, addLine('Meanwhile.'));
    w.google.addRun({ outcomes: { 'lock-lost-card': 'fail' } }).finish();
    await item(w, 'The feed cannot read the changes of Card Support. Google does not answer.');
    await w.restart();
    await looked(w, 20);
    expect(items(w)).toHaveLength(1);

    w.google.fault = undefined;
    for (const wanted of ['colleague@', 'got worse', 'It can again']) await item(w, wanted);
    await looked(w);
    expect(items(w)).toHaveLength(3);
  });

  test('a role that cannot list runs is named once, and changes go on', async () => {
    const w = await watching();
    w.google.denied.add('ces.evaluationRuns.list');
    expect((await item(w, 'cannot read the evaluation runs')).text).toContain('ces.evaluationRuns.list');
    w.google.change(AGENT, addLine('One.'));
    await item(w, 'colleague@');
    await looked(w);
    expect(count(w, 'cannot read')).toBe(1);
  });

  test('the watch ends, and says so, once its setter is no editor', async () => {
    const w = await watching();
    await w.restart({ ARC_EDITORS: 'UMEMBER' });
    w.google.change(AGENT, addLine('One.'));
    await item(w, 'This channel no longer follows');
    expect(count(w, 'colleague@')).toBe(0);
  });

  test('an app that left the settings is not read, and can be unwatched', async () => {
    const w = await watching();
    const other = w.google.addApp(`${DEFAULT_APP}-2`, 'Other').name;
    await w.restart({ ARC_APP: other });
    const reads = w.callsTo('evaluationRuns.list').length;
    await item(w, 'no longer one of the bot’s apps');
    expect(w.callsTo('evaluationRuns.list')).toHaveLength(reads);
    await w.slack.command('/arc unwatch', FEED);
    await item(w, 'stopped this channel’s feed');
  });

  test('while the bot is out of the channel its setter is told, and the items come afterwards', async () => {
    const w = await watching();
    await w.slack.removeBot('CFEED');
    w.google.change(AGENT, addLine('One.'));
    await item(w, 'cannot post in #CFEED', w.slack.dm('UEDITOR'));
    await w.slack.invite('CFEED');
    await watch(w);
    await w.shown(await item(w, 'colleague@'), '+ One.');
    expect(count(w, 'cannot post', w.slack.dm('UEDITOR'))).toBe(1);
  });
});

describe('where everybody signs in', () => {
  const env = { ARC_EDITORS: 'UEDITOR,UMEMBER' };

  test('it reads under its setter’s account, says so, and waits for them after a revocation', async () => {
    const w = await personal({ ...quick(), signedIn: ['UEDITOR', 'UMEMBER'] });
    await watch(w);
    expect(w.slack.history('CFEED')[0]!.text).toContain('It reads under Editor’s Google account');
    w.google.change(AGENT, addLine('One.'), 'member@example.com');
    expect((await item(w, 'Member, outside Slack')).text).toContain('Read under Editor’s Google account');

    w.google.signIn.accounts.revoke('editor@example.com');
    await item(w, 'which is not signed in');
    w.google.change(GUARDRAIL, { description: 'Meanwhile' });
    await w.signIn('UEDITOR');
    await item(w, 'guardrail');
    await item(w, 'It can again');
    const callers = [...w.callsTo('changelogs.list'), ...w.callsTo('evaluationRuns.list')].map(({ caller }) => caller);
    expect(new Set(callers.filter(Boolean))).toEqual(new Set(['editor@example.com']));
    expect(count(w, 'could not read')).toBe(1);
  });

  test('another editor can take over a feed whose setter has signed out, and nothing is lost', async () => {
    const w = await personal({ ...quick({ env }), signedIn: ['UEDITOR', 'UMEMBER'] });
    await watch(w);
    await w.slack.command('/arc logout');
    await item(w, 'which is not signed in');
    w.google.change(AGENT, addLine('Meanwhile.'));
    await watch(w, '/arc watch', { ...FEED, user: 'UMEMBER' });
    expect((await item(w, 'Front Desk')).text).toContain('Read under Member’s Google account');
    await item(w, 'It can again');
  });

  test('a channel hears nothing that only another channel’s setter may read', async () => {
    const w = await personal({ ...quick({ env }), signedIn: ['UEDITOR', 'UMEMBER'] });
    await watch(w);
    await watch(w, '/arc watch', { user: 'UMEMBER', channel: 'CSECOND' });
    const { denied } = w.google.signIn.accounts.of('member@example.com');
    denied.add('*');
    w.google.change(AGENT, addLine('One.'));
    await item(w, 'Front Desk');
    await item(w, 'cannot read the changes', 'CSECOND');
    expect([count(w, 'Front Desk', 'CSECOND'), count(w, 'cannot read')]).toEqual([0, 0]);
    denied.clear();
    await item(w, 'Front Desk', 'CSECOND');
  });
});
