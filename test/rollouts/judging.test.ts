import { expect, test } from 'vitest';
import { DAY_MS, later } from '../clock.js';
import { labelsOf, tick } from '../releases/releasing.js';
import { BAD, rolling } from './rolling.js';

const HOUR_MS = DAY_MS / 24;
const news = (messages: { text: string }[]) => messages.filter(({ text }) => /does worse|has stood/.test(text));

test('a bad version is caught at 10%: its people are mentioned once, and the bot moves nothing', async () => {
  const w = await rolling({ line: BAD });
  await w.begin();
  expect(w.now().text).not.toContain('On real calls');
  await w.calls();
  await w.calls();
  await w.says(
    /against the old version: worse\n🔴 Handed to a person: (\d+) of \1 \(100%\) against \d+ of \d+ .*worse\n• A tool failed/,
  );
  expect(w.now().text).toContain('200 calls counted up to');
  await w.restart();
  await w.calls();
  const [here, copy] = [news(w.mentions('UMEMBER')), news(w.mentions('ULEAD'))];
  expect([
    here.length,
    copy.length,
    news(w.slack.replies(w.thread)).length,
    news(w.slack.history('CAPPROVALS')).length,
  ]).toEqual([1, 1, 1, 1]);
  expect([w.shares(), w.patches().length]).toEqual([['old 90', 'new 10'], 1]);
  const reads = w.callsTo('conversations.get').map(({ name, path }) => name ?? path);
  expect(new Set(reads).size).toBe(300);
  expect(reads).toHaveLength(300);

  await w.slack.click(copy[0], 'Bad calls', 'ULEAD');
  await w.told('ULEAD', /Handed to a person/);
  await w.slack.click(here[0], 'Roll back', 'UMEMBER');
  await w.told('UMEMBER', 'Only editors');
  await w.slack.click(copy[0], 'Roll back', 'ULEAD');
  await w.slack.click(await w.copy('Cancel'), 'Roll back', 'ULEAD');
  await w.offers();
  await expect.poll(() => labelsOf(w.slack.message(copy[0])!)).toEqual(['Bad calls']);
  await w.says(/Rolled back by Lead.*worse.*The counting has ended/s);
  expect(w.shares()).toEqual(['old 100']);
});

test('a split that turns out worse only after Finish is told all the same', async () => {
  const w = await rolling({ line: BAD, timing: { callSettleMs: HOUR_MS } });
  await w.begin();
  w.google.callers.traffic(w.google.app, { count: 100 });
  await tick();
  await w.press('Widen to 50%');
  await w.offers('Finish', 'Roll back');
  await tick();
  w.google.callers.traffic(w.google.app, { count: 100 });
  await tick();
  await w.press('Finish');
  await w.offers('Roll back');
  await w.stop();
  later(HOUR_MS);
  await w.start();
  await w.says('against the old version: worse');
  await w.shown(w.thread, /@UMEMBER .*does worse on real calls than the old version/);
});

test('an equal version shows no clear difference, and other deployments’ calls do not count', async () => {
  const w = await rolling();
  await w.begin();
  await w.press('Widen to 50%');
  await w.offers('Finish', 'Roll back');
  w.google.deploy('web', w.fresh());
  await tick();
  for (let index = 0; index < 40; index++)
    w.google.callers.record(w.google.app, { at: Date.now(), deployment: 'web', signs: ['tool'] });
  await w.says('0 calls counted, of at least 40');
  for (let look = 0; look < 3; look++) await w.calls();
  await w.says(/no clear difference.*300 calls counted, of at least 340/s);
  expect(news(w.slack.replies(w.thread))).toEqual([]);
  await w.press('Finish');
  await w.says(/against the day before: too few calls to tell.*In the split: no clear difference/s);
});

test('a release to everybody is set against the day before, for a day', async () => {
  const w = await rolling({ line: BAD, rules: { approvals: undefined } });
  w.google.callers.traffic(w.google.app, { count: 150, from: Date.now() - 20 * HOUR_MS, to: Date.now() - 1_000 });
  await w.press('Approve');
  await w.offers('Roll back');
  await w.calls(30);
  await w.says(/against the day before: worse\n🔴 Handed to a person: 30 of 30 \(100%\) against \d+ of 150/);
  await w.shown(w.thread, /@UMEMBER @ULEAD .*does worse on real calls than the day before/);
  await w.stop();
  later(DAY_MS);
  await w.start();
  await w.says('The counting has ended');
  await w.offers('Roll back');
});

test('calls that Google lists late are counted, once', async () => {
  const w = await rolling();
  await w.begin();
  w.google.callers.appearsAfterMs = 400;
  await w.calls(20);
  await w.calls(20);
  await w.says('40 calls counted up to');
});

test('a call that may still run is left for later', async () => {
  const w = await rolling({ timing: { callSettleMs: HOUR_MS } });
  await w.begin();
  w.google.callers.traffic(w.google.app, { count: 20 });
  const looks = w.callsTo('deployments.get').length;
  await expect.poll(() => w.callsTo('deployments.get').length).toBeGreaterThan(looks + 2);
  expect(w.callsTo('conversations.get')).toEqual([]);
  await w.stop();
  later(HOUR_MS);
  await w.start();
  await w.says('20 calls counted');
});

