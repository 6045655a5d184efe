import { expect, test } from 'vitest';
import { exported } from '../journal/exporting.js';
import { labelsOf, releasing, releasingIn, served, tick, tidied } from '../releases/releasing.js';
import { gate } from '../world.js';
import { rolling } from './rolling.js';

const ASLEEP = { timing: { rolloutLookMs: 60_000 } };

test.each([true, false])(
  'a tenth, a half and everybody, each by one press (entries with bodies: %s)',
  async (logDeploymentBodies) => {
    const w = await rolling({ google: { logDeploymentBodies } });
    await w.slack.command('/arc watch');
    await w.heard('follow', 'CGENERAL');
    await w.begin();
    expect(w.shares()).toEqual(['old 90', 'new 10']);
    expect(w.now().text).toMatch(
      /Approved by Lead, and put live on “Phone line” for 10% of callers.*Callers now get “Release 1” \(90%\) and “Release 2.*” \(10%\)/s,
    );
    expect(w.now().fallback).toContain('It is live for 10% of callers');
    await w.heard(
      /Release by Member.*approved by Lead.*hear “Release 1” \(90%\) and “Release 2.*” \(10%\)/s,
      'CGENERAL',
    );
    await w.slack.command('/arc status');
    await w.told('UEDITOR', /serves “Release 1” \(90%\) and “Release 2.*” \(10%\)/);

    await w.press('Widen to 50%', 'UMEMBER');
    await w.told('UMEMBER', 'Only editors');
    await w.slack.click(await w.copy('Widen to 50%'), 'Widen to 50%', 'UEDITOR');
    await w.offers('Finish', 'Roll back');
    expect(w.shares()).toEqual(['old 50', 'new 50']);
    await w.heard('Editor widened the release to 50% of the callers');
    await w.heard(/Rollout by Editor.*approved by Lead.*\(50%\) and .* \(50%\)/s, 'CGENERAL');

    await w.press('Finish');
    await w.offers('Roll back');
    expect([w.shares(), w.now().text]).toEqual([['new 100'], expect.stringContaining('It then went to all callers')]);
    await w.heard(/Rollout by Lead.*all its callers hear “Release 2/s, 'CGENERAL');
    expect(w.patches().map(({ query }) => query.updateMask)).toEqual([
      'experimentConfig',
      'experimentConfig',
      'experimentConfig,appVersion',
    ]);
    expect(w.patches().every(({ body }) => body.etag)).toBe(true);
    expect([...w.audit('release'), ...w.audit('rollout')]).toMatchObject([
      { user: 'UMEMBER', percent: 10, outcome: 'released' },
      { user: 'UEDITOR', percent: 50, approvedBy: 'ULEAD', outcome: 'widened' },
      { user: 'ULEAD', percent: 100, approvedBy: 'ULEAD' },
    ]);
    const rows = (await exported(w)).rows.filter((row) => ['release', 'rollout'].includes(row.Kind));
    expect(rows.map((row) => [row['Done by'], row['Approved by'], row.Note])).toEqual([
      ['Lead', 'Lead', 'For 10% of callers.'],
      ['Editor', 'Lead', 'For 50% of callers.'],
      ['Lead', 'Lead', 'For 100% of callers.'],
    ]);

    await w.press('Roll back');
    await w.slack.click(await w.offering(w.thread, 'Cancel'), 'Roll back');
    await w.offers();
    expect(w.shares()).toEqual(['old 100']);
  },
);

test.each([
  ['Start with 10%', 'Approve'],
  ['Approve', 'Start with 10%'],
])('where two editors must press, %s and then %s starts with the smaller share', async (first, second) => {
  const w = await releasing();
  await w.edit('By hand.');
  const { thread, request } = await w.request();
  await w.slack.click(request, first, 'UEDITOR');
  await w.shown(thread, first === 'Approve' ? 'Approved by Editor.' : 'Approved by Editor for 10% of callers');
  await w.slack.click(request, first, 'UEDITOR');
  await w.told('UEDITOR', 'counts once');
  expect(w.patches()).toEqual([]);
  await w.slack.click(request, second, 'ULEAD');
  await w.shown(thread, '(10%)');
  expect(w.patches()).toMatchObject([{ query: { updateMask: 'experimentConfig' } }]);
});

test('an approver can lower their share, and is still only one editor', async () => {
  const w = await releasing();
  await w.edit('By hand.');
  const { thread, request } = await w.request();
  await w.approve(request);
  await w.slack.click(request, 'Start with 10%', 'ULEAD');
  await w.shown(thread, 'Approved by Lead for 10%');
  await w.slack.click(request, 'Approve', 'ULEAD');
  await w.told('ULEAD', 'counts once');
  expect(w.patches()).toEqual([]);
});

