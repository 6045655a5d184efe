import { describe, expect, test } from 'vitest';
import { ago } from '../bad-calls/listing.js';
import { AGENT } from '../bot/changing.js';
import { later } from '../clock.js';
import { ALL, periods } from '../journal/exporting.js';
import { run } from '../loop/evaluating.js';
import { PROD } from '../loop/team.js';
import { releasingIn } from '../releases/releasing.js';
import { stagingIn } from '../stages/staging.js';
import { gate } from '../world.js';
import { EMAILS, linkIn, personal, type Personal } from './personal.js';

const MINUTE_MS = 60_000;
const GOES_ON = 'this goes on by itself';
const dms = (w: Personal, user = 'UEDITOR') => w.slack.history(w.slack.dm(user));
const everything = (w: Personal) =>
  [...dms(w), ...w.slack.history().flatMap((root) => w.slack.thread(root))].map(({ text }) => text).join('\n');

/** Takes the link that the person was given, and is then no longer active in Slack. */
async function followLink(w: Personal, user = 'UEDITOR', words = GOES_ON) {
  const link = linkIn(await w.told(user, words));
  expect(link).toBeDefined();
  w.slack.goAway(user);
  await w.signIn(user, link);
}

/** Whatever a sign-in sets off has happened once a later request is answered. */
async function settled(w: Personal, user = 'UEDITOR') {
  w.google.script = (turn) => turn.text('Settled.');
  await w.shown(w.ask('anything else?', user), 'Settled.');
}

/** The draft differs from what is live, and there is a release to go back to. */
async function deployed(signedIn: string[] = []) {
  const w = releasingIn(await personal({ signedIn }));
  await w.ship('Release 1');
  await w.ship('Release 2');
  await w.edit('New.');
  return w;
}

/** Member has had Arc change something. Editor is not signed in. */
async function changed() {
  const w = await personal({ signedIn: ['UMEMBER'] });
  w.google.script = (turn) => turn.change(AGENT, { instruction: 'Be brief.' });
  const thread = w.ask('be brief', 'UMEMBER');
  return { w, thread, receipt: await w.offering(thread, 'Try it') };
}

async function tryIt({ slack }: Personal, receipt: Parameters<Personal['slack']['click']>[0]) {
  await slack.click(receipt, 'Try it');
  await expect.poll(() => slack.modal()?.text).toContain('no guarantee');
  await slack.submit({ words_0: 'I lost my card' });
}

