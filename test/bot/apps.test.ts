import { expect, test } from 'vitest';
import { runDoctor } from '../../src/app/doctor/doctor.js';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { answerTo } from '../command-answer.js';
import { world, type WorldOptions } from '../world.js';

const PROD = 'projects/live-project/locations/us/apps/card-support';

/** UEDITOR edits dev and ULEAD edits prod. UMEMBER may ask on both, and UOTHER only on dev. */
async function team(rules = {}, options: WorldOptions = {}) {
  const prod = { app: PROD, production: true, editors: ['ULEAD'], users: ['UMEMBER'], ...rules };
  const ARC_CONFIG = arcYml({ apps: { dev: { app: DEFAULT_APP }, prod } });
  const w = await world({ ...options, env: { ARC_APP: '', ARC_CONFIG, ...options.env } });
  w.slack.addPerson({ id: 'ULEAD', name: 'Lead' });
  return {
    ...w,
    prod: w.google.addApp(PROD, 'Card Support'),
    projects: () => w.google.turns.map((turn) => turn.session.split('/')[1]),
    answer: (line: string, user: string, channel?: string) => answerTo(w, line, user, channel),
  };
}

test('its editor chooses an app for a channel, the channel is told, and replies carry name and mark', async () => {
  const w = await team({}, { google: { script: (turn) => turn.message === 'slow' && turn.wait() } });
  expect(await w.answer('/arc use prod', 'UEDITOR')).toContain('Only editors of prod');
  expect(await w.answer('/arc use PROD', 'ULEAD')).toContain('now use prod (production)');
  expect(w.slack.history().map(({ text }) => text)).toEqual([
    expect.stringMatching(/prod \(production\).*by Lead\. Existing threads keep/),
  ]);
  expect((await w.finished(w.ask('hi', 'UMEMBER'))).at(-1)!.text).toMatch(/prod.*production/);
  expect(w.slack.ephemerals('ULEAD')).toEqual([]);
  await w.shown(w.ask('slow', 'UMEMBER'), /Working.*prod.*production/s);
  expect(await w.answer('/arc sessions', 'UMEMBER')).toContain('prod (production)');
});

test('where the channel cannot be told, the choice holds and the editor hears why', async () => {
  const w = await team();
  expect(await w.answer('/arc use prod', 'ULEAD', 'CNOBOT')).toMatch(/now use prod.*\/invite @Arc/);
});

test('in a DM anybody chooses among the apps that they may use', async () => {
  const w = await team();
  expect(await w.answer('/arc use prod', 'UOTHER', w.slack.dm('UOTHER'))).toContain('listed users may use prod');
  expect(await w.answer('/arc use prod', 'UMEMBER', w.slack.dm('UMEMBER'))).toContain('now use prod');
  await w.finished(w.ask('mine', 'UMEMBER', 'DMEMBER'));
  await w.finished(w.ask('theirs', 'UOTHER', 'DOTHER'));
  expect(w.projects()).toEqual(['live-project', 'demo-project']);
});

test('on a production app that lists no users, only its editors may ask', async () => {
  const w = await team({ users: undefined }, { env: { ARC_APP: 'prod' } });
  expect(await w.answer('/arc hello', 'UMEMBER')).toMatch(/may use prod, a production app. Ask an editor: .*LEAD/i);
  await w.finished(w.ask('hello', 'ULEAD'));
});

test('somebody whose DM is on an app that has closed to them can still find and choose another', async () => {
  const w = await team({ channels: ['CGENERAL'] }, { env: { ARC_APP: 'prod' } });
  const dm = w.slack.dm('UMEMBER');
  expect(await w.answer('/arc hello', 'UMEMBER', dm)).toMatch(/does not work on prod here.*\/arc apps/);
  expect(await w.answer('/arc apps', 'UMEMBER', dm)).toMatch(/prod.*not in this conversation.*dev.*\/arc use/s);
  await w.answer('/arc use dev', 'UMEMBER', dm);
  await w.finished(w.ask('hello', 'UMEMBER', dm));
});

test('an app of ARC_APPS, which has no rules, is chosen only by editors, even in a DM', async () => {
  const w = await team({}, { env: { ARC_APPS: `${DEFAULT_APP}-2` } });
  expect(await w.answer('/arc use card-support-2', 'UMEMBER', w.slack.dm('UMEMBER'))).toContain('Only editors');
});

