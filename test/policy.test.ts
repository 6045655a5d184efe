import { expect, test } from 'vitest';
import { Policy, type Directory, type Rule } from '../src/access/policy.js';
import type { AppRules, Rules } from '../src/access/rules.js';

const directory: Directory = {
  person: (id) => Promise.resolve({ id, name: id, standing: id === 'UGUEST' ? 'guest' : 'member' }),
  channel: (id) => Promise.resolve({ shared: id === 'CSHARED', public: true, botIsIn: true }),
  groupMembers: () => Promise.resolve([]),
};

function policyFor(own: Partial<AppRules>, bot: Partial<Rules> = {}) {
  const dev = { name: 'dev', production: false, editors: ['UDEV'] };
  const apps = [dev, { name: 'prod', production: true, editors: ['ULEAD'], ...own }];
  return new Policy({ users: ['*'], editors: ['UDEV'], channels: ['*'], askingEdits: false, apps, ...bot }, directory);
}

const RULES: Record<string, Rule> = { use: 'use', ask: 'ask', edit: 'edit', decide: 'decide', own: { owner: 'ULEAD' } };
const ALL = Object.keys(RULES);
const DECISIONS = ['decide', 'own'];

test.each([
  [{ channels: ['C1'] }, ['*'], 'C1', ALL],
  [{ channels: ['C1'] }, ['*'], 'C2', []],
  [{ channels: ['C1'] }, ['C2'], 'C1', []],
  [{ channels: ['CSHARED'] }, ['*'], 'CSHARED', []],
  [{ channels: ['C1'], approvals: 'C2' }, ['*'], 'C2', DECISIONS],
  [{ approvals: 'C2' }, ['C1'], 'C2', DECISIONS],
  [{ channels: ['C1'], approvals: 'C2' }, ['*'], 'D1', []],
  [{ channels: ['C1'] }, ['C1'], 'D1', DECISIONS],
  [{ channels: ['DM'] }, ['*'], 'D1', ALL],
])('with %j and ARC_CHANNELS=%s, an editor in %s may %j', async (own, channels, channel, allowed) => {
  const policy = policyFor(own, { channels });
  const verdicts = await Promise.all(ALL.map((name) => policy.may('ULEAD', 'prod', RULES[name], { channel })));
  expect(ALL.filter((_, index) => verdicts[index])).toEqual(allowed);
});

test("one app's approvals channel opens nothing for another app", async () => {
  const policy = policyFor({ approvals: 'C2' }, { channels: ['C1'] });
  expect(await policy.may('UDEV', 'dev', 'decide', { channel: 'C2' })).toBe(false);
});

test.each(['UGUEST', 'UMEMBER'])('%s, who edits one app and is not in ARC_USERS, gets into no other', async (user) => {
  const apps = await policyFor({ editors: [user] }, { users: [] }).appsFor(user, 'use');
  expect(apps.map(({ name }) => name)).toEqual(['prod']);
});

function listening(bot: Partial<Rules> = {}) {
  const dev = { name: 'dev', production: false, editors: ['UDEV'], channels: ['CDEV'], home: ['CDEV', 'CSHARED'] };
  const people = { editors: ['ULEAD'], users: ['UUSER'], listeners: ['UEAR', 'UGUEST'] };
  const prod = { name: 'prod', production: true, ...people, channels: ['CPROD'], approvals: 'CDECIDE' };
  return policyFor({}, { apps: [dev, prod], ...bot });
}

test.each([
  ['ULEAD', ['CPROD', 'CDEV', 'CDECIDE'], ['CPROD', 'CDEV']],
  ['UEAR', ['CPROD', 'CDEV'], ['CPROD', 'CDEV']],
  ['UGUEST', ['CPROD', 'CDEV'], ['CPROD', 'CDEV']],
  ['UUSER', ['CPROD', 'CDEV'], []],
  ['UDEV', [], []],
])('%s may list the calls of prod in %j, and hear them in %j', async (user, listed, heard) => {
  const places = ['CPROD', 'CDEV', 'CDECIDE', 'CELSE', 'CSHARED', 'D1'];
  const where = async (may: (channel: string) => Promise<boolean>) => {
    const verdicts = await Promise.all(places.map(may));
    return places.filter((_, index) => verdicts[index]);
  };
  expect(await where((channel) => listening().may(user, 'prod', 'survey', { channel }))).toEqual(listed);
  expect(await where((channel) => listening().may(user, 'prod', 'listen', { channel }))).toEqual(heard);
});

test('a listener need not be in ARC_USERS, and gains nothing but the calls', async () => {
  const policy = listening({ users: [] });
  expect(await policy.may('UEAR', 'prod', 'listen', { channel: 'CPROD' })).toBe(true);
  for (const rule of Object.values(RULES)) expect(await policy.appsFor('UEAR', rule)).toEqual([]);
});

test('the calls of any other app are for whoever may use it there', async () => {
  expect(await listening().may('UUSER', 'dev', 'listen', { channel: 'CDEV' })).toBe(true);
  expect(await listening().may('UUSER', 'dev', 'listen', { channel: 'CPROD' })).toBe(false);
  expect(await listening({ users: [] }).may('UEAR', 'dev', 'listen', { channel: 'CDEV' })).toBe(false);
});
