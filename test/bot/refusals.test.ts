import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { LASTING as GOOGLES } from '../../src/google/refusals.js';
import { LASTING as SLACKS } from '../../src/slack/refusals.js';
import { item, watching } from '../feed/watching.js';
import { personal } from '../sign-in/personal.js';
import { gate, world, type World } from '../world.js';
import { approving } from './approving.js';

const codesOf = (...reasons: (keyof typeof SLACKS)[]) =>
  reasons.flatMap((reason) =>
    SLACKS[reason].flatMap(([codes, cause, remedy]) =>
      codes.split(' ').map((code) => ({ code, sentence: `${cause} (${code}). ${remedy}` })),
    ),
  );

const refusePosts = (w: World, channel: string, error: string) =>
  w.slack.onCall(({ method, args }) =>
    method === 'chat.postMessage' && args.channel === channel ? { error } : undefined,
  );
const triesWith = (w: World, code: string) => w.slack.calls.filter(({ outcome }) => outcome === code).length;

describe('Slack', () => {
  test('each code that refuses a post ends the tries, and its sender and the log get its cause and remedy', async () => {
    const w = await world();
    let error = '';
    w.slack.onCall(({ method }) => (method === 'chat.postMessage' ? { error } : undefined));
    for (const { code, sentence } of codesOf('feature', 'place', 'content', 'call')) {
      error = code;
      const before = w.slack.ephemerals().length;
      await w.slack.command('/arc ask hello');
      await expect.poll(() => w.slack.ephemerals().length, { interval: 5 }).toBe(before + 1);
      const isOutside = code === 'not_in_channel' || code === 'channel_not_found';
      expect(w.slack.ephemerals().at(-1)!.text).toContain(isOutside ? '/invite @Arc' : `#CGENERAL. ${sentence}`);
      expect(w.logs.map((line) => line.err?.advice)).toContain(sentence);
      // Content is tried in each of its simpler forms.
      expect(triesWith(w, code), code).toBeLessThanOrEqual(3);
    }
    expect(w.sent()).toEqual([]);
  }, 60_000);

  test.each(codesOf('token'))('$code is logged once, and named by the readiness probe', async ({ code, sentence }) => {
    const w = await world();
    w.slack.revokeToken(code);
    w.ask('hello');
    await expect.poll(async () => (await w.get('/readyz')).text()).toContain(code);
    expect(w.logs.filter(({ severity }) => severity === 'ERROR')).toMatchObject([{ err: { advice: sentence } }]);
  });

  test('a code that is not listed counts as a refusal once it has lasted', async () => {
    const w = await world({ timing: { unlistedMs: 100 } });
    refusePosts(w, 'CGENERAL', 'a_new_rule');
    await w.slack.command('/arc ask hello');
    await w.told('UEDITOR', 'a reason that the bot does not know (a_new_rule)');
    const tries = triesWith(w, 'a_new_rule');
    await sleep(400);
    expect([tries > 1, triesWith(w, 'a_new_rule')]).toEqual([true, tries]);
  });

  test('an outage is not taken for a refusal, however long it lasts', async () => {
    const w = await world({ timing: { unlistedMs: 1 } });
    const codes = ['a_new_rule', 'internal_error', 'internal_error', 'a_new_rule'];
    w.slack.onCall(({ method }) => (method === 'chat.postMessage' ? { error: codes.shift() } : undefined));
    await w.shown(w.ask('hello'), 'You said: hello');
  });

  test('nor is a code that is not listed, while Slack gives it to every call', async () => {
    const w = await world({ timing: { unlistedMs: 1 } });
    const end = w.slack.failAll({ error: 'a_new_outage' });
    const thread = w.ask('hello');
    await expect.poll(() => w.slack.callsTo('users.info').length).toBeGreaterThan(5);
    end();
    await w.shown(thread, 'You said: hello');
  });

  test('a look-up that is refused names its cause to whoever acted', async () => {
    const w = await world({ env: { ARC_EDITORS: 'SEDITORS' } });
    w.slack.failNext('usergroups.users.list', { error: 'plan_upgrade_required' }, Infinity);
    w.ask('hello');
    await w.told('UEDITOR', 'needs a paid Slack plan, as user groups do');
    expect(w.audit('refusal')).toMatchObject([{ outcome: 'lookup-failed' }]);
  });

  test('the asker of a turn that is shut out is told where and why', async () => {
    const { open, opened } = gate();
    const w = await world({
      google: { script: async (turn) => (turn.text('One.'), await turn.wait(opened), turn.text('Two.'), turn.wait()) },
    });
    await w.shown(w.ask('go'), 'One.');
    w.slack.archive('CGENERAL');
    open();
    await item(w, 'The channel is archived (is_archived). Unarchive it', 'DEDITOR');
  });

  test('an answer that Slack takes in no form is replaced by the reason', async () => {
    const { open, opened } = gate();
    const w = await world({
      google: { script: async (turn) => (turn.text('One.'), await turn.wait(opened), turn.text(' A canvas.')) },
    });
    const thread = w.ask('go');
    await w.shown(thread, 'One.');
    const error = 'slack_connect_canvas_sharing_blocked';
    w.slack.onCall(({ args }) => (JSON.stringify(args).includes('A canvas.') ? { error } : undefined));
    open();
    await w.shown(thread, /would not show a message here.*an admin has barred/);
    await expect.poll(() => w.labels(thread)).not.toContain('Stop');
  });

  test('an approver whose DM is refused is named, with the cause', async () => {
    const w = await approving({ approvals: undefined });
    refusePosts(w, 'ULEAD', 'app_access_restricted');
    const thread = w.inDm('ask first');
    await w.slack.click(await w.offering(thread, 'Ask for approval'), 'Ask for approval', 'UMEMBER');
    await w.slack.click(await w.told('UMEMBER', 'Whom do you want'), 'Lead');
    await w.shown(thread, /not be sent to Lead\. That person is not allowed.*A Slack admin can give them access/);
    expect(triesWith(w, 'app_access_restricted')).toBe(1);
    expect(w.labels(thread)).toContain('Ask for approval');
  });

  test.each([
    ['is_archived', 'Unarchive it'],
    ['restricted_action', 'posting permissions'],
    ['slack_connect_lists_sharing_blocked', 'an admin has barred'],
  ])('a copy that the approvals channel refuses with %s says so on the card', async (code, words) => {
    const w = await approving();
    refusePosts(w, 'CAPPROVALS', code);
    const card = await w.shown(w.ask('ask first', 'UMEMBER'), words);
    expect(JSON.stringify(card.blocks)).toContain('could not be sent to <#CAPPROVALS>');
    expect(card.text).not.toMatch(/invite/i);
  });

  test('a feed that cannot post tells its setter, with a link that shows the channel’s name', async () => {
    const w = await watching();
    w.slack.archive('CFEED');
    w.google.change('tools/lock-card', { description: 'New' }, 'kim@example.com');
    const { blocks } = await item(w, 'The channel is archived', 'DEDITOR');
    expect(JSON.stringify(blocks)).toContain('cannot post in <#CFEED>');
  });

  test('a file that the workspace does not take says who can allow it', async () => {
    const w = await world();
    const thread = w.ask('hello');
    await w.finished(thread);
    w.slack.failNext('files.getUploadURLExternal', { error: 'file_uploads_disabled' }, Infinity);
    w.slack.say({ text: '@Arc export', thread });
    await w.shown(thread, 'Uploads are off in this workspace (file_uploads_disabled). A Slack admin can turn them on.');
    expect(triesWith(w, 'file_uploads_disabled')).toBe(1);
  });

  test('what is meant for a DM that Slack refuses comes as a private message', async () => {
    const w = await world();
    refusePosts(w, 'UGUEST', 'messages_tab_disabled');
    w.slack.failNext('chat.postEphemeral', { error: 'user_not_in_channel' });
    w.ask('hello', 'UGUEST');
    await w.told('UGUEST', 'not open to guests');
    expect(triesWith(w, 'messages_tab_disabled')).toBe(1);
  });
});