test('lists and hints show only the apps that the person may use', async () => {
  const w = await team();
  const seenBy = async (user: string) => {
    await w.slack.openTab('home', user);
    await expect.poll(() => w.slack.home(user)).toBeDefined();
    const texts = [w.slack.home(user)!.text, await w.answer('/arc apps', user), await w.answer('/arc use x', user)];
    return texts.map((text) => text.match(/\b(dev|prod)\b/g)?.join());
  };
  expect(await seenBy('UMEMBER')).toEqual(Array(3).fill('dev,prod'));
  expect(await seenBy('UOTHER')).toEqual(Array(3).fill('dev'));
  expect(await w.answer('/arc use Card Support', 'UMEMBER', 'DMEMBER')).toContain('Name one: dev or prod');
  expect(await w.answer('/arc use Card Support', 'UOTHER', w.slack.dm('UOTHER'))).toContain('now use dev');
});

test("resuming obeys the rules of the session's app, not those of the channel's", async () => {
  const w = await team({ channels: ['CGENERAL'] });
  w.google.seedSession({ id: 'console', title: 'From the console', app: w.prod });
  const line = `/arc resume ${PROD}/assistantSessions/console`;
  expect(await w.answer(line, 'UEDITOR')).toContain('listed users may use prod');
  expect(await w.answer(line, 'UMEMBER')).toContain('no session by that name');
  expect(await w.answer(line, 'ULEAD', w.slack.dm('ULEAD'))).toContain('does not work on prod here');
  await w.slack.command(line, { user: 'ULEAD' });
  await expect.poll(() => w.audit('resume')).toMatchObject([{ user: 'ULEAD', app: PROD }]);
  w.slack.say({ text: '@Arc and now?', user: 'UOTHER', thread: w.slack.history()[0] });
  await w.told('UOTHER', 'listed users may use prod');
  expect(w.sent()).toEqual([]);
});

test('whoever chooses an app from inside a thread is told there too', async () => {
  const w = await team();
  const thread = w.slack.say({ text: 'Which app?', user: 'UMEMBER' });
  w.slack.say({ text: '@Arc use prod', user: 'ULEAD', thread });
  expect(await w.told('ULEAD', 'now use prod')).toMatchObject({ threadTs: thread.ts });
  await w.announced('chosen by Lead');
});

test("a list of changes obeys the rules of its own app, whatever the channel's is by then", async () => {
  const w = await team({}, { env: { ARC_APP: 'prod' } });
  w.google.change('tools/lock-card', { description: 'new' }, undefined, w.prod);
  await w.answer('/arc changes', 'UMEMBER');
  const list = w.slack.ephemerals('UMEMBER')[0];
  await w.answer('/arc use dev', 'UEDITOR');
  await w.restart({ ARC_CONFIG: arcYml({ apps: { dev: { app: DEFAULT_APP }, prod: { app: PROD, users: [] } } }) });
  await w.slack.click(list, list.buttons[0].label, 'UMEMBER');
  await w.told('UMEMBER', 'listed users may use prod');
});

test("the shortcut obeys the rules of its thread's app", async () => {
  const w = await team();
  const thread = w.ask('on dev', 'UOTHER');
  await w.finished(thread);
  await w.answer('/arc use prod', 'ULEAD');
  await w.slack.shortcut(w.slack.say({ text: 'no thread yet' }), 'ask_about', 'UOTHER');
  await w.told('UOTHER', 'listed users may use prod');
  await w.slack.shortcut(thread, 'ask_about', 'UOTHER');
  await expect.poll(() => w.slack.modal('UOTHER')).toBeDefined();
  await w.slack.submit({ 'Your question': 'why?' }, 'UOTHER');
  await w.finished(thread, 2);
  expect(w.projects()).toEqual(['demo-project', 'demo-project']);
});

test('doctor checks each app, its people and its approvals channel', async () => {
  const report = async (rules: object) => {
    const w = await team(rules, { stopped: true });
    w.slack.setUserGroup('SLEADS', ['ULEAD']);
    const lines: string[] = [];
    await runDoctor(w.env, { verbose: true }, (line) => lines.push(line));
    return lines.join('\n');
  };
  const sound = await report({ editors: ['ULEAD', 'UEDITOR'], approvals: 'CGENERAL' });
  expect(sound).toMatch(/✓ The approvals channel of prod.*✓ App dev: .*✓ App prod: .*Nothing to fix/s);
  expect(sound).not.toContain('one editor');
  const unsound = await report({ app: `${PROD}-2`, editors: ['ULEAD', 'SLEADS', 'U0GONE'], approvals: 'CNOBOT' });
  for (const finding of [
    /✗ U0GONE.*\n.*arc.yml/,
    /! prod is a production app with one editor/,
    /✗ The approvals channel of prod.*\n.*\/invite @Arc/,
    /✗ App .*-2 cannot be read.*\n.*arc.yml, under prod/,
  ])
    expect(unsound).toMatch(finding);
});
