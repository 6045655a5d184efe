import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { approving } from '../bot/approving.js';
import { gate } from '../world.js';

const QUOTA = { error: 'RESOURCE_EXHAUSTED' } as const;

async function team(options?: Parameters<typeof approving>[1]) {
  const w = await approving({}, { ...options, timing: { lockCallMs: 2_000, ...options?.timing } });
  const heard = (wanted: string | RegExp, channel = 'CGENERAL') => w.heard(wanted, channel);
  return {
    ...w,
    heard,
    news: (channel = 'CGENERAL') =>
      w.posts(channel).flatMap((text) => /\w+ (froze|ended the freeze)/.exec(text)?.[0] ?? []),
    type: (command: string, user = 'UEDITOR', channel = 'CGENERAL') =>
      w.slack.command(`/arc ${command}`, { user, channel }),
    async freezeFor(reason: string, user = 'UEDITOR') {
      await w.slack.command(`/arc freeze ${reason}`, { user });
      const offer = await w.told(user, reason);
      await w.slack.click(offer, 'Freeze prod', user);
      await heard(new RegExp(`froze.*${reason}`));
      return offer;
    },
    async isFrozen() {
      await w.slack.command('/arc status', { user: 'UOTHER' });
      return (await w.told('UOTHER', 'Your running turns')).text.includes('is frozen by');
    },
  };
}

describe('the command that was typed last wins', () => {
  test('a freeze that is typed while the lock is being lifted', async () => {
    const w = await team();
    await w.type('freeze');
    await w.heard('Editor froze');
    const slow = gate();
    w.google.fault = (call) => (call.body?.locked === false ? slow.opened.then(() => undefined) : undefined);
    await w.type('unfreeze');
    await expect.poll(() => w.callsTo('apps.patch')).toHaveLength(2);
    await w.type('freeze', 'ULEAD');
    await w.heard('Editor ended the freeze');
    slow.open();
    await w.heard(/Lead froze.*Google has locked it/);
    expect(w.news()).toEqual(['Editor froze', 'Editor ended the freeze', 'Lead froze']);
    expect(w.posts('CGENERAL').join()).not.toContain('can be changed again');
    expect([w.google.app.locked, await w.isFrozen()]).toEqual([true, true]);
  });

  test.each([
    { first: 'unfreeze', last: 'freeze', isFrozen: true },
    { first: 'freeze', last: 'unfreeze', isFrozen: false },
  ])('$last, though an earlier $first is taken up only after it', async ({ first, last, isFrozen }) => {
    const w = await team({ timing: { lookupCacheMs: 0 } });
    if (isFrozen) await w.type('freeze', 'ULEAD').then(() => w.heard('Lead froze'));
    const slack = gate();
    w.slack.onCall(({ method, args }) =>
      method === 'users.info' && args.user === 'UEDITOR' ? slack.opened.then(() => undefined) : undefined,
    );
    await w.type(first);
    await w.type(last, 'ULEAD');
    await w.told('ULEAD', isFrozen ? 'already frozen' : 'is not frozen');
    await w.isFrozen();
    slack.open();
    await w.told('UEDITOR', `Lead typed /arc ${last} after you`);
    expect([w.google.app.locked, await w.isFrozen()]).toEqual([isFrozen, isFrozen]);
  });

  test('a lifting whose answer was lost and that lands after the next freeze is put right', async () => {
    const w = await team({ timing: { lockCallMs: 500 } });
    await w.type('freeze');
    await w.heard('Editor froze');
    w.google.fault = (call) => (call.body?.locked === false ? { drop: true } : undefined);
    await w.type('unfreeze');
    await w.heard('Editor ended the freeze');
    await w.type('freeze', 'ULEAD');
    await w.heard(/Lead froze.*Google has locked it/);
    w.google.app.setLock(false, w.google.principal);
    await expect.poll(() => w.google.app.locked).toBe(true);
  });
});

