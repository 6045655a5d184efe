import { expect, test } from 'vitest';
import { AGENT } from '../bot/changing.js';
import { DAY_MS, later } from '../clock.js';
import { gate, world } from '../world.js';
import { changing } from '../bot/changing.js';
import { heard, labelsOf, releasing, releasingIn, served, type Releasing } from './releasing.js';

const RELEASE = /^Release \d{4}-/;

test.each([undefined, '123456'])(
  'callers get the version that was approved, and not an edit made while it waited (project number: %s)',
  async (projectNumber) => {
    const w = await releasing({}, { google: { projectNumber } });
    await w.change();
    const { thread, request } = await w.request('prod: CC-12 a warmer hello');
    expect(request.text).toMatch(
      /Member asks to release 1 change to “Phone line” of prod.*\n“Release .*” in place of “Release 1”/,
    );
    expect(request.text).toMatch(/Note: CC-12 a warmer hello.*Updated agent “Front Desk”.*⚠️ by Member.*no approval/s);
    expect(request.text).toMatch(/\+ Say hello warmly.*Later edits of the draft are not in this release/s);
    const copy = await w.copy();
    expect(JSON.stringify(copy.blocks)).toContain('<@UEDITOR> <@ULEAD> · 🚀');
    expect(JSON.stringify(request.blocks)).not.toContain('<@');

    await w.edit('Half-finis');
    await w.heard('The draft has been edited since');
    await Promise.all([w.approve(copy), w.approve(copy), w.approve(request, 'UEDITOR')]);
    await w.heard(
      /Member released 1 change.*Say hello warmly.*Approved by (Lead|Editor), and put live on “Phone line”/s,
    );
    expect(served(w)).toMatch(RELEASE);
    expect(heard(w)).toMatch(/Say hello warmly\.$/);
    expect(w.patches()).toMatchObject([{ query: { updateMask: 'appVersion' }, body: { etag: expect.any(String) } }]);
    await w.shown(thread, /^@UMEMBER · 🚀 Member released/m);
    expect(labelsOf(w.requestIn(thread))).toEqual(['Roll back']);
    expect(w.audit('release')).toMatchObject([
      { user: 'UMEMBER', outcome: 'released', approvers: [expect.any(String)] },
    ]);
    await w.slack.command('/arc changes');
    await w.told(
      'UEDITOR',
      /Release by Member.*approved by \w+\)\nUpdated deployment.*hear “Release 2.* in place of “Release 1”/,
    );
  },
);

test('a request that somebody else ends is posted anew, once, so that its asker is notified', async () => {
  const w = await releasing();
  await w.change();
  const { thread, request } = await w.request();
  w.slack.failNext('chat.postMessage', { dropReply: true });
  await w.approve(request);
  await w.offering(thread, 'Roll back');
  await w.restart();
  await expect.poll(() => w.slack.replies(thread).length).toBe(1);
  await w.slack.click(w.requestIn(thread), 'Roll back');
  await w.offering(thread, 'Cancel');
  const news = w.requestIn(thread);
  expect(news.ts).not.toBe(request.ts);
  expect(news.fallback).toMatch(/^<@UMEMBER> · Lead approved Member’s release of prod .*It is live\.$/);
  expect(w.slack.pings.filter(({ target }) => target === 'UMEMBER')).toMatchObject([{ ts: news.ts }]);
});

test('one that its asker ends stays where it is, with its diff if no approvals channel has that', async () => {
  const w = await releasing({ approvals: undefined });
  await w.change();
  const { thread, request } = await w.request();
  await w.slack.click(request, 'Withdraw', 'UMEMBER');
  expect(await w.shown(thread, /\+ Say hello warmly.*Withdrawn/s)).toMatchObject({ ts: request.ts });
  expect(w.slack.pings.map(({ target }) => target)).toEqual(['UEDITOR', 'ULEAD']);
});

test('Release… stays under a change that came after the request', async () => {
  const w = await releasing();
  const thread = await w.change();
  await w.slack.click(await w.offering(thread, 'Release…'), 'Release…', 'UMEMBER');
  const request = await w.offering(thread, 'Withdraw');
  w.slack.say({ text: '@Arc tighten', user: 'UMEMBER', thread });
  await w.shown(thread, 'Updated guardrail');
  await w.approve(request);
  await expect.poll(() => w.labels(thread)).toEqual(['Try it', 'Undo', 'Try it', 'Release…', 'Undo', 'Roll back']);
});

