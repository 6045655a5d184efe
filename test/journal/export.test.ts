import { expect, test } from 'vitest';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { approving } from '../bot/approving.js';
import { accounts, addLine, AGENT, changing, GUARDRAIL, previewed } from '../bot/changing.js';
import { DAY_MS, later } from '../clock.js';
import { personal } from '../sign-in/personal.js';
import { DAMAGED, TORN } from '../store/damage.js';
import { sqlite } from '../store/engine.js';
import { world, type World } from '../world.js';
import { ALL, answerTo, exported, JOURNAL, lastFile, muchLater, periods, settings, settle } from './exporting.js';

async function decided(w: World, label: string, user = 'ULEAD') {
  const thread = w.ask('secret plan\nask first', 'UMEMBER');
  await w.slack.click(await w.offering(thread, label), label, user);
  await w.shown(thread, 'Done');
  if (label === 'Approve') await w.offering(thread, 'Undo');
  return thread;
}

async function spoil(w: World, key: string) {
  await settle(w);
  expect(await (await sqlite()).spoil(w.env.ARC_DATA_DIR, 'records', key, Buffer.from(TORN))).toBeGreaterThan(0);
  await w.start();
}

test('an auditor gets changes and decisions with their people, long after the ledger has gone', async () => {
  const w = await approving();
  const thread = await decided(w, 'Approve');
  await decided(w, 'Decline');
  await muchLater(w);
  const { rows, text, gaps, intro } = await exported(w);
  const people = { 'Asked by': 'Member', 'Asked by id': 'UMEMBER', 'Approved by': 'Lead', 'Approved by id': 'ULEAD' };
  const Link = expect.stringContaining(`/CGENERAL/p${thread.ts.replace('.', '')}`);
  expect(rows.toSorted((a, b) => a.Event!.localeCompare(b.Event!))).toMatchObject([
    { Kind: 'decision', Event: 'approved', 'Done by id': 'ULEAD', ...people, Note: 'Card for update_agent.', Link },
    { Kind: 'decision', Event: 'declined', 'Done by': 'Lead', 'Approved by': '' },
    { Kind: 'change', Event: 'updated', 'Resource path': AGENT, ...people, Approval: 'approved', Link },
  ]);
  expect(text).not.toMatch(/secret plan|hello warmly/);
  expect([gaps, intro]).toEqual([['unkept'], expect.stringMatching(/\(UTC\): 3 rows.*kept no journal/s)]);
  expect(w.audit('export')).toMatchObject([{ user: 'UEDITOR', app: DEFAULT_APP, rows: 3, outcome: 'with gaps' }]);
  expect(await exported(w, 'Last 30 days')).toMatchObject({ rows: [], intro: expect.stringContaining('is whole for') });
});

test('a reply to a card is kept without its words', async () => {
  const w = await approving();
  const thread = w.ask('ask first', 'UMEMBER');
  await w.slack.click(await w.offering(thread, 'Reply…'), 'Reply…');
  await expect.poll(() => w.slack.modal()).toBeDefined();
  await w.slack.submit({ words_0: 'Only on Sundays' });
  await w.shown(thread, 'Done');
  await muchLater(w);
  const { rows, text } = await exported(w);
  expect(rows).toMatchObject([{ Event: 'replied', 'Done by id': 'UEDITOR', Approval: '' }]);
  expect(text).not.toContain('Sundays');
});

test('entries go after 400 days', async () => {
  const w = await approving();
  await decided(w, 'Decline');
  await muchLater(w, 398);
  expect((await exported(w)).rows).toHaveLength(1);
  await muchLater(w, 4);
  expect((await exported(w)).rows).toEqual([]);
});

test('an Undo that Google does not log and a freeze are kept', async () => {
  const w = await approving({}, { google: { restoreLog: 'none' } });
  const { thread, preview } = await previewed(w);
  await w.slack.click(preview, 'Restore');
  await w.shown(thread, 'Restored by');
  await w.slack.command('/arc freeze');
  await expect.poll(() => w.google.app.locked).toBe(true);
  await exported(w);
  await expect.poll(() => w.audit('changes').map(({ outcome }) => outcome)).toContain('freeze');
  await muchLater(w);
  expect((await exported(w)).rows).toMatchObject([
    { Event: 'updated', Approval: 'none' },
    { Kind: 'undo', Event: 'restored', 'Done by id': 'UEDITOR' },
    { Event: 'locked', Origin: 'Slack (freeze)', 'Done by id': 'UEDITOR' },
  ]);
});