test('the asker cannot start it alone, and a reason is asked for as with Approve', async () => {
  const w = await releasing({}, { evaluations: true });
  await w.change();
  const { thread, request } = await w.request('', 'UEDITOR');
  await w.slack.click(request, 'Start with 10%', 'UEDITOR');
  await w.told('UEDITOR', 'a second person must approve');
  await w.slack.click(request, 'Start with 10%', 'ULEAD');
  await expect.poll(() => JSON.stringify(w.slack.modal('ULEAD'))).toContain('for 10% of callers');
  await w.slack.submit({ words_0: 'Urgent' }, 'ULEAD');
  await w.shown(thread, /\(10%\).*Urgent/s);
});

test('a deployment that serves the draft is not split', async () => {
  const w = await releasing();
  w.google.deploy('phone-line', 'draft');
  expect(labelsOf((await w.request()).request)).not.toContain('Start with 10%');
});

test.each(['its button', 'the command'])(
  'after a Roll back by %s the other buttons are gone, and do nothing',
  async (way) => {
    const w = await rolling(ASLEEP);
    await w.begin();
    const before = w.now();
    if (way === 'its button') await w.press('Roll back');
    const preview = way === 'its button' ? await w.offering(w.thread, 'Cancel') : (await w.preview()).preview;
    await w.slack.click(preview, 'Roll back');
    await w.offers();
    await expect.poll(() => w.slack.history('CAPPROVALS').flatMap(labelsOf)).toEqual([]);
    await w.slack.click(before, 'Finish', 'ULEAD');
    await w.told('ULEAD', 'Editor has rolled this release back');
    expect([w.shares(), w.patches().length, served(w)]).toEqual([['old 100'], 2, 'Release 1']);
  },
);

test('a version that was rolled back from a split is not tidied away', async () => {
  const w = await rolling({ timing: { lastLookMs: 150 } });
  await w.begin();
  const tried = w.fresh();
  await w.press('Roll back');
  await w.slack.click(await w.offering(w.thread, 'Cancel'), 'Roll back');
  await w.offers();
  await tidied(releasingIn(w));
  expect(w.google.app.versions.has(tried)).toBe(true);
});

test('a Roll back calls off a step that has not left', async () => {
  const w = await rolling(ASLEEP);
  await w.begin();
  await w.press('Roll back');
  const preview = await w.offering(w.thread, 'Cancel');
  const [reading, asked] = [gate(), gate()];
  w.google.fault = ({ method }) => (method === 'deployments.get' ? (asked.open(), reading.opened) : undefined);
  await w.press('Finish');
  await asked.opened;
  w.google.fault = undefined;
  await w.slack.click(preview, 'Roll back');
  await w.offers();
  reading.open();
  await w.shown(w.thread, 'Cancelled by Editor’s Roll back');
  expect([w.shares(), w.patches().length]).toEqual([['old 100'], 2]);
});

test('a step can be cancelled until it leaves, and two at once are one', async () => {
  const w = await rolling(ASLEEP);
  await w.begin();
  const reading = gate();
  w.google.fault = ({ method }) => (method === 'deployments.get' ? reading.opened : undefined);
  await w.press('Finish');
  const step = await w.offering(w.thread, 'Cancel');
  await w.press('Widen to 50%', 'UEDITOR');
  await w.told('UEDITOR', 'Lead is widening it at this moment');
  await w.slack.click(step, 'Cancel');
  await w.shown(w.thread, 'Cancelled by Editor. Nothing was changed');
  reading.open();
  const before = w.now();
  await w.press('Widen to 50%');
  await w.offers('Finish', 'Roll back');
  await w.slack.click(before, 'Finish', 'UEDITOR');
  await w.told('UEDITOR', 'The shares have changed since you saw them');
  expect([w.shares(), w.patches().length]).toEqual([['old 50', 'new 50'], 2]);
});

test('a freeze holds up a step, also one that is on its way', async () => {
  const w = await rolling(ASLEEP);
  await w.begin();
  const [reading, asked] = [gate(), gate()];
  w.google.fault = ({ method }) => (method === 'deployments.get' ? (asked.open(), reading.opened) : undefined);
  await w.press('Widen to 50%');
  await asked.opened;
  await w.slack.command('/arc freeze');
  await w.heard(/froze/i, 'CGENERAL');
  reading.open();
  await w.shown(w.thread, /Nothing was changed.*froze/is);
  await w.press('Finish');
  await w.told('ULEAD', /froze/i);
  expect(w.patches()).toHaveLength(1);
});

test('a split that was changed in the console is not overwritten unseen', async () => {
  const w = await rolling({ ...ASLEEP, google: { staleEtag: 'accept' } });
  await w.begin();
  w.google.deploy('phone-line', { [w.fresh()]: 5, [w.first]: 95 });
  await w.press('Widen to 50%');
  await w.shown(w.thread, 'has moved since Lead saw it');
  await w.says(/changed outside Slack. Callers now get “Release 2.*” \(5%\) and “Release 1” \(95%\)/);
  expect(w.patches()).toHaveLength(1);
  await w.press('Widen to 50%');
  await w.offers('Finish', 'Roll back');
  expect([w.shares(), w.now().text]).toEqual([['old 50', 'new 50'], expect.not.stringContaining('outside Slack')]);
});