test('it is asked for from a receipt, by a word in a thread, and by a word alone', async () => {
  const w = await releasing();
  const thread = await w.change();
  await w.slack.click(await w.offering(thread, 'Release…'), 'Release…', 'UOTHER');
  await w.slack.click(await w.offering(thread, 'Withdraw'), 'Withdraw', 'UOTHER');
  await w.shown(thread, 'Withdrawn by Colleague');
  w.slack.say({ text: '@Arc Release!', thread, user: 'UMEMBER' });
  await w.slack.click(await w.offering(thread, 'Decline'), 'Decline');
  await w.shown(thread, /@UMEMBER · Member asked to release.*Declined by Editor/s);
  const alone = w.ask('release', 'UMEMBER');
  await w.offering(alone, 'Approve');
  // People talk under a request.
  await w.slack.say({ text: 'this is for the audit', thread: alone, user: 'UMEMBER' }).acked;
  await expect.poll(() => w.logs.filter(({ why }) => why === 'not addressed to the bot')).toHaveLength(1);
  expect([w.sent(), w.patches()]).toEqual([['change'], []]);
  expect([...w.google.app.versions.values()].filter(({ displayName }) => RELEASE.test(displayName ?? ''))).toHaveLength(
    1,
  );
});

test('a restore point that Google hands back is renamed, so that people know the release', async () => {
  const w = await releasing();
  await w.change();
  await w.finished(w.ask('hello'));
  const count = w.google.app.versions.size;
  const { request } = await w.request();
  expect(request.text).toMatch(/\n“Release \d/);
  expect(w.google.app.versions.size).toBe(count);
});

test.each<[string, (w: Releasing) => unknown, string]>([
  [
    'nothing has changed',
    (w) => w.google.change(AGENT, w.google.app.versions.get(w.first)!.resources.get(AGENT)!),
    'nothing to release',
  ],
  ['the app is locked', (w) => w.google.app.setLock(true, 'colleague@example.com'), 'The app is locked'],
  [
    'the app is full',
    (w) => Array.from({ length: 199 }, (_, at) => w.google.saveVersion(`v${at}`)),
    'all 200 versions',
  ],
  [
    'it has a split',
    (w) => w.google.deploy('phone-line', { [w.first]: 90, [w.google.saveVersion('B')]: 10 }),
    'traffic split',
  ],
  ['there is no deployment', (w) => w.google.change('deployments/phone-line', null), 'has no deployment'],
])('where %s, one private sentence says so and nothing is saved', async (_, happen, sentence) => {
  const w = await releasing();
  await w.edit('New.');
  happen(w);
  await w.slack.command('/arc release');
  await w.told('UEDITOR', sentence);
  expect([w.slack.history(), w.callsTo('versions.create')]).toEqual([[], []]);
});

test('if the draft cannot be listed, the saved version shows that there is nothing to release', async () => {
  const w = await releasing();
  w.google.denied.add('ces.agents.list');
  const thread = await w.newThread(() => w.slack.command('/arc release'));
  await w.shown(thread, /No release was asked for. There is nothing to release: “Phone line”/);
});

test('it asks which deployment only when there are several', async () => {
  const w = await releasing();
  w.google.deploy('web-chat', w.first);
  await w.edit('New.');
  await w.slack.command('/arc release - see CC-7');
  const question = await w.told('UEDITOR', 'Which deployment');
  expect(labelsOf(question)).toEqual(['Phone line', 'Web chat']);
  for (const name of ['Web chat', 'Phone line'])
    await w.shown(
      await w.newThread(() => w.slack.click(question, name)),
      new RegExp(`to “${name}”.*Note: see CC-7`, 's'),
    );
});

test.each([
  ['PROD  "Web Chat"', undefined],
  ['web-chat CC-7', 'CC-7'],
  ['prod to web chat, for https://tickets.example/1', 'for https://tickets.example/1'],
  ['“Web chat”: <!channel> *now*', '<!channel> *now*'],
  ['https://ces.cloud.google.com/projects/demo-project/locations/us/apps/card-support/deployments/web-chat', undefined],
])('/arc release %s names the deployment', async (words, note) => {
  const w = await releasing();
  w.google.deploy('web-chat', w.first);
  await w.edit('New.');
  const { request } = await w.request(words);
  expect(request.text).toContain('to “Web chat”');
  expect(/Note: (.*)/.exec(request.text)?.[1]).toBe(note);
});

