import { expect, test } from 'vitest';
import type { WorldOptions } from '../world.js';
import { labelsOf, releasing, served, tick, type Releasing } from './releasing.js';

async function rollBack(w: Releasing, to: string, words = '') {
  const { thread, preview } = await w.preview(words);
  expect(preview.text).toContain(`back to ${to}`);
  await w.slack.click(preview, 'Roll back');
  await w.shown(thread, 'Rolled back by Editor');
}

async function refusal(w: Releasing, why: string | RegExp) {
  await w.slack.command('/arc rollback');
  await w.told('UEDITOR', why);
}

async function freeze(w: Releasing) {
  await w.slack.command('/arc freeze', { user: 'ULEAD' });
  await expect.poll(() => w.audit('freeze')).toHaveLength(1);
  await w.heard('Google has locked it', 'CGENERAL');
}

test.each<WorldOptions['google']>([
  {},
  { deploymentTimes: false },
  { projectNumber: '123' },
  { clockOffsetMs: 3_600_000 },
])('console releases that the bot never saw are rolled back one by one (%j)', async (google) => {
  const w = await releasing({}, { google });
  await w.ship('Two');
  await w.ship('Three');
  await w.slack.command('/arc rollback', { user: 'UMEMBER' });
  await w.told('UMEMBER', 'Only editors');
  const { thread, preview } = await w.preview();
  expect(preview.text).toMatch(/from “Three” back to “Two”.*Updated agent “Front Desk”.*- This is Three/s);
  await w.slack.click(preview, 'Roll back');
  await w.shown(thread, 'Rolled back by Editor');
  await w.restart();
  await rollBack(w, '“Release 1”', 'prod phone line');
  await refusal(w, 'rolled back from are skipped');
  expect([served(w), w.patches().length]).toEqual(['Release 1', 2]);
});

test('a version that was rolled back can be released again, and is then a way back like any other', async () => {
  const w = await releasing();
  await w.change();
  async function release() {
    const { thread, request } = await w.request();
    await w.approve(request);
    return { thread, message: await w.offering(thread, 'Roll back') };
  }
  const { thread, message } = await release();
  const version = served(w);
  await w.slack.click(await w.copy('Roll back'), 'Roll back', 'ULEAD');
  await w.slack.click(await w.copy('Cancel'), 'Roll back', 'ULEAD');
  await w.shown(thread, /released 1 change.*Rolled back by Lead/s);
  expect([served(w), w.slack.message(message)!.buttons]).toEqual(['Release 1', []]);
  await release();
  await w.ship('Bad');
  await rollBack(w, `“${version}”`);
});

test('where entries name no versions, it goes by what the deployment was seen to serve', async () => {
  const w = await releasing({}, { google: { logDeploymentBodies: false } });
  await w.ship('Two');
  await refusal(w, 'knows of no earlier version');
  await w.ship('Three');
  await rollBack(w, '“Two”');
});

test.each([true, false])(
  'a console release in the feed has Roll back (entries with bodies: %s)',
  async (logDeploymentBodies) => {
    const w = await releasing({}, { google: { logDeploymentBodies } });
    await w.slack.command('/arc watch');
    await expect.poll(() => w.callsTo('deployments.list')).not.toEqual([]);
    await w.ship('Bad');
    const item = await w.copy('Roll back', 'CGENERAL');
    await w.slack.click(item, 'Roll back', 'UMEMBER');
    await w.told('UMEMBER', 'Only editors');
    await w.slack.click(item, 'Roll back');
    await w.slack.click(await w.offering(item, 'Cancel'), 'Roll back');
    await w.heard(/Rolled back by Editor.*Roll back by Editor/s, 'CGENERAL');
    expect([served(w), labelsOf(w.slack.message(item)!)]).toEqual(['Release 1', ['Ask Arc why']]);
  },
);

test('the feed shows one release, by version names and with the diff between them', async () => {
  const w = await releasing();
  await w.change();
  await w.slack.command('/arc watch');
  await w.heard('follow', 'CGENERAL');
  await w.approve((await w.request()).request);
  const item = await w.copy('Roll back', 'CGENERAL');
  expect(item.text).toMatch(/🚀 Release by Member.*approved by Lead.*hear “Release 2.*” in place of “Release 1”/s);
  expect((await w.shown(item, '+ Say hello warmly')).text).not.toContain('appVersion');
  expect(w.posts('CGENERAL').filter((text) => text.includes('Updated deployment'))).toHaveLength(1);
});