test('console changes on an app that nobody has asked about are there, as text', async () => {
  const w = await approving();
  w.google.change(GUARDRAIL, { displayName: '=1+1' });
  for (let count = 0; count < 250; count++) w.google.change(AGENT, { instruction: `Take ${count}` });
  const { rows } = await exported(w);
  expect(rows).toHaveLength(251);
  expect(rows[0]).toMatchObject({ Resource: "'=1+1", 'Google account': 'colleague@example.com', Approval: 'unknown' });
});

test('a daily look keeps what Google later forgets, however many pages it fills', async () => {
  const w = await approving();
  await settle(w);
  w.google.deploy('phone-line', w.google.saveVersion('Release 1'));
  w.google.deploy('phone-line', w.google.saveVersion('Release 2'));
  for (let count = 0; count < 250; count++) w.google.change(AGENT, { instruction: `Take ${count}` });
  later(DAY_MS + 1_000);
  await w.start();
  await expect.poll(() => accounts(w), { timeout: 10_000 }).toEqual(Array(252).fill('elsewhere'));
  await muchLater(w);
  w.google.fault = ({ method }) => (method === 'versions.get' ? { error: 'NOT_FOUND' } : undefined);
  const { rows } = await exported(w);
  expect(rows).toHaveLength(252);
  expect(rows.find(({ Version }) => Version === 'Release 2')).toMatchObject({
    'Previous version': 'Release 1',
    Origin: 'outside Slack',
  });
});

test('what the ledger holds is carried in, and a time as no production app is a gap', async () => {
  const w = await world({ env: settings(false), google: { script: changing } });
  await w.offering(w.ask('change'), 'Undo');
  expect((await periods(w)).text).toContain('not a production app');
  expect(await exported(w)).toMatchObject({ rows: [{ 'Asked by id': 'UEDITOR' }], gaps: ['unkept'] });
  for (const production of [true, false, true]) {
    await settle(w);
    Object.assign(w.env, settings(production));
    await w.start();
  }
  await muchLater(w);
  expect(await exported(w)).toMatchObject({ rows: [{ 'Asked by id': 'UEDITOR' }], gaps: ['unkept', 'paused'] });
});

test('only an editor may export, at each press', async () => {
  const w = await approving();
  expect((await periods(w, 'UMEMBER')).text).toContain('Only editors');
  const asking = await periods(w, 'ULEAD');
  const dates = await periods(w);
  await w.slack.click(dates, 'Dates…');
  await expect.poll(() => w.slack.modal()).toBeDefined();
  await w.restart(settings(true, ['UOTHER'], ['ULEAD', 'UEDITOR']));
  expect((await answerTo(w, 'ULEAD', () => w.slack.click(asking, ALL, 'ULEAD'))).text).toContain('Only editors');
  expect((await answerTo(w, 'UEDITOR', () => w.slack.submit({ words_0: 'today' }))).text).toContain('Only editors');
  expect(w.slack.files()).toEqual([]);
});

test('a private thread is linked only for its own asker', async () => {
  const w = await approving();
  await w.offering(w.inDm('change', 'ULEAD'), 'Undo');
  expect((await exported(w)).rows).toMatchObject([{ Link: 'a private conversation' }]);
  expect((await exported(w, ALL, 'ULEAD')).rows).toMatchObject([{ Link: expect.stringContaining('/archives/D') }]);
});

test('with personal sign-in, somebody whom Google denies the changelog gets nothing', async () => {
  const w = await personal({ signedIn: ['UEDITOR', 'UMEMBER'], env: settings(true), google: { script: changing } });
  await w.offering(w.ask('change'), 'Undo');
  const byHand = w.google.change(AGENT, addLine('By hand'), 'member@example.com');
  byHand.createTime = new Date(Date.now() + 10_000).toISOString();
  expect((await exported(w)).rows).toMatchObject([{ 'Asked by id': 'UEDITOR' }, { 'Done by id': 'UMEMBER' }]);
  const asking = await periods(w);
  w.google.signIn.accounts.of('editor@example.com').denied.add('ces.changelogs.list');
  expect((await answerTo(w, 'UEDITOR', () => w.slack.click(asking, ALL))).text).toContain('ces.changelogs.list');
  expect(w.slack.files()).toHaveLength(1);
});