describe('a signed-out person gets the link, and it goes on by itself', () => {
  test.each([
    ['calls', /the only call/],
    ['changes', /front desk/i],
    ['changes Card Support', /front desk/i],
    ['diff', /differs in 1 resource/],
    ['digest', /week/i],
    ['sessions', /My draft/],
    ['resume mine', /Hello there/],
    ['resume my draft', /Hello there/],
    ['watch', /to follow/],
    ['release', /asks to release/],
    ['rollback', /Release 1/],
  ])('/arc %s', async (words, result) => {
    const w = await deployed();
    w.google.callers.record(w.google.app, { at: ago(20), signs: ['tool'] });
    w.google.seedSession({ id: 'mine', title: 'My draft', requestor: EMAILS.UEDITOR, messages: ['Hi', 'Hello there'] });
    await w.slack.command(`/arc ${words}`);
    await followLink(w);
    await expect.poll(() => everything(w)).toMatch(result);
    expect([w.patches(), w.sent(), w.callers()]).toEqual([[], [], [EMAILS.UEDITOR]]);
  });

  test.each([
    ['release phone line', /asks to release/],
    ['roll back', /Release 1/],
  ])('@Arc %s, across a restart', async (words, result) => {
    const w = await deployed();
    const thread = w.ask(words);
    await w.told('UEDITOR', GOES_ON);
    await w.restart();
    await followLink(w);
    await w.shown(thread, result);
    expect([w.patches(), w.sent()]).toEqual([[], []]);
  });

  test('a command as a mention, unless that is deleted meanwhile', async () => {
    const w = await deployed();
    w.ask('diff');
    const deleted = w.ask('changes');
    await expect.poll(() => w.links('UEDITOR')).toHaveLength(2);
    await w.slack.delete(deleted);
    await followLink(w);
    await w.mailed('UEDITOR', 'differs in');
    await settled(w);
    expect(dms(w)).toHaveLength(1);
  });

  test.each(['change the greeting', 'releases are slow', 'resumes fail often'])(
    '“%s” waits as a request',
    async (words) => {
      const w = await personal();
      const thread = w.ask(words);
      await followLink(w, 'UEDITOR', 'Your request waits');
      await w.shown(thread, `You said: ${words}`);
    },
  );

  test('@Arc export', async () => {
    const { w, thread } = await changed();
    w.slack.say({ text: '@Arc export', thread });
    await followLink(w);
    await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  });

  test('Try it, long afterwards too', async () => {
    const { w, thread, receipt } = await changed();
    later(-40 * MINUTE_MS);
    await tryIt(w, receipt);
    expect((await w.told('UEDITOR', GOES_ON)).threadTs).toBe(thread.ts);
    later(40 * MINUTE_MS);
    await w.signIn();
    await w.shown(thread, /I lost my card.*The draft/s);
    await expect.poll(() => w.callers('runSession')).toEqual([EMAILS.UEDITOR]);
  });

  test('the results of a run as CSV', async () => {
    const w = await personal({ signedIn: ['UMEMBER'] });
    const { thread, result } = await run(w, {}, 'UMEMBER');
    await w.slack.click(result, 'All results (CSV)');
    await followLink(w);
    await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  });

  test('the changes as CSV, for a grant that has just ended, with no word besides the file', async () => {
    const w = await deployed(['UEDITOR']);
    const asking = await periods(w);
    w.google.signIn.accounts.revoke(EMAILS.UEDITOR!);
    await w.slack.click(asking, ALL);
    await followLink(w);
    await expect.poll(() => dms(w).at(-1)?.files).toHaveLength(1);
    await settled(w);
    expect(dms(w).map(({ text }) => text)).toEqual([expect.stringContaining('Changes to'), expect.any(String)]);
  });

  test('Evaluate', async () => {
    const w = await deployed(['UMEMBER']);
    await w.slack.click((await w.request()).request, 'Evaluate');
    await followLink(w);
    await expect.poll(() => w.audit('evaluation')[0]).toMatchObject({ user: 'UEDITOR', outcome: 'started' });
  });

  test('a comparison of two apps, whose Carry over then works from the DM', async () => {
    const w = await stagingIn(personal, {});
    w.fix();
    await w.diff();
    await followLink(w, 'UMEMBER');
    const comparison = await w.mailed('UMEMBER', /front desk/i);
    w.slack.comeBack('UMEMBER');
    await w.form(comparison);
    await w.submit();
    expect((await w.threadIn()).text).toContain('carry 1 difference');
  });

  test('Ask Arc why, in a feed', async () => {
    const w = releasingIn(await personal({ signedIn: ['UEDITOR'], timing: { feedMs: 100, burstMs: 1 } }));
    await w.slack.command('/arc watch');
    await expect.poll(() => everything(w)).toContain('to follow');
    await w.edit('New.');
    const item = () => w.slack.history().find(({ buttons }) => buttons.some(({ label }) => label === 'Ask Arc why'));
    await expect.poll(item).toBeDefined();
    await w.slack.click(item(), 'Ask Arc why', 'UMEMBER');
    await followLink(w, 'UMEMBER', 'not signed in');
    await expect.poll(() => w.google.turns.map(({ request }) => request.caller)).toEqual([EMAILS.UMEMBER]);
  });
});

describe('a write that people confirm', () => {
  test('goes on to its preview, and a press that confirms it is never kept', async () => {
    const { w, thread, receipt } = await changed();
    await w.slack.click(receipt, 'Undo');
    await followLink(w);
    const preview = await w.offering(thread, 'Cancel');
    w.slack.comeBack('UEDITOR');
    await w.slack.command('/arc logout');
    await w.told('UEDITOR', 'You are signed out');
    await w.slack.click(preview, preview.buttons[0]!.label);
    await followLink(w, 'UEDITOR', 'Sign in, then press again');
    await settled(w);
    expect([w.callsTo('versions.restore'), w.slack.message(preview)!.text]).toEqual([[], preview.text]);
  });

  test('nor is that of Forget', async () => {
    const { w, thread } = await changed();
    w.slack.say({ text: '@Arc forget', thread });
    await w.slack.click(await w.offering(thread, 'Forget'), 'Forget');
    await followLink(w, 'UEDITOR', 'Sign in, then press again');
    await settled(w);
    expect([w.audit('forget'), w.labels(thread)]).toEqual([[], expect.arrayContaining(['Forget'])]);
  });
});