describe('Google', () => {
  const all = Object.entries(GOOGLES).map(([code, row]) => ({ code, ...row }));
  const ofApis = all.filter(({ code }) => /^[A-Z]/.test(code));
  const ofSignIn = all.filter(({ code }) => /^[a-z]/.test(code) && !['wrong_key', 'invalid_grant'].includes(code));
  const unlisted = { code: 'a_new_rule', cause: 'that the bot does not know', remedy: 'Give this code' };

  test.each([...ofSignIn, unlisted])('a refresh that is refused with $code is not repeated', async (row) => {
    const w = await personal({ signedIn: ['UEDITOR'] });
    const { signIn } = w.google;
    await w.restart();
    signIn.refusal = row.code;
    const thread = w.ask('hello');
    const said = () => [w.text(thread), ...w.slack.ephemerals().map(({ text }) => text)].join('\n');
    await expect.poll(said).toContain(`${row.cause} (${row.code}). ${row.remedy}`);
    expect(said()).not.toMatch(/could not reach|keeps trying/);
    expect(w.sent()).toEqual([]);
  });

  test('a mended client works again with no new sign-in', async () => {
    const w = await personal({ signedIn: ['UEDITOR'] });
    await w.restart();
    w.google.signIn.refusal = 'deleted_client';
    const thread = w.ask('hello');
    const failed = await w.offering(thread, 'Retry');
    w.google.signIn.refusal = undefined;
    await w.slack.click(failed, 'Retry');
    await w.shown(thread, 'You said: hello');
  });

  test('a turn whose token is refused midway ends with the cause, and does not wait for Google', async () => {
    const w = await personal({ signedIn: ['UEDITOR'], env: { ARC_TRANSPORT: 'poll' } });
    w.google.signIn.accessTokenMs = 1_000;
    w.google.script = (turn) => (turn.text('One.'), turn.wait());
    const thread = w.ask('go');
    await expect.poll(w.sent).toHaveLength(1);
    await w.shown(thread, 'One.');
    w.google.signIn.refusal = 'deleted_client';
    await w.shown(thread, 'was deleted in Google Cloud');
  });

  test('a sign-in that is refused names the cause on its page', async () => {
    const w = await personal();
    const address = await w.google.signIn.consent(await w.newLink(), 'editor@example.com');
    w.google.signIn.refusal = 'disabled_client';
    expect(await w.visit(address)).toContain('is disabled in Google Cloud');
  });

  test('each reason of the APIs has its own cause and remedy', async () => {
    const w = await world();
    for (const { code, cause, remedy, own = remedy } of ofApis) {
      const error = code === 'ACCOUNT_STATE_INVALID' ? 'UNAUTHENTICATED' : 'PERMISSION_DENIED';
      w.google.fault = () => ({ error, reason: code });
      await w.shown(w.ask('hello'), `${cause} (${code}). ${own}`);
    }
  }, 60_000);
});