test('a mistyped name is named, and a sentence is a question', async () => {
  const w = await releasing();
  await w.slack.command('/arc release phone-lin');
  await w.told('UEDITOR', /“phone-lin” is no deployment of prod.*which has “Phone line”/);
  await w.slack.command('/arc release notes for last week');
  await expect.poll(() => w.sent()).toEqual(['release notes for last week']);
});

test('only those who may ask Arc can ask for one', async () => {
  const w = await releasing({ users: ['UMEMBER'] }, { env: { ARC_USERS: '*' } });
  await w.edit('New.');
  await w.slack.command('/arc release', { user: 'UOTHER' });
  await w.told('UOTHER', 'Only its editors and listed users');
  expect(w.callsTo('versions.create')).toEqual([]);
});

test('a deployment has one open request, which only an editor or its asker can replace', async () => {
  const w = await releasing();
  await w.change();
  const old = await w.request();
  await w.slack.command('/arc release', { user: 'UOTHER' });
  expect((await w.told('UOTHER', 'already has an open request, by Member')).buttons).toEqual([]);
  await w.slack.click(old.request, 'Withdraw', 'UOTHER');
  await w.told('UOTHER', 'Only the person who asked');
  await w.slack.click(old.request, 'Withdraw', 'UEDITOR');
  await w.told('UEDITOR', 'You can decline it');
  await w.slack.click(old.request, 'Decline', 'UOTHER');
  await w.told('UOTHER', 'Only editors');

  await w.slack.command('/arc release');
  const rival = await w.told('UEDITOR', 'already has an open request');
  await w.offering(await w.newThread(() => w.slack.click(rival, 'Replace it')), 'Approve');
  await w.shown(old.thread, 'Editor replaced this');
  await w.slack.click(old.request, 'Approve', 'ULEAD');
  await w.told('ULEAD', 'already decided');
  expect(w.patches()).toEqual([]);
});

test('of two that are asked for at once, one stands', async () => {
  const w = await releasing({}, { timing: { saveNoticeMs: 20 } });
  await w.edit('New.');
  const saving = gate();
  w.google.fault = ({ method }) => (method === 'versions.create' ? saving.opened : undefined);
  const threads = [w.ask('release', 'UMEMBER'), w.ask('release', 'UOTHER')];
  await Promise.all(['UMEMBER', 'UOTHER'].map((user) => w.told(user, 'Saving the draft')));
  saving.open();
  await expect.poll(() => threads.map(w.text).join()).toContain('came first');
  await expect.poll(() => threads.flatMap(w.labels).filter((label) => label === 'Approve')).toHaveLength(1);
});

test('Stop ends one that is still being prepared', async () => {
  const w = await releasing({}, { timing: { saveNoticeMs: 20 } });
  await w.edit('New.');
  const saving = gate();
  w.google.fault = ({ method }) => (method === 'versions.create' ? saving.opened : undefined);
  const thread = w.ask('release');
  await w.told('UEDITOR', 'Saving the draft');
  w.slack.say({ text: '@Arc stop', thread });
  await w.shown(thread, 'No release was asked for');
  saving.open();
  w.google.fault = undefined;
  await w.request();
  expect(w.labels(thread)).toEqual([]);
});

test.each<[string, (w: Releasing) => unknown, string]>([
  ['has moved', (w) => w.ship('Hotfix'), 'Hotfix'],
  [
    'has moved and come back',
    async (w) => [await w.ship('Hotfix'), w.google.deploy('phone-line', w.first)],
    'Release 1',
  ],
])('if the deployment %s, nothing is sent, and it is compared anew for a new approval', async (_, happen, live) => {
  const w = await releasing({}, { google: { staleEtag: 'accept' }, timing: { pollMs: 60_000 } });
  await w.change();
  const { thread, request } = await w.request();
  await happen(w);
  await w.approve(request);
  const anew = await w.shown(thread, /has moved since this was first compared.*needs a new approval/);
  expect(anew.text).toContain(`in place of “${live}”`);
  // A button from before stands for a diff that no longer holds.
  await w.slack.click(request, 'Approve', 'UEDITOR');
  await w.told('UEDITOR', 'compared anew');
  expect(w.patches()).toEqual([]);
  await w.approve(anew);
  await w.approve(anew, 'UEDITOR');
  await expect.poll(() => served(w)).toMatch(RELEASE);
});