describe('what waits for a sign-in', () => {
  test('goes on once, however often it was typed', async () => {
    const w = await deployed();
    for (let count = 0; count < 3; count++) await w.slack.command('/arc diff');
    await expect.poll(() => w.links('UEDITOR')).toHaveLength(3);
    await followLink(w);
    await w.mailed('UEDITOR', 'differs in');
    await settled(w);
    expect(dms(w)).toHaveLength(1);
  });

  test('goes on for each of two tasks of App Home', async () => {
    const w = await deployed();
    await w.slack.openTab('home');
    await expect.poll(() => w.slack.home()?.text).toContain('Apps');
    for (const label of ['Compare with live', 'See what changed']) await w.slack.click(w.slack.home(), label);
    await expect.poll(() => dms(w).filter(({ text }) => text.includes(GOES_ON))).toHaveLength(2);
    await w.signIn();
    await w.mailed('UEDITOR', 'differs in');
    await w.mailed('UEDITOR', 'Recent changes');
  });

  test('does not undo a later unwatch', async () => {
    const w = await personal();
    await w.slack.command('/arc watch');
    await w.told('UEDITOR', GOES_ON);
    await w.slack.command('/arc unwatch');
    await w.told('UEDITOR', 'follows no app');
    await followLink(w);
    await w.mailed('UEDITOR', 'The watch was not set');
    expect(w.slack.history()).toEqual([]);
  });

  test('does not move to an app that the channel has got meanwhile', async () => {
    const w = await personal({ env: { ARC_APPS: PROD } });
    w.google.addApp(PROD, 'Live');
    await w.slack.command('/arc watch');
    await w.told('UEDITOR', GOES_ON);
    await w.slack.command(`/arc use ${PROD}`);
    await w.announced('now use');
    await followLink(w);
    await w.mailed('UEDITOR', 'another app');
    expect(everything(w)).not.toContain('to follow');
  });

  test.each(['Stop in its thread', '/arc stop', 'an hour', 'the loss of the right'])('ends with %s', async (end) => {
    const { w, thread, receipt } = await changed();
    if (end === 'an hour') later(-61 * MINUTE_MS);
    await tryIt(w, receipt);
    await w.told('UEDITOR', GOES_ON);
    if (end === 'Stop in its thread') {
      w.slack.say({ text: '@Arc stop', thread });
      await w.shown(thread, 'withdrew what waited');
    } else if (end === '/arc stop') {
      await w.slack.command('/arc stop');
      await w.told('UEDITOR', 'is stopped too');
    } else if (end === 'an hour') {
      later(61 * MINUTE_MS);
    }
    const link = await w.newLink();
    if (end === 'the loss of the right') await w.restart({ ARC_EDITORS: 'UOTHER', ARC_USERS: 'UMEMBER' });
    await w.signIn('UEDITOR', link);
    if (end === 'the loss of the right') await w.mailed('UEDITOR', 'not on the list');
    await settled(w, 'UMEMBER');
    expect([w.callsTo('runSession'), w.text(thread)]).toEqual([[], expect.not.stringContaining('I lost my card')]);
  });

  test.each(['edited', 'deleted'])('follows its message when that is %s', async (how) => {
    const w = await deployed();
    const thread = w.ask('release');
    await w.told('UEDITOR', GOES_ON);
    w.slack.say({ text: 'a reply, so that the thread outlasts it', thread, user: 'UMEMBER' });
    if (how === 'edited') await w.slack.edit(thread, '@Arc roll back');
    else await w.slack.delete(thread);
    await w.signIn();
    if (how === 'edited') await w.offering(thread, 'Cancel');
    await settled(w);
    expect(
      [
        everything(w),
        w.slack
          .ephemerals()
          .map(({ text }) => text)
          .join(),
      ].join(),
    ).not.toMatch(/asks to release|Saving/);
  });
});

describe.each(['open', 'readable', 'denied', 'hidden'] as const)('where another’s session is %s', (othersSessions) => {
  test('the requests of a starter who signs in while a colleague asks there are answered, in order', async () => {
    const w = await personal({ signedIn: ['UEDITOR'], google: { othersSessions } });
    const { open, opened } = gate();
    w.google.script = (turn) => turn.wait(opened).then(() => turn.text(`Answer to ${turn.message.split('\n').at(-1)}`));
    const thread = w.ask('first', 'UMEMBER');
    w.slack.say({ text: 'second', thread, user: 'UMEMBER' });
    await expect.poll(() => w.audit('request')).toHaveLength(2);
    w.slack.say({ text: '@Arc mine', thread });
    await expect.poll(w.sent).toHaveLength(1);
    await followLink(w, 'UMEMBER', 'Your request waits');
    open();

    await expect.poll(() => everything(w)).toMatch(/Answer to first.*Answer to second/s);
    expect(everything(w)).not.toContain('Not sent');
    expect(w.google.turns.map(({ request }) => request.caller)).toEqual([
      EMAILS.UEDITOR,
      EMAILS.UMEMBER,
      EMAILS.UMEMBER,
    ]);
    const own = w.slack.history().slice(1);
    expect(own).toHaveLength(othersSessions === 'open' ? 0 : 1);
    await expect
      .poll(() => dms(w, 'UMEMBER').map(({ blocks }) => JSON.stringify(blocks)))
      .toEqual(own.map(({ ts }) => expect.stringContaining(ts.replace('.', ''))));
  });
});

test('the DM for a parked run links to its thread', async () => {
  const w = await personal({ signedIn: ['UMEMBER'], google: { script: (turn) => turn.runEvaluations() } });
  const thread = w.ask('run', 'UMEMBER');
  await w.finished(thread);
  w.google.signIn.accounts.revoke(EMAILS.UMEMBER!);
  const { blocks } = await w.mailed('UMEMBER', 'was revoked');
  expect(JSON.stringify(blocks)).toContain(thread.ts.replace('.', ''));
});