describe('while Google answers 429', () => {
  test('a lock that was there before is not called open, and is left alone', async () => {
    const w = await team();
    w.google.app.setLock(true, 'colleague@example.com');
    w.google.fault = () => QUOTA;
    await w.type('freeze');
    await w.heard(/could not check Google’s lock.*keeps trying to set/);
    await w.type('unfreeze');
    await w.heard(/ended the freeze.*could not check/);
    w.google.fault = undefined;
    await w.heard(/checked the lock.*still on: it was set outside Slack/);
    expect(w.posts('CGENERAL').join()).not.toContain('can be changed again');
    expect(w.google.app.locked).toBe(true);
  });

  test('the lock is set once Google answers again, also after a restart', async () => {
    const w = await team();
    w.google.fault = () => QUOTA;
    await w.type('freeze');
    await w.heard('keeps trying to set');
    await w.restart();
    w.google.fault = undefined;
    await w.heard(/tried the lock.*Google has locked it/);
    await w.shown(w.ask('explain', 'UMEMBER'), 'Done');
  });

  test('a lock that the bot may have set is lifted once Google answers again', async () => {
    const w = await team();
    w.google.fault = (call) => (call.body?.locked ? { drop: true, after: true } : QUOTA);
    await w.type('freeze');
    await w.heard('could not check');
    await w.type('unfreeze');
    await w.heard(/ended the freeze.*could not check.*keeps trying to lift its own/);
    expect(w.google.app.locked).toBe(true);
    w.google.fault = undefined;
    await w.heard(/checked the lock.*It can be changed again/);
    expect(w.google.app.locked).toBe(false);
  });
});

describe('a lifting that did not work', () => {
  async function stuck() {
    const w = await team();
    await w.type('freeze');
    await w.heard('Google has locked it');
    w.google.fault = (call) => (call.body?.locked === false ? QUOTA : undefined);
    await w.type('unfreeze');
    await w.heard('will say what came of that');
    return w;
  }

  test('leaves a lock that the bot still knows as its own', async () => {
    const w = await stuck();
    await w.type('stop');
    await w.heard('checked the lock');
    w.google.fault = undefined;
    await w.type('freeze', 'ULEAD');
    await w.heard('Lead froze');
    await w.type('unfreeze', 'ULEAD');
    await w.heard(/Lead ended the freeze.*It can be changed again/);
    expect(w.google.app.locked).toBe(false);
  });

  test('is followed by the news of a freeze from another channel, and of its end', async () => {
    const w = await stuck();
    w.slack.addChannel('CELSEWHERE');
    await w.type('freeze', 'ULEAD', 'CELSEWHERE');
    await w.heard('Lead froze');
    await w.type('unfreeze', 'ULEAD', 'CELSEWHERE');
    await expect.poll(() => w.news().slice(2)).toEqual(['Lead froze', 'Lead ended the freeze']);
  });
});

test('a second freeze that finds the lock lifted lets no request through meanwhile', async () => {
  const w = await team();
  await w.type('freeze');
  await w.heard('Google has locked it');
  w.google.app.setLock(false, 'colleague@example.com');
  const read = gate();
  let reads = 0;
  w.google.fault = ({ method }) =>
    method === 'apps.get' && ++reads === 2 ? read.opened.then(() => undefined) : undefined;
  await w.type('freeze', 'ULEAD');
  await expect.poll(() => reads).toBeGreaterThan(1);
  await w.offering(w.ask('change', 'UMEMBER'), 'Retry');
  read.open();
  expect(w.sent()).toEqual([]);
});

describe('while Slack does not say who the editor is', () => {
  async function lifting() {
    const w = await team({ timing: { lookupCacheMs: 0, lockCallMs: 300, staleMs: 1_000 } });
    await w.type('freeze');
    await w.heard('Editor froze');
    w.google.fault = (call) => (call.body?.locked === false ? QUOTA : undefined);
    await w.type('unfreeze');
    await w.heard('keeps trying to lift its own');
    const slack = gate();
    let asked = 0;
    w.slack.onCall(({ method, args }) =>
      method === 'users.info' && args.user === 'UEDITOR' && ++asked ? slack.opened.then(() => undefined) : undefined,
    );
    await expect.poll(() => asked).toBeGreaterThan(0);
    w.google.fault = undefined;
    return { w, slack };
  }

  test('a lifting that was promised is still made afterwards', async () => {
    const { w, slack } = await lifting();
    await sleep(1_200);
    slack.open();
    await w.heard(/checked the lock.*It can be changed again/);
    expect(w.google.app.locked).toBe(false);
  });

  test('the next freeze does not wait for its lock', async () => {
    const { w, slack } = await lifting();
    w.google.app.setLock(false, 'colleague@example.com');
    await w.type('freeze', 'ULEAD');
    await w.heard(/Lead froze.*Google has locked it/);
    expect(w.google.app.locked).toBe(true);
    slack.open();
  });
});