test('a waiting request notices a move by itself, and drops the approval that it had', async () => {
  const w = await releasing();
  await w.edit('New.');
  const { thread, request } = await w.request();
  await w.approve(request);
  await w.shown(thread, 'Approved by Lead');
  await w.ship('Hotfix');
  expect((await w.shown(thread, 'in place of “Hotfix”')).text).not.toContain('Approved by');
});

test('a renamed deployment has not moved', async () => {
  const w = await releasing();
  await w.change();
  const { request } = await w.request();
  w.google.change('deployments/phone-line', { displayName: 'Main line' });
  await w.approve(request);
  await expect.poll(() => served(w)).toMatch(RELEASE);
});

test('the etag keeps a move of the last moment', async () => {
  const w = await releasing();
  const hotfix = await w.ship('Hotfix');
  w.google.deploy('phone-line', w.first);
  await w.change();
  const { thread, request } = await w.request();
  w.google.fault = ({ method }) =>
    method === 'deployments.patch' ? void w.google.deploy('phone-line', hotfix) : undefined;
  await w.approve(request);
  await w.approve(request, 'UEDITOR');
  await w.shown(thread, 'needs a new approval');
  expect(served(w)).toBe('Hotfix');
});

test.each([
  [{ drop: true, after: true }, {}, 'live on “Phone line”'],
  [{ drop: true }, {}, 'not known whether the release took place'],
  [undefined, { deploymentPatch: 'nothing' }, 'does not serve “Release 2'],
  [
    { error: 'PERMISSION_DENIED', message: "Permission 'ces.deployments.update' denied" },
    {},
    'the role arcSlack from docs/setup.md',
  ],
] as const)('after %j and %j it says what it found, and sends nothing twice', async (fault, google, outcome) => {
  const w = await releasing({}, { google });
  await w.change();
  const { thread, request } = await w.request();
  w.google.fault = ({ method }) => (method === 'deployments.patch' ? fault : undefined);
  await w.approve(request);
  await w.shown(thread, outcome);
  expect(w.patches()).toHaveLength(1);
});

test('a request outlasts a restart, and so does its release, which is sent once', async () => {
  const w = await releasing();
  await w.change();
  const { thread, request } = await w.request();
  await w.restart();
  w.google.fault = ({ method }) => (method === 'deployments.patch' ? { after: true, delayMs: 60_000 } : undefined);
  await w.approve(request);
  await expect.poll(() => w.patches()).toHaveLength(1);
  await w.restart();
  await w.shown(thread, 'live on “Phone line”');
  expect(w.patches()).toHaveLength(1);
});

test('a version that was deleted is not released', async () => {
  const w = await releasing();
  await w.change();
  const { thread, request } = await w.request();
  w.google.app.versions.delete([...w.google.app.versions.keys()].at(-1)!);
  await w.approve(request);
  await w.shown(thread, 'Its version has been deleted');
  expect(w.patches()).toEqual([]);
});

test('a freeze holds it up, and afterwards the same request can be approved', async () => {
  const w = await releasing({}, { google: { lockedDeployments: 'accept' } });
  await w.change();
  const { request } = await w.request();
  await w.slack.command('/arc freeze');
  await expect.poll(() => w.google.app.locked).toBe(true);
  await w.approve(request);
  await w.told('ULEAD', 'has frozen this app');
  await w.slack.command('/arc unfreeze');
  await expect.poll(() => w.audit('unfreeze')).toHaveLength(1);
  expect(w.patches()).toEqual([]);
  await w.approve(request);
  await expect.poll(() => served(w)).toMatch(RELEASE);
});

test('a request ends after a week', async () => {
  const w = await releasing();
  await w.change();
  const { thread, request } = await w.request();
  await w.stop();
  later(7 * DAY_MS + 1_000);
  await w.start();
  await w.shown(thread, 'ended after a week');
  await w.slack.click(request, 'Approve', 'ULEAD');
  await w.told('ULEAD', 'already decided');
  expect(w.patches()).toEqual([]);
});

test('from a DM it reaches others only by its asker’s choice, with its file', async () => {
  const w = await releasing();
  await w.edit('A long line. '.repeat(10).concat('\n').repeat(40));
  const { thread, request } = await w.request('', 'UMEMBER', w.slack.dm('UMEMBER'));
  await w.slack.click(request, 'Add a note…', 'UMEMBER');
  await expect.poll(() => w.slack.modal('UMEMBER')).toBeDefined();
  await w.slack.submit({ words_0: 'CC-9' }, 'UMEMBER');
  await w.shown(thread, 'Note: CC-9');
  expect(w.posts()).toEqual([]);
  await w.slack.click(request, 'Ask for approval', 'UMEMBER');
  expect((await w.copy()).text).toMatch(/CC-9.*its diff is in the file.*From a private conversation/s);
  await expect.poll(() => w.slack.history('CAPPROVALS').flatMap(({ files }) => files)).toHaveLength(1);
});

