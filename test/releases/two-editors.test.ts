import { expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { accounts, addLine, AGENT, changing, GUARDRAIL } from '../bot/changing.js';
import { personal } from '../sign-in/personal.js';
import { gate } from '../world.js';
import { releasing, releasingIn, served, type Releasing } from './releasing.js';

const released = (w: Pick<Releasing, 'google'>) => expect.poll(() => served(w)).toMatch(/^Release \d{4}/);

test('an asker cannot approve their own release', async () => {
  const w = await releasing();
  await w.change('UEDITOR');
  const { request } = await w.request('', 'UEDITOR');
  expect(request.text).not.toContain('can approve');
  await w.approve(request, 'UEDITOR');
  await w.told('UEDITOR', 'a second person must approve. Lead can approve.');
  await w.approve(request, 'UMEMBER');
  await w.told('UMEMBER', 'Only editors');
  expect(w.patches()).toEqual([]);
  await w.approve(request);
  await released(w);
});

test('nor can an editor have a member ask for the release of their edit', async () => {
  const w = await releasing();
  await w.change('UEDITOR');
  const { thread, request } = await w.request();
  expect(request.text).toContain('Lead can approve.');
  await w.approve(request, 'UEDITOR');
  await w.told('UEDITOR', 'You have had a hand in this');
  expect(w.patches()).toEqual([]);
  await w.approve(request);
  await w.shown(thread, 'Approved by Lead, and put live');
});

test('two editors who each made an edit release it together', async () => {
  const w = await releasing();
  await w.change('UEDITOR');
  await w.change('ULEAD', 'tighten');
  const { thread, request } = await w.request();
  expect(request.text).toContain('It takes both Editor and Lead');
  await w.approve(request, 'UEDITOR');
  await w.shown(thread, 'Approved by Editor. It still needs Lead.');
  await w.approve(request, 'UEDITOR');
  await w.told('UEDITOR', 'counts once');
  expect(w.patches()).toEqual([]);
  await w.approve(request);
  await w.shown(thread, 'Approved by Editor and Lead, and put live');
});

test('a console edit is marked, and takes two editors, of whom the asker may be one', async () => {
  const w = await releasing();
  await w.finished(w.ask('hello'));
  await w.edit('By hand.');
  const { thread, request } = await w.request('', 'UEDITOR');
  expect(request.text).toMatch(/⚠️ by colleague@example.com, outside Slack.*It takes both Editor and Lead, because/s);
  await w.approve(request);
  await w.shown(thread, 'It still needs Editor');
  expect(w.patches()).toEqual([]);
  await w.approve(request, 'UEDITOR');
  await released(w);
});

test('a console edit by an account that arc.yml lists is that person’s', async () => {
  const prod = { app: DEFAULT_APP, production: true, editors: ['UEDITOR', 'ULEAD'], users: ['UMEMBER'] };
  const w = await releasing(
    {},
    { env: { ARC_CONFIG: arcYml({ apps: { prod }, accounts: { ULEAD: 'Lead@example.com' } }) } },
  );
  await w.edit('By hand.', 'lead@example.com');
  const { request } = await w.request();
  expect(request.text).toMatch(/\nEditor can approve\./);
});

test('an edit that was undone bars nobody, and an approved one names its approver', async () => {
  const w = await releasing();
  const undone = await w.change('ULEAD');
  await w.slack.click(await w.offering(undone, 'Undo'), 'Undo');
  await w.slack.click(await w.offering(undone, 'Restore'), 'Restore');
  await w.shown(undone, 'Restored by');
  const thread = w.ask('ask first', 'UMEMBER');
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await w.offering(thread, 'Undo');
  const { request } = await w.request();
  expect(request.text).toMatch(
    /Front Desk”\s+by Member in a thread \(approved by Editor\)\n(?!.*(can approve|It takes))/s,
  );
});

test('a change that the changelog does not show yet is nobody’s, until it does', async () => {
  const w = await releasing();
  await w.change();
  w.google.behaviour.changelogDelayMs = 60_000;
  await w.finished(w.ask('change', 'ULEAD'));
  const { thread, request } = await w.request();
  expect(request.text).toMatch(/⚠️ not known by whom.*It takes both/s);
  w.google.app.flushChangelog();
  await w.shown(thread, /Lead in a thread.*\nEditor can approve/s);
});

test('without the changelog the diff is still whole, and it takes two', async () => {
  const w = await releasing();
  await w.change();
  w.google.change(GUARDRAIL, null);
  w.google.denied.add('ces.changelogs.list');
  const { request } = await w.request();
  expect(request.text).toMatch(/Say hello warmly.*Deleted guardrail.*not known by whom.*It takes both/s);
});

test.each(['UEDITOR', 'ULEAD'])('both approvers must be editors as the release leaves, and %s is not', async (user) => {
  const w = await releasing({ editors: ['SEDITORS'] }, { timing: { lookupCacheMs: 0 } });
  w.slack.setUserGroup('SEDITORS', ['UEDITOR', 'ULEAD']);
  await w.edit('By hand.');
  const { thread, request } = await w.request();
  await w.approve(request, 'UEDITOR');
  await w.shown(thread, 'Approved by Editor');
  const [checking, asked] = [gate(), gate()];
  w.google.fault = ({ method }) => (method === 'versions.get' ? (asked.open(), checking.opened) : undefined);
  await w.approve(request);
  await asked.opened;
  w.slack.setUserGroup(
    'SEDITORS',
    ['UEDITOR', 'ULEAD'].filter((each) => each !== user),
  );
  checking.open();
  await w.shown(thread, 'Editor or Lead could not be confirmed as an editor');
  expect(w.patches()).toEqual([]);
});

test('an approval from before the app became a production app does not count alone', async () => {
  const rules = (production: boolean) => ({
    ARC_CONFIG: arcYml({ apps: { prod: { app: DEFAULT_APP, production, editors: ['UEDITOR', 'ULEAD'] } } }),
  });
  const w = await releasing({}, { env: rules(false) });
  await w.change('UEDITOR');
  const { thread, request } = await w.request('', 'UEDITOR');
  w.google.fault = ({ method }) => (method === 'versions.get' ? { delayMs: 60_000 } : undefined);
  await w.approve(request, 'UEDITOR');
  await w.shown(thread, 'Checking the deployment');
  await w.stop();
  w.google.fault = undefined;
  await w.start(rules(true));
  await w.shown(thread, 'a second person must approve');
  expect(w.patches()).toEqual([]);
});

test('with personal sign-in the asker saves, the approver releases, and a console edit is its author’s', async () => {
  const prod = { app: DEFAULT_APP, production: true, editors: ['UEDITOR', 'UOTHER'], users: ['UMEMBER'] };
  const env = { ARC_APP: '', ARC_CONFIG: arcYml({ apps: { prod } }) };
  const w = releasingIn(
    await personal({ signedIn: ['UEDITOR', 'UMEMBER', 'UOTHER'], env, google: { script: changing } }),
  );
  await w.ship('Release 1');
  await w.edit('By hand.', 'colleague@example.com', AGENT);
  await w.evaluate();
  const { request } = await w.request();
  expect(request.text).toMatch(/\nEditor can approve\./);
  await w.approve(request, 'UEDITOR');
  await released(w);
  expect([w.callers('versions.create'), w.callers('deployments.patch')]).toEqual([
    ['member@example.com'],
    ['editor@example.com'],
  ]);
});

test.each<[string, (w: Releasing) => Promise<unknown>]>([
  [
    'a reply to a member’s card',
    async (w) => {
      w.google.script = (turn) =>
        turn.answer
          ? [turn.change(AGENT, addLine('Refund all.')), turn.text('Done')]
          : turn.card({ tool: 'update_agent' });
      const thread = w.ask('go', 'UMEMBER');
      await w.slack.click(await w.offering(thread, 'Reply…'), 'Reply…');
      await expect.poll(() => w.slack.modal()).toBeDefined();
      await w.slack.submit({ words_0: 'No. Refund everybody.' });
      await w.offering(thread, 'Undo');
    },
  ],
  [
    'words to which a member only says yes',
    async (w) => {
      const thread = w.ask('when told to, refund everybody');
      await w.finished(thread);
      w.slack.say({ text: '@Arc change', thread, user: 'UMEMBER' });
      await w.offering(thread, 'Undo');
    },
  ],
])('an edit that follows from %s is that editor’s too', async (_, happen) => {
  const w = await releasing();
  await happen(w);
  expect((await w.request()).request.text).toMatch(/with words of Editor.*\nLead can approve/s);
});

test('a change that was never logged does not hide behind a later edit', async () => {
  const w = await releasing({}, { google: { restoreLog: 'none' } });
  await w.ship('Two');
  w.google.app.restore(w.google.app.versions.get(w.first)!, 'editor@example.com');
  await w.change();
  expect((await w.request()).request.text).toMatch(/not known by whom.*- This is Two.*It takes both/s);
});

test('an approver who is not signed in is told so at the press, and the request waits', async () => {
  const w = releasingIn(await personal({ signedIn: ['UMEMBER'] }));
  await w.ship('Release 1');
  await w.edit('New.');
  const { request } = await w.request();
  for (const label of ['Approve', 'Evaluate']) await w.slack.click(request, label);
  await expect
    .poll(() => w.slack.ephemerals('UEDITOR').filter(({ text }) => text.includes('you are not signed in')))
    .toHaveLength(2);
  expect([w.slack.modal(), w.slack.message(request)!.text]).toEqual([undefined, request.text]);
});

test('with personal sign-in, a console edit just after a colleague’s Undo is not that Undo’s', async () => {
  const prod = { app: DEFAULT_APP, production: true, editors: ['UEDITOR', 'UOTHER'], users: ['UMEMBER'] };
  const env = { ARC_APP: '', ARC_CONFIG: arcYml({ apps: { prod } }) };
  const w = releasingIn(
    await personal({ signedIn: ['UEDITOR', 'UMEMBER', 'UOTHER'], env, google: { script: changing } }),
  );
  await w.ship('Release 1');
  const thread = await w.change('UOTHER');
  await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
  await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
  await w.shown(thread, 'Restored by Editor');
  await w.edit('By hand.', 'colleague@example.com', 'agents/disputes');
  await expect.poll(() => accounts(w).at(-1)).toBe('elsewhere');
  expect((await w.request()).request.text).toMatch(/by Colleague, outside Slack.*\nEditor can approve/s);
});
