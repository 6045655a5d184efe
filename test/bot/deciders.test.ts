import { expect, test } from 'vitest';
import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { releasing, type Releasing } from '../releases/releasing.js';
import type { WorldOptions } from '../world.js';

const TOKEN = /<(?:@|!subteam\^|!)(U\w+|S\w+|here|channel|everyone)>/g;
const tokensIn = (text: string) => [...text.matchAll(TOKEN)].map(([, id]) => id);

/** Slack goes by the text or by the blocks, so the two must agree. */
function mentioned({ fallback, blocks }: SeenMessage) {
  expect(tokensIn(JSON.stringify(blocks))).toEqual(tokensIn(fallback));
  return tokensIn(fallback);
}

const MANY = Array.from({ length: 25 }, (_, index) => `UMANY${index}`);

async function team(rules: object, options?: WorldOptions) {
  const w = await releasing(rules, { ...options, timing: { lookupCacheMs: 1, ...options?.timing } });
  for (const id of ['UTHIRD', ...MANY]) w.slack.addPerson({ id, name: id.toLowerCase() });
  w.slack.addPerson({ id: 'ULEFT', name: 'Left', deactivated: true });
  const groups = {
    SLEADS: ['ULEAD', 'UTHIRD'],
    SALL: ['UEDITOR', 'ULEAD'],
    SMIXED: ['ULEAD', 'UGUEST'],
    SGONE: ['ULEFT'],
  };
  for (const [id, users] of Object.entries(groups)) w.slack.setUserGroup(id, users);
  return w;
}

const KINDS = {
  card: (w: Releasing, user: string, channel?: string) => w.ask('ask first', user, channel),
  async request(w: Releasing, user: string, channel?: string) {
    await w.change(user);
    return (await w.request('', user, channel)).thread;
  },
};

const CASES: [string, string[], string, string[]][] = [
  ['people', ['UEDITOR', 'ULEAD'], 'UMEMBER', ['UEDITOR', 'ULEAD']],
  ['not the asker', ['UEDITOR', 'ULEAD'], 'UEDITOR', ['ULEAD']],
  ['a group as one', ['SLEADS', 'ULEAD', 'UEDITOR'], 'UMEMBER', ['SLEADS', 'UEDITOR']],
  ["the others of the asker's group", ['SALL'], 'UEDITOR', ['ULEAD']],
  ['no guest of a group', ['SMIXED', 'UEDITOR'], 'UMEMBER', ['UEDITOR', 'ULEAD']],
  ['nobody who has left', ['ULEFT', 'UNOBODY', 'SGONE', 'ULEAD'], 'UMEMBER', ['ULEAD']],
  ['ten at most', MANY, 'UMEMBER', MANY.slice(0, 10)],
];

for (const [kind, raise] of Object.entries(KINDS)) {
  test.each(CASES)(`a ${kind} in the approvals channel mentions %s`, async (_, editors, asker, wanted) => {
    const w = await team({ editors });
    const thread = await raise(w, asker);
    expect(mentioned(await w.copy())).toEqual(wanted);
    expect(mentioned(await w.offering(thread, 'Approve'))).toEqual([]);
  });

  test(`a ${kind} notifies once, through a restart and its decision`, async () => {
    const w = await team({});
    const thread = await raise(w, 'UMEMBER');
    const copy = await w.copy();
    await w.restart();
    await w.slack.click(copy, 'Decline', 'ULEAD');
    await w.heard('Declined by Lead');
    await w.shown(thread, /@UMEMBER/);
    expect(mentioned(w.slack.message(copy)!)).toEqual([]);
    expect(w.slack.pings.map(({ target }) => target)).toEqual(['UEDITOR', 'ULEAD', 'UMEMBER']);
  });

  test(`a ${kind} that is raised in the approvals channel mentions them there`, async () => {
    const w = await team({});
    expect(mentioned(await w.offering(await raise(w, 'UEDITOR', 'CAPPROVALS'), 'Approve'))).toEqual(['ULEAD']);
  });

  test(`a ${kind} says that nobody can approve when the other editors have left`, async () => {
    const w = await team({ editors: ['UEDITOR', 'ULEFT', 'UNOBODY'] });
    const shown = await w.shown(await raise(w, 'UEDITOR'), 'Nobody can approve this');
    expect(shown.text).toContain('it takes a second editor, and the app has none');
    expect(shown.text).not.toMatch(/Left|UNOBODY/);
    expect(mentioned(await w.copy('Decline'))).toEqual([]);
  });
}