test('the button of a release that is no longer live says so', async () => {
  const w = await releasing();
  await w.change();
  const { thread, request } = await w.request();
  await w.approve(request);
  const message = await w.offering(thread, 'Roll back');
  await w.ship('Hotfix');
  await w.slack.click(message, 'Roll back');
  await w.shown(thread, /from “Hotfix” back to “Release 2.*no longer live/s);
});

test('two editors who roll back at once go back one step', async () => {
  const w = await releasing({}, { google: { staleEtag: 'accept' } });
  await w.ship('Two');
  await w.ship('Three');
  const [mine, theirs] = [await w.preview(), await w.preview('', 'ULEAD')];
  await Promise.all([w.slack.click(mine.preview, 'Roll back'), w.slack.click(theirs.preview, 'Roll back', 'ULEAD')]);
  await expect.poll(() => w.text(mine.thread) + w.text(theirs.thread)).toContain('has moved since');
  expect([served(w), w.patches().length]).toEqual(['Two', 1]);
});

test('on a production app it passes over the draft, except for a preview', async () => {
  const w = await releasing({ previews: ['web-preview'] });
  for (const id of ['phone-line', 'web-preview']) w.google.deploy(id, 'draft');
  w.google.deploy('web-preview', await w.ship('Two'));
  await w.slack.command('/arc rollback');
  const question = await w.told('UEDITOR', 'Which deployment');
  await w.shown(await w.newThread(() => w.slack.click(question, 'Phone line')), 'back to “Release 1”');
  await rollBack(w, 'the draft', 'web-preview');
});

test('a way back to the draft that was previewed before the app was guarded is not taken', async () => {
  const w = await releasing({ previews: ['phone-line'] });
  w.google.deploy('phone-line', 'draft');
  await w.ship('Two');
  const { thread, preview } = await w.preview();
  await w.restart({ ARC_CONFIG: (await releasing()).env.ARC_CONFIG });
  await w.slack.click(preview, 'Roll back');
  await w.shown(thread, 'never goes back to the draft');
  expect(w.patches()).toEqual([]);
});

test('a deployment that was moved to the draft goes back to its version', async () => {
  const w = await releasing();
  w.google.deploy('phone-line', 'draft');
  await rollBack(w, '“Release 1”');
});

test.each([true, false])(
  'it ends a split on the version from before it (entries with bodies: %s)',
  async (logDeploymentBodies) => {
    const w = await releasing({}, { google: { logDeploymentBodies } });
    await w.edit('New.');
    const next = w.google.saveVersion('Two');
    for (const percent of [10, 50]) w.google.deploy('phone-line', { [w.first]: 100 - percent, [next]: percent });
    await rollBack(w, '“Release 1”');
    expect(w.patches()).toMatchObject([{ query: { updateMask: 'experimentConfig,appVersion' } }]);
    expect(JSON.stringify(w.google.app.get('deployments/phone-line'))).not.toContain('trafficAllocations');
  },
);

test('it skips a deleted version, and a deployment that was made again has no past', async () => {
  const w = await releasing();
  const two = await w.ship('Two');
  const three = await w.ship('Three');
  w.google.app.versions.delete(two);
  expect((await w.preview()).preview.text).toMatch(/back to “Release 1”.*skips 1 deleted version/s);
  w.google.change('deployments/phone-line', null);
  await tick();
  w.google.deploy('phone-line', three);
  await refusal(w, 'knows of no earlier version');
});

test('neither versions nor a changelog that cannot be read are in its way', async () => {
  const w = await releasing({}, { timing: { optionalReadMs: 200 } });
  await w.finished(w.ask('hello'));
  await w.ship('Bad');
  w.google.denied.add('ces.changelogs.list');
  w.google.fault = ({ method }) => (method === 'versions.get' ? { delayMs: 60_000 } : undefined);
  const { preview } = await w.preview();
  expect(preview.text).toContain('could not read what callers would lose');
  await w.slack.click(preview, 'Roll back');
  await expect.poll(() => served(w)).toBe('Release 1');
});