test('a Roll back of it that is pressed in the approvals channel is reported as made there', async () => {
  const w = await releasing();
  await w.change();
  const { request } = await w.request('', 'UMEMBER', w.slack.dm('UMEMBER'));
  await w.slack.click(request, 'Ask for approval', 'UMEMBER');
  await w.approve(await w.copy());
  await w.slack.click(await w.copy('Roll back'), 'Roll back');
  await w.slack.click(await w.copy('Cancel'), 'Roll back');
  await expect.poll(() => served(w)).toBe('Release 1');
  await w.heard(/Rolled back by Editor/, 'CAPPROVALS');
  await w.slack.command('/arc changes', { user: 'ULEAD' });
  const { text } = await w.told('ULEAD', 'Roll back by Editor');
  expect(text).toContain('Roll back by Editor in the approvals channel');
  expect(text).toContain('Release by Member in a private conversation');
});

test('without an approvals channel the editors are mentioned in the thread, and one can be asked in their DM', async () => {
  const w = await releasing({ approvals: undefined });
  await w.change();
  const { request } = await w.request();
  expect(JSON.stringify(request.blocks)).toContain('<@ULEAD>');
  await w.slack.click(request, 'Ask for approval', 'UMEMBER');
  await w.slack.click(await w.told('UMEMBER', 'Whom do you want to ask'), 'Lead', 'UMEMBER');
  await w.approve(await w.copy('Approve', w.slack.dm('ULEAD')));
  await expect.poll(() => served(w)).toMatch(RELEASE);
});

test('outside production any editor will do, the asker too', async () => {
  const w = releasingIn(await world({ google: { script: changing } }));
  await w.ship('Release 1');
  await w.edit('New.');
  await w.evaluate();
  const { request } = await w.request('', 'UEDITOR');
  await w.approve(request, 'UMEMBER');
  await w.told('UMEMBER', 'Only editors');
  await w.approve(request, 'UEDITOR');
  await expect.poll(() => served(w)).toMatch(RELEASE);
});

test.each(['release prod', 'release it!', 'please release to the phone line', 'release: CC-1 the greeting'])(
  '@Arc %s asks for one',
  async (words) => {
    const w = await releasing();
    await w.edit('New.');
    const { text } = await w.offering(w.ask(words), 'Approve');
    expect([text.includes('Note: CC-1 the greeting'), w.sent()]).toEqual([words.includes(':'), []]);
  },
);

test.each(['release notes', 'release the hounds', 'release prod?'])('@Arc %s is a question', async (words) => {
  const w = await releasing();
  await w.finished(w.ask(words));
  expect(w.sent()).toEqual([words]);
});

test('after a hotfix it says that approving would take that away', async () => {
  const w = await releasing();
  await w.change();
  const { thread } = await w.request();
  await w.ship('Hot');
  await w.shown(thread, /“Hot” was saved after this version. Approving takes those later changes away.*- This is Hot/s);
});

test('a request that cannot be brought up to date says so, until it can', async () => {
  const w = await releasing();
  await w.change();
  const { thread } = await w.request();
  w.google.denied.add('ces.deployments.get');
  await w.shown(thread, 'Not checked since');
  w.google.denied.clear();
  await expect.poll(() => w.text(thread)).not.toContain('Not checked');
});

test('an approval that was pressed just before its request was replaced releases nothing', async () => {
  const w = await releasing();
  await w.change();
  const old = await w.request();
  await w.slack.command('/arc release');
  const rival = await w.told('UEDITOR', 'already has an open request');
  await w.restart();
  const looking = gate();
  const stop = w.slack.onCall(({ method, args }) =>
    method === 'users.info' && args.user === 'ULEAD' ? looking.opened : undefined,
  );
  await w.approve(old.request);
  await w.offering(await w.newThread(() => w.slack.click(rival, 'Replace it')), 'Approve');
  looking.open();
  stop();
  await w.shown(old.thread, 'Editor replaced this');
  expect(w.patches()).toEqual([]);
});