test('where every member is an editor, nobody is called', async () => {
  const w = await team({ production: false, editors: ['*'] });
  w.ask('ask first', 'UMEMBER');
  expect(mentioned(await w.copy())).toEqual([]);
});

test("a request spares an edit's author, unless it takes two", async () => {
  const w = await team({ editors: ['UEDITOR', 'ULEAD'] });
  await w.change('UEDITOR');
  const { request } = await w.request();
  expect(mentioned(await w.copy())).toEqual(['ULEAD']);
  await w.slack.click(request, 'Withdraw', 'UMEMBER');
  await w.heard('Withdrawn');
  await w.change('ULEAD');
  await w.request();
  expect(mentioned(await w.copy())).toEqual(['UEDITOR', 'ULEAD']);
});

test('a reminder goes to a group too, and not to somebody who has left since', async () => {
  const w = await team({ editors: ['SLEADS', 'UEDITOR'] }, { timing: { reminderMs: 1_500 } });
  w.ask('ask first', 'UMEMBER');
  const copy = await w.copy();
  await w.slack.changePerson('UEDITOR', { deactivated: true });
  await w.heard('has waited for an hour');
  expect(mentioned(w.slack.history('CAPPROVALS').at(-1)!)).toEqual(['SLEADS']);
  expect(mentioned(w.slack.message(copy)!)).toEqual(['SLEADS', 'UEDITOR']);
});

test('many who have left do not hide an editor behind them', async () => {
  const w = await team({ editors: [...MANY, 'ULEAD'] });
  for (const id of MANY) await w.slack.changePerson(id, { deactivated: true });
  const card = await w.offering(w.ask('ask first', 'UMEMBER'), 'Approve');
  expect(card.text).not.toContain('Nobody can approve');
  expect(mentioned(await w.copy())).toEqual(['ULEAD']);
});

test('an editor who leaves while a card waits is neither offered nor asked', async () => {
  const w = await team({ approvals: undefined, editors: ['UEDITOR', 'ULEAD', 'UTHIRD'] });
  const card = await w.offering(w.inDm('ask first'), 'Ask for approval');
  await w.slack.changePerson('UTHIRD', { deactivated: true });
  await w.slack.click(card, 'Ask for approval', 'UMEMBER');
  const picker = await w.told('UMEMBER', 'Whom do you want to ask?');
  expect(picker.buttons.map(({ label }) => label)).toEqual(['Editor', 'Lead']);
  await w.slack.changePerson('ULEAD', { deactivated: true });
  await w.slack.click(picker, 'Lead', 'UMEMBER');
  await w.told('UMEMBER', 'That is not an editor of the app');
});

test('the press of an editor who has left does not count', async () => {
  const w = await team({});
  w.ask('ask first', 'UMEMBER');
  const copy = await w.copy();
  await w.slack.changePerson('ULEAD', { deactivated: true });
  await w.slack.click(copy, 'Approve', 'ULEAD');
  await expect.poll(() => w.audit('refusal')).toMatchObject([{ user: 'ULEAD', outcome: 'outsider' }]);
  expect(w.answers()).toEqual([]);
});

test.each([
  [['ULEFT', 'UNOBODY', 'SNONE', 'ULEAD'], /Ask an editor: @ULEAD\.$/],
  [['ULEFT', 'UNOBODY'], /All its editors have left: ask whoever runs the bot/],
])('with the editors %j, a refusal names only those who can be asked', async (editors, advice) => {
  const w = await team({ editors });
  await w.slack.command('/arc rollback', { user: 'UMEMBER' });
  expect((await w.told('UMEMBER', 'Only editors')).text).toMatch(advice);
});