test('nor is a freeze from before the preview, which stays on', async () => {
  const w = await releasing({}, { google: { lockedDeployments: 'accept' } });
  await w.ship('Bad');
  await freeze(w);
  await rollBack(w, '“Release 1”');
  await w.slack.command('/arc status');
  await w.told('UEDITOR', 'is frozen by Lead');
  expect(w.google.app.locked).toBe(true);
});

test('a freeze that began after the preview stops it, and says how to go on', async () => {
  const w = await releasing({}, { google: { lockedDeployments: 'accept' } });
  await w.ship('Bad');
  const { preview } = await w.preview();
  await freeze(w);
  await w.slack.click(preview, 'Roll back');
  await w.told('UEDITOR', /Lead has frozen this app.*\/arc rollback/);
  expect(w.patches()).toEqual([]);
});

test('if Google’s lock refuses it, it says what to do, and that works', async () => {
  const w = await releasing();
  await w.ship('Bad');
  await freeze(w);
  const { thread, preview } = await w.preview();
  await w.slack.click(preview, 'Roll back');
  const refused = await w.shown(thread, /the app is locked.*\/arc unfreeze, press Retry/);
  await w.slack.command('/arc unfreeze');
  await expect.poll(() => w.google.app.locked).toBe(false);
  await w.slack.click(refused, 'Retry');
  await w.shown(thread, 'Rolled back by Editor');
});

test('nor is a release that is still being checked', async () => {
  const w = await releasing({}, { timing: { optionalReadMs: 200 } });
  await w.ship('Bad');
  await w.change();
  const { thread, request } = await w.request();
  const { preview } = await w.preview();
  w.google.fault = ({ method }) => (method === 'versions.get' ? { delayMs: 60_000 } : undefined);
  await w.approve(request);
  await w.shown(thread, 'Checking the deployment');
  await w.slack.click(preview, 'Roll back');
  await expect.poll(() => served(w)).toBe('Release 1');
  expect(w.patches()).toHaveLength(1);
});

test('a release’s message says that it was rolled back, wherever that was asked for, and only then', async () => {
  const w = await releasing();
  await w.change();
  const { thread, request } = await w.request();
  await w.approve(request);
  const message = await w.offering(thread, 'Roll back');
  await w.ship('Hotfix');
  await w.slack.click(message, 'Roll back', 'ULEAD');
  await w.slack.click(await w.offering(thread, 'Cancel'), 'Roll back', 'ULEAD');
  await w.shown(thread, 'Rolled back by Lead');
  await rollBack(w, '“Release 1”');
  await expect.poll(() => w.slack.message(message)!.text).toContain('Rolled back by Editor');
  expect(
    w.slack.callsTo('chat.update').filter((call) => /released.*Rolled back by Lead/s.test(JSON.stringify(call))),
  ).toEqual([]);
});

test('a split that follows a release which the bot never saw ends on that release', async () => {
  const w = await releasing({}, { google: { logDeploymentBodies: false } });
  await w.finished(w.ask('hello'));
  const two = await w.ship('Two');
  w.google.deploy('phone-line', { [two]: 90, [w.google.saveVersion('Three')]: 10 });
  await rollBack(w, '“Two”');
});

test('a second one does not go on to a version that was given up in the console', async () => {
  const w = await releasing();
  const two = await w.ship('Two');
  await w.ship('Bad');
  w.google.deploy('phone-line', two);
  expect((await w.preview()).preview.text).toMatch(/back to “Bad”.*is the newer version/s);
  await w.ship('Four');
  await rollBack(w, '“Two”');
  await rollBack(w, '“Release 1”');
});

test.each(['now', 'the phone line', ': callers are angry', 'prod, please'])(
  '/arc rollback %s opens the preview',
  async (words) => {
    const w = await releasing();
    await w.ship('Bad');
    await w.shown(
      await w.newThread(() => w.slack.command(`/arc roll back${words.startsWith(':') ? '' : ' '}${words}`)),
      'back to',
    );
  },
);

test.each(['phone lien', 'to Release 1'])(
  '/arc rollback %s is not sent to Arc, which could restore the draft',
  async (words) => {
    const w = await releasing();
    await w.slack.command(`/arc rollback ${words}`);
    await w.told('UEDITOR', /is no deployment of prod.*“Phone line”.*\/arc ask/);
  },
);