test('the message follows the console, and a release that has been taken away stays over', async () => {
  const w = await rolling();
  await w.begin();
  await w.edit('Other.');
  const third = w.google.saveVersion('Hot <fix>');
  w.google.deploy('phone-line', { [w.first]: 60, [w.fresh()]: 20, [third]: 20 });
  await w.says('and “Hot <fix>” (20%)');
  await w.offers('Finish', 'Roll back');
  const before = w.now();
  w.google.deploy('phone-line', third);
  await w.says('Callers have since been moved to “Hot <fix>”');
  await w.offers('Roll back');
  await tick();
  w.google.deploy('phone-line', { [w.first]: 60, [w.fresh()]: 20, [third]: 20 });
  await w.slack.click(before, 'Finish');
  await w.told('UEDITOR', 'has taken this release’s place');
  expect(w.patches()).toHaveLength(1);
});

test.each([
  [{ drop: true, after: true }, 'widened the release to 50%', 'new 50'],
  [{ drop: true }, 'not known whether', 'new 10'],
])('a step whose answer is lost (%j) is not sent again', async (fault, text, share) => {
  const w = await rolling();
  await w.begin();
  w.google.fault = ({ method }) => (method === 'deployments.patch' ? fault : undefined);
  await w.press('Widen to 50%');
  await w.shown(w.thread, text);
  expect([w.shares()[1], w.patches().length]).toEqual([share, 2]);
});

test('a start that could not be checked gets its buttons once the deployment is seen', async () => {
  const w = await rolling();
  w.google.fault = ({ method }) =>
    method === 'deployments.get' && w.patches().length > 0 ? { error: 'PERMISSION_DENIED' } : undefined;
  await w.press('Start with 10%');
  await w.says('could not be read afterwards');
  await w.offers('Roll back');
  w.google.fault = undefined;
  await w.offers('Widen to 50%', 'Finish', 'Roll back');
});

test.each(['Approve', 'Start with 10%'])(
  'after %s, the next release’s split is not this one’s to finish',
  async (label) => {
    const w = await rolling(label === 'Approve' ? {} : ASLEEP);
    await w.press(label);
    await w.says('put live');
    const before = w.now();
    if (label !== 'Approve') w.google.deploy('phone-line', w.fresh());
    await w.change('UOTHER');
    const next = await w.newThread(() => w.slack.command('/arc release', { user: 'UMEMBER' }));
    await w.slack.click(await w.offering(next, 'Start with 10%'), 'Start with 10%', 'ULEAD');
    await w.offering(next, 'Finish');
    if (label !== 'Approve') await w.slack.click(before, 'Finish');
    await w.says(/Callers have since been moved to .*\(90%\) and .*\(10%\)/);
    await w.offers('Roll back');
    expect([w.now().text.includes('outside Slack'), w.patches().length]).toEqual([false, 2]);
  },
);

test('a split that somebody makes after a release to everybody ends its story', async () => {
  const w = await rolling();
  await w.press('Approve');
  await w.says('put live');
  w.google.deploy('phone-line', { [w.first]: 90, [w.fresh()]: 10 });
  await w.says('Callers have since been moved to');
  await w.offers('Roll back');
});

test('Roll back of a release that shares a split with a larger third version is of that release', async () => {
  const w = await rolling();
  await w.begin();
  await w.edit('Other.');
  w.google.deploy('phone-line', { [w.first]: 30, [w.fresh()]: 10, [w.google.saveVersion('Hotfix')]: 60 });
  await w.press('Roll back');
  expect((await w.offering(w.thread, 'Cancel')).text).not.toContain('no longer live');
});

test('a start that a new process confirms with its first call is timed by Google’s clock', async () => {
  const w = await rolling({ google: { clockOffsetMs: 3_600_000, deploymentTimes: false } });
  w.google.fault = ({ method }) => (method === 'deployments.patch' ? { after: true, delayMs: 60_000 } : undefined);
  await w.press('Start with 10%');
  await expect.poll(() => w.patches()).toHaveLength(1);
  await w.stop();
  const asked = gate();
  w.google.fault = async ({ method }) => {
    if (method === 'deployments.get') asked.open();
    await asked.opened;
  };
  await w.start();
  await w.offers('Widen to 50%', 'Finish', 'Roll back');
  const shownAt = Number(/put live on.*?<!date\^(\d+)/.exec(JSON.stringify(w.now().blocks))![1]) * 1_000;
  expect(Math.round((shownAt - Date.now()) / 3_600_000)).toBe(1);
});
