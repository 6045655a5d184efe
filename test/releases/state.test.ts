import { expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { compare } from '../../src/studio/compare/compare.js';
import { resourcesOf } from '../../src/studio/compare/snapshot.js';
import { AGENT, GUARDRAIL } from '../bot/changing.js';
import { gate } from '../world.js';
import { releasing, served, tidied, type Releasing } from './releasing.js';

async function diff(w: Releasing, words = '') {
  await w.slack.command(`/arc diff ${words}`, { user: 'UMEMBER' });
  return w.told('UMEMBER', 'The draft of');
}

test('status and App Home say what is served since when, whether the draft differs, and what waits', async () => {
  const w = await releasing();
  await w.slack.command('/arc status');
  await w.told('UEDITOR', /“Phone line” serves “Release 1” since .* · the draft is the same/);
  await w.change();
  await w.request();
  const waits =
    /“Release 1” since .* · the draft differs\n+⏳ A release to “Phone line” waits for approval. Asked by Member/;
  await w.slack.command('/arc status');
  await w.told('UEDITOR', waits);
  await w.slack.openTab('home', 'ULEAD');
  await expect.poll(() => w.slack.home('ULEAD')?.text).toMatch(waits);
  expect(w.slack.home('ULEAD')?.text).toMatch(/Waiting for your approval\n+A release to/);
});

test('what cannot be read is said to be unknown, and a stranger to the app sees nothing of it', async () => {
  const w = await releasing({ users: ['UMEMBER'] }, { env: { ARC_USERS: '*' } });
  w.google.denied.add('ces.agents.list');
  await w.slack.command('/arc status');
  await w.told('UEDITOR', 'not known whether the draft differs');
  await w.slack.command('/arc status', { user: 'UOTHER' });
  expect((await w.told('UOTHER', 'Your running turns')).text).not.toContain('Phone line');
  await w.slack.command('/arc diff', { user: 'UOTHER' });
  await w.told('UOTHER', 'Only its editors and listed users');
  w.google.denied.add('ces.deployments.list');
  await w.slack.command('/arc status');
  await w.told('UEDITOR', 'deployments could not be read');
});

test('/arc diff works on a locked app, and saves nothing', async () => {
  const w = await releasing();
  await w.edit('By hand.');
  w.google.app.setLock(true, 'colleague@example.com');
  expect((await diff(w, 'prod')).text).toMatch(
    /differs in 1 resource from “Release 1”, which is live on “Phone line”.*\+ By hand/s,
  );
  expect(w.google.calls.filter(({ method }) => !/\.(get|list)$/.test(method))).toEqual([]);
});

test('what Google sets is no difference, and a zero is', async () => {
  const w = await releasing();
  w.google.change(AGENT, { generatedSummary: 'Greets', validationErrors: ['x'] });
  w.google.app.update({ metadata: { 'cxas.last_push': '{}' } }, 'ci@example.com');
  expect((await diff(w)).text).toContain('is the same as “Release 1”');
  const withSettings = (modelSettings: object) =>
    resourcesOf(DEFAULT_APP, { app: { name: DEFAULT_APP, modelSettings } });
  expect(
    await compare(DEFAULT_APP, withSettings({ model: 'a' }), withSettings({ model: 'a', temperature: 0 })),
  ).toMatchObject([{ type: 'App', diff: '+ modelSettings.temperature: 0' }]);
});

test('a resource that an import made anew is matched by its name, also where others use it', async () => {
  const w = await releasing();
  const { app } = w.google;
  const { name, ...tool } = app.get('tools/lock-card')!;
  const users = app.list('agents').filter((agent) => JSON.stringify(agent).includes(name));
  expect(users).not.toEqual([]);
  w.google.change('tools/lock-card', null);
  w.google.change('tools/7f3a', { ...tool, description: 'Locks it.' });
  for (const agent of users)
    w.google.change(
      agent.name.slice(app.name.length + 1),
      JSON.parse(JSON.stringify(agent).replace('lock-card', '7f3a')),
    );
  expect((await diff(w)).text).toMatch(/differs in 1 resource.*Updated tool/s);
});

test('a secret is masked, and shows as changed', async () => {
  const w = await releasing();
  w.google.change(GUARDRAIL, { apiKey: 'first-secret' });
  await w.ship('Two');
  w.google.change(GUARDRAIL, { apiKey: 'second-secret' });
  const { request } = await w.request();
  expect(request.text).toContain('+ apiKey: •••••• (secret changed)');
  expect(JSON.stringify(w.slack.callsTo('chat.postMessage'))).not.toContain('-secret');
});

test('what does not fit comes whole as a file, and the request is still one message', async () => {
  const w = await releasing();
  const long = Array.from({ length: 6_000 }, (_, line) => `Rule ${line} is to <@UEDITOR> \`be\` kept.`).join('\n');
  await w.edit(long);
  for (let at = 0; at < 30; at++)
    w.google.change(
      `tools/t${at}`,
      { displayName: `${'<&>'.repeat(25)} ${at}`, description: '<&> '.repeat(100) },
      `person${at}@example.com`,
    );
  const { thread, request } = await w.request(`: ${'&'.repeat(1_000)}`);
  expect(request.text).toMatch(
    /its diff is in the file.*And 23 more changes, in the file.\s+⚠️ by person.*It takes both/s,
  );
  await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  expect(String(w.slack.files(thread)[0]!.bytes)).toMatch(
    /# Updated agent “Front Desk” · ⚠️ by colleague.*Rule 5999 is.* 29”/s,
  );
  for (const user of ['ULEAD', 'UEDITOR']) await w.approve(request, user);
  await w.shown(thread, /released.*Approved by.*live on/s);
  await expect.poll(() => w.slack.replies(thread).filter(({ files }) => files.length === 0).length).toBe(1);
});

test('/arc diff sends a long one by DM, and offers the versions of other deployments', async () => {
  const w = await releasing();
  w.google.deploy('web-chat', w.first);
  await w.ship('Two');
  await w.edit('A long line. '.repeat(200));
  const shown = await diff(w);
  await w.slack.click(shown, 'Send me the file', 'UMEMBER');
  await w.told('UMEMBER', 'is in your DM');
  await w.slack.click(shown, 'Compare with “Web chat”', 'UMEMBER');
  await w.told('UMEMBER', 'from “Release 1”, which is live on “Web chat”');
});

test.each(['on', 'off'])(
  'a version stays while it waits or is among the last ten, and the bot’s older ones go (restore points %s)',
  async (points) => {
    const w = await releasing({}, { env: { ARC_RESTORE_POINTS: points }, timing: { lastLookMs: 150 } });
    const { versions } = w.google.app;
    const made: string[] = [];
    async function ask() {
      await w.edit(`Edit ${made.length}.`);
      const asked = await w.request();
      made.push([...versions.keys()].at(-1)!);
      return asked;
    }
    const declined = await ask();
    await w.slack.click(declined.request, 'Decline');
    await w.shown(declined.thread, 'Declined by');
    for (let count = 0; count < 12; count++) {
      const { thread, request } = await ask();
      for (const user of ['ULEAD', 'UEDITOR']) await w.approve(request, user);
      await w.shown(thread, 'live on');
      // Somebody makes the second release their own.
      if (count === 1)
        w.google.app.relabelVersion(versions.get(made[2]!)!, { displayName: 'Keep me' }, 'lead@example.com');
    }
    await ask();
    w.google.saveVersion('Newest');
    await expect.poll(() => made.map((name) => versions.has(name))).toEqual([false, false, ...Array(12).fill(true)]);
    expect([versions.has(w.first), served(w)]).toEqual([true, versions.get(made[12]!)!.displayName]);
  },
);

test('a version stays that the console took away again before the bot saw it live', async () => {
  const w = await releasing({}, { timing: { lastLookMs: 150 }, google: { deploymentPatch: 'nothing' } });
  await w.edit('Sent.');
  const { thread, request } = await w.request();
  const sent = [...w.google.app.versions.keys()].at(-1)!;
  // To the bot, a move that had no effect looks the same.
  for (const user of ['ULEAD', 'UEDITOR']) await w.approve(request, user);
  await w.shown(thread, 'does not serve');
  await tidied(w);
  expect(w.google.app.versions.has(sent)).toBe(true);
});

test('a version stays while a request is being prepared, though an earlier one has let go of it', async () => {
  const w = await releasing({}, { timing: { lastLookMs: 150 } });
  await w.edit('Wanted twice.');
  const earlier = await w.request();
  const wanted = [...w.google.app.versions.keys()].at(-1)!;
  await w.slack.click(earlier.request, 'Decline');
  await w.shown(earlier.thread, 'Declined by');

  const [reached, slow] = [gate(), gate()];
  w.google.fault = async ({ method }) => {
    if (method !== 'deployments.get') return undefined;
    w.google.fault = undefined;
    reached.open();
    return slow.opened.then(() => undefined);
  };
  const later = w.request();
  await reached.opened;
  await tidied(w);
  expect(w.google.app.versions.has(wanted)).toBe(true);
  slow.open();
  expect((await later).request.text).toContain('Wanted twice.');
});