test('a sign that Google did not record, a denied list and an app that logs nothing are each said', async () => {
  const w = await rolling();
  w.google.callers.keepsAttributes = false;
  await w.begin();
  await w.calls();
  await w.says('Waited over 3 s: not recorded');
  w.google.denied.add('ces.conversations.list');
  await w.says(/100 calls counted.*The last look failed.*ces.conversations.list/s);
  w.google.denied.clear();
  w.google.callers.setLogging(w.google.app, false);
  await w.says('logs no conversations');
});

test('a rollout that stands for three days gets one reminder, and can be finished after the counting has ended', async () => {
  const w = await rolling();
  await w.begin();
  async function after(days: number) {
    await w.stop();
    later(days * DAY_MS);
    const looks = w.callsTo('conversations.list').length;
    await w.start();
    await expect.poll(() => w.callsTo('conversations.list').length).toBeGreaterThan(looks + (days < 4 ? 1 : 0));
    return news(w.slack.replies(w.thread));
  }
  expect(await after(2.9)).toEqual([]);
  expect(await after(0.2)).toMatchObject([{ text: expect.stringMatching(/@UMEMBER .*stood at 10% for three days/) }]);
  expect(await after(4)).toHaveLength(1);
  await w.heard(/@ULEAD .*stood at 10%/);
  await expect.poll(() => news(w.slack.replies(w.thread)).flatMap(labelsOf)).toEqual([]);
  await w.says(/At the last look, .*, callers got .*\(10%\)/);
  await w.press('Finish');
  await w.offers('Roll back');
  await w.calls(10);
});

/** So many calls in the hours after this time yesterday, of which `bad` were handed over. */
function yesterday(w, hours: [number, number], count: number, bad: number) {
  const [from, ms] = [Date.now() - DAY_MS + hours[0] * HOUR_MS, (hours[1] - hours[0]) * HOUR_MS];
  for (let index = 0; index < count; index++) {
    const signs = index % (count / bad) < 1 ? ['handover'] : [];
    w.google.callers.record(w.google.app, { at: Math.round(from + (ms * index) / count), signs });
  }
}

function ringing(w, count: number, more = {}) {
  return Array.from({ length: count }, () => w.google.callers.record(w.google.app, { at: Date.now(), ...more }));
}

test('a busy hour is set against the same hour of the day before, and so is the next', async () => {
  const w = await rolling();
  yesterday(w, [0.1, 2.9], 120, 60);
  yesterday(w, [3.1, 5.9], 120, 6);
  yesterday(w, [6.1, 23], 200, 10);
  await w.press('Approve');
  await w.offers('Roll back');
  await tick();
  ringing(w, 50);
  ringing(w, 50, { signs: ['handover'] });
  await w.says(/no clear difference\n• Handed to a person: 50 of 100 \(50%\) against 60 of 120/);
  await w.stop();
  later(3.5 * HOUR_MS);
  ringing(w, 40, { signs: ['handover'] });
  await w.start();
  await w.says(/worse\n🔴 Handed to a person: 90 of 140 .* against 66 of 240/);
});

test('calls that still run do not make a version better, and count once they have ended', async () => {
  const w = await rolling();
  yesterday(w, [0.1, 2.9], 200, 40);
  await w.press('Approve');
  await w.offers('Roll back');
  await tick();
  ringing(w, 50);
  const running = ringing(w, 50, { signs: ['handover'], isRunning: true });
  await w.says(/no clear difference\n• Handed to a person: 0 of 100 .*50 had not ended/s);
  for (const id of running) w.google.callers.hangUp(w.google.app, id);
  await w.says(/worse\n🔴 Handed to a person: 50 of 100 .*100 calls counted up to [^.]*\.$/s);
});

test('calls that cannot be read wait for the next look, and after an hour its people are told', async () => {
  const w = await rolling({ line: BAD });
  await w.begin();
  w.google.fault = ({ method }) => (method === 'conversations.get' ? { error: 'NOT_FOUND' } : undefined);
  w.google.callers.traffic(w.google.app, { count: 30 });
  await w.says('most of them could not be read');
  await w.stop();
  later(HOUR_MS);
  await w.start();
  await w.shown(w.thread, /@UMEMBER .*is not being judged/);
  w.google.fault = undefined;
  await w.says(/30 calls counted up to [^⚠]*$/);
  expect(w.slack.replies(w.thread).filter(({ text }) => text.includes('not being judged'))).toHaveLength(1);
});

test('to finish a rollout does not hide that its split was worse', async () => {
  const w = await rolling({ line: BAD });
  await w.begin();
  await w.calls();
  await w.calls();
  await w.offers('Roll back', 'Widen to 50%', 'Finish');
  await w.press('Finish');
  await w.says(/the old version: worse\n🔴 Handed.*the day before: too few calls/s);
});