test('a changelog that cannot be read, or has lost its beginning, is a gap', async () => {
  const w = await approving();
  await decided(w, 'Approve');
  w.google.change(AGENT, addLine('By hand'));
  const asking = await periods(w);
  w.google.fault = ({ method }) => (method === 'changelogs.list' ? { error: 'PERMISSION_DENIED' } : undefined);
  await answerTo(w, 'UEDITOR', () => w.slack.click(asking, ALL));
  expect((await lastFile(w)).gaps).toContain('unread');
  expect((await lastFile(w)).rows).toContainEqual(expect.objectContaining({ Kind: 'change', 'Approved by': 'Lead' }));
  w.google.fault = () => undefined;
  w.google.app.changelogs.shift();
  expect((await exported(w)).gaps).toContain('unlisted');
});

test('a damaged page stays a gap after the day has gone on', async () => {
  const w = await approving({}, DAMAGED);
  await decided(w, 'Decline');
  await spoil(w, 'journal-page:');
  await decided(w, 'Decline', 'UEDITOR');
  await muchLater(w);
  expect(await exported(w)).toMatchObject({ rows: [{ 'Done by id': 'UEDITOR' }], gaps: ['unkept', 'damaged'] });
  expect(w.posts(w.slack.dm('ULEAD')).join()).toContain('journal of prod was damaged');
});

test('a damaged record loses no entry, but the journal no longer vouches for earlier days', async () => {
  const w = await approving({}, DAMAGED);
  await decided(w, 'Decline');
  await muchLater(w);
  await spoil(w, `lane:${JOURNAL}`);
  await expect.poll(() => w.posts(w.slack.dm('ULEAD')).join()).toContain('journal of prod was damaged');
  expect((await exported(w)).rows).toHaveLength(1);
  expect((await exported(w, 'Last 30 days')).gaps).toEqual(['unkept']);
});

test('typed dates choose the period, and a bad one is handed back', async () => {
  const w = await approving();
  w.google.change(AGENT, addLine('Old')).createTime = new Date(Date.now() - 40 * DAY_MS).toISOString();
  for (let count = 0; count < 150; count++) w.google.change(AGENT, { instruction: `Take ${count}` });
  const day = new Date(Date.now() - 40 * DAY_MS).toISOString().slice(0, 10);
  const asking = await periods(w);
  async function typed(from: string, to: string) {
    await w.slack.click(asking, 'Dates…');
    await expect.poll(() => w.slack.modal()).toBeDefined();
    return (await answerTo(w, 'UEDITOR', () => w.slack.submit({ words_0: from, words_1: to }))).text;
  }
  expect(await typed('soon', day)).toMatch(/“soon” is not a date.*You wrote/s);
  await typed(day, day);
  expect(await lastFile(w)).toMatchObject({ name: expect.stringContaining(`${day} to ${day}.csv`), rows: [{}] });
});

test('a bad date is handed back in the DM, where the bot is not in the channel', async () => {
  const w = await approving();
  const list = await answerTo(w, 'UEDITOR', () => w.slack.command('/arc changes', { channel: 'CNOBOT' }));
  await w.slack.click(await answerTo(w, 'UEDITOR', () => w.slack.click(list, 'Export')), 'Dates…');
  await expect.poll(() => w.slack.modal()).toBeDefined();
  await w.slack.submit({ words_0: 'soon' });
  await expect.poll(() => w.posts(w.slack.dm()).join()).toMatch(/“soon” is not a date.*You wrote/s);
});

test('a file that Slack refuses is said not to be sent', async () => {
  const w = await approving();
  const asking = await periods(w);
  w.slack.failNext('files.getUploadURLExternal', { error: 'file_uploads_disabled' });
  expect((await answerTo(w, 'UEDITOR', () => w.slack.click(asking, ALL))).text).toContain('file_uploads_disabled');
  expect(w.posts(w.slack.dm())).toEqual([]);
});

test('with personal sign-in the journal is kept, and no daily look uses anybody’s account', async () => {
  const w = await personal({ signedIn: ['UEDITOR'], env: settings(true), google: { script: changing } });
  await w.offering(w.ask('change'), 'Undo');
  await muchLater(w);
  await settle(w);
  const reads = w.callsTo('changelogs.list').length;
  await muchLater(w, 2);
  await settle(w);
  expect(w.callsTo('changelogs.list')).toHaveLength(reads);
  expect(w.logs.filter(({ err }) => err)).toEqual([]);
  await w.start();
  expect((await exported(w)).rows).toMatchObject([{ 'Asked by id': 'UEDITOR' }]);
  expect((await exported(w, 'Last 30 days')).gaps).toEqual([]);
});