describe('who set it, and why', () => {
  const WHO = 'Editor has frozen this app (“bad release”)';

  test('stands on a card and its copy until the freeze ends', async () => {
    const w = await team();
    await w.freezeFor('bad release');
    const thread = w.ask('ask first', 'UMEMBER');
    expect((await w.offering(thread, 'Approve')).text).toContain(WHO);
    await w.heard(WHO, 'CAPPROVALS');
    await w.type('unfreeze', 'ULEAD');
    await w.shown(thread, 'Lead ended the freeze');
    await expect.poll(() => w.text(thread) + w.posts('CAPPROVALS').join()).not.toContain('frozen');
  });

  test('comes onto a card that was open before, whose thread then hears of the end', async () => {
    const w = await team();
    const thread = w.ask('ask first', 'UMEMBER');
    await w.copy();
    await w.freezeFor('bad release');
    await w.shown(thread, WHO);
    await w.heard(WHO, 'CAPPROVALS');
    await w.type('unfreeze');
    await w.shown(thread, 'Editor ended the freeze');
    await expect.poll(() => w.posts('CAPPROVALS').join()).not.toContain('frozen');
  });

  test('is not on a card that was being prepared as the freeze ended', async () => {
    const w = await team();
    await w.freezeFor('bad release');
    const read = gate();
    let reads = 0;
    w.google.fault = ({ method }) =>
      method === 'deployments.list' && w.sent().length > 0 && ++reads ? read.opened.then(() => undefined) : undefined;
    const thread = w.ask('ask first', 'UMEMBER');
    await expect.poll(() => reads).toBeGreaterThan(0);
    await w.type('unfreeze');
    await w.heard('can be changed again');
    read.open();
    expect((await w.offering(thread, 'Approve')).text).not.toContain('frozen');
  });

  test('stands under a thread’s first answer, and under each that tried a change', async () => {
    const w = await team();
    await w.freezeFor('bad release');
    const thread = w.ask('explain', 'UMEMBER');
    for (const text of ['explain more', 'change']) w.slack.say({ text, thread, user: 'UMEMBER' });
    const replies = await w.finished(thread, 3);
    expect(replies.map(({ text }) => text.includes(WHO))).toEqual([true, false, true]);
  });

  test('a second freeze knows of the first, and adds its reason', async () => {
    const w = await team();
    await w.freezeFor('bad release');
    const offer = await w.freezeFor('database move', 'ULEAD');
    expect(offer.text).toMatch(/Editor has already frozen prod.*“bad release”.*Add the reason/);
    await w.shown(w.ask('change', 'UMEMBER'), 'Editor has frozen this app (“bad release”; Lead: “database move”)');
    expect(w.callsTo('apps.patch')).toHaveLength(1);
  });
});

test('every channel that heard of a freeze hears of its end, once', async () => {
  const w = await team();
  for (const channel of ['CFEED', 'CGONE', 'CELSEWHERE']) w.slack.addChannel(channel);
  for (const channel of ['CFEED', 'CGONE'])
    await w.type('watch', 'UEDITOR', channel).then(() => w.heard('to follow', channel));
  await w.type('freeze');
  for (const channel of ['CGENERAL', 'CFEED', 'CGONE']) await w.heard('Editor froze', channel);
  await w.type('unwatch', 'UEDITOR', 'CGONE');
  await w.heard('stopped this channel’s feed', 'CGONE');
  await w.restart();
  await w.type('unfreeze', 'ULEAD', 'CELSEWHERE');
  for (const channel of ['CGENERAL', 'CFEED', 'CGONE'])
    await expect.poll(() => w.news(channel)).toEqual(['Editor froze', 'Lead ended the freeze']);
  expect(w.news('CELSEWHERE')).toEqual(['Lead ended the freeze']);
});
