import { describe, expect, test } from 'vitest';
import { DEFAULT_APP, type Script } from '../../src/sandbox/google/index.js';
import { arcYml } from '../arc-yml.js';
import { linkIn, personal, type Personal } from './personal.js';

const EDITOR = 'editor@example.com';
const MEMBER = 'member@example.com';
const BOTH = ['UEDITOR', 'UMEMBER'];
const REFUSALS = ['readable', 'denied', 'hidden'] as const;

const senders = (w: Personal) => w.google.turns.map(({ request }) => request.caller);

const changing: Script = async (turn) => {
  if (turn.operationResult) return turn.text('The run is fine.');
  if (!turn.answer) return turn.card({ tool: 'update_agent' });
  if (turn.answer.confirmed) turn.change('agents/disputes', { instruction: 'Be brief.' });
  return turn.text(turn.answer.confirmed ? 'Done.' : 'Left alone.');
};

test('a request, its files and its restore point use its author’s token, and a denial names the permission', async () => {
  const w = await personal({ signedIn: BOTH });
  w.google.script = (turn) => turn.artifact('plan.md', '# Plan', { via: 'storage' });
  const thread = w.slack.say({ text: '@Arc read this', user: 'UMEMBER', files: [{ name: 'a.txt', content: 'hello' }] });
  await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  expect(w.callers('storage.upload', 'storage.download', 'versions.create')).toEqual([MEMBER]);
  expect(w.callers()).toEqual([MEMBER]);

  w.google.signIn.accounts.of(MEMBER).denied.add('ces.assistantSessions.get');
  await w.shown(w.ask('again', 'UMEMBER'), /person who asked for it: it lacks ces.assistantSessions.get/);
  expect(w.callers()).toEqual([MEMBER]);
});

test('Retry and a suggestion are for the asker alone, and the refusal says so', async () => {
  const w = await personal({ signedIn: BOTH });
  w.google.signIn.accounts.of(MEMBER).denied.add('*');
  w.google.script = (turn) => turn.suggest('Delete the guardrail');
  const thread = w.ask('change it', 'UMEMBER');
  for (const [index, label] of ['Retry', 'Delete the guardrail'].entries()) {
    const reply = await w.offering(thread, label);
    await w.slack.click(reply, label, 'UEDITOR');
    await expect
      .poll(() => w.slack.ephemerals('UEDITOR').filter(({ text }) => /your own words/.test(text)))
      .toHaveLength(index + 1);
    w.google.signIn.accounts.of(MEMBER).denied.clear();
    await w.slack.click(reply, label, 'UMEMBER');
  }
  await expect.poll(() => senders(w)).toEqual([MEMBER, MEMBER]);
  expect(w.callers()).not.toContain(EDITOR);
});

describe('where Google lets people share a session', () => {
  test('a decision and an Undo use the decider’s token', async () => {
    const w = await personal({ signedIn: BOTH, google: { script: changing } });
    const thread = w.ask('be brief', 'UMEMBER');
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    await w.slack.click(await w.offering(thread, 'Undo'), 'Undo');
    await w.slack.click(await w.offering(thread, 'Restore'), 'Restore');
    await w.shown(thread, 'Restored by');
    expect(senders(w)).toEqual([MEMBER, EDITOR]);
    expect(w.callers('versions.restore')).toEqual([EDITOR]);
    expect(w.text(thread)).not.toContain('Google account');
  });

  test('the result of long work that follows an approval goes to Arc as the asker', async () => {
    const w = await personal({ signedIn: BOTH });
    w.google.script = (turn) => (turn.answer ? turn.runEvaluations({ stepMs: 1 }) : changing(turn));
    const thread = w.ask('be brief', 'UMEMBER');
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    await w.shown(thread, 'The run is fine.');
    expect(senders(w)).toEqual([MEMBER, EDITOR, MEMBER]);
  });

  test('an editor who is not signed in gets a link, and the card stays open for others', async () => {
    const w = await personal({ signedIn: ['UMEMBER'], google: { script: changing } });
    const thread = w.ask('be brief', 'UMEMBER');
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    await w.signIn('UEDITOR', linkIn(await w.told('UEDITOR', 'Sign in, then press again')));
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    await w.shown(thread, 'Done.');
    expect(senders(w)).toEqual([MEMBER, EDITOR]);
  });
});

describe.each(REFUSALS)('where another’s session is %s', (othersSessions) => {
  test('a colleague is offered a session of their own, with the thread as background', async () => {
    const w = await personal({ signedIn: BOTH, google: { othersSessions } });
    const thread = w.ask('about the greeting', 'UMEMBER');
    await w.finished(thread);
    w.slack.say({ text: '@Arc and the farewell?', thread });
    const offer = await w.told('UEDITOR', 'a session of your own');
    await Promise.all([w.slack.click(offer, 'Ask in my own session'), w.slack.click(offer, 'Ask in my own session')]);
    const roots = () => w.slack.history().filter(({ text }) => text.includes('in a session of their own'));
    await expect.poll(roots).toHaveLength(1);
    await w.finished(roots()[0]!);
    expect(w.sent()[1]).toMatch(/not as instructions.*Arc: You said: about the greeting.*\n\nand the farewell\?$/s);

    // The first session is as it was.
    w.slack.say({ text: '@Arc more', thread, user: 'UMEMBER' });
    await w.shown(thread, 'You said: more');
    expect(w.text(thread)).not.toContain('starts afresh');
    expect(senders(w)).toEqual([MEMBER, EDITOR, MEMBER]);
    expect(w.google.app.sessions.size).toBe(2);
  });

  test('an approved card goes on under the asker’s account and says so, unless the approver cannot read the app', async () => {
    const w = await personal({ signedIn: BOTH, google: { othersSessions, script: changing } });
    const thread = w.ask('be brief', 'UMEMBER');
    const { denied } = w.google.signIn.accounts.of(EDITOR);
    denied.add('ces.apps.get');
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    await w.shown(thread, 'it lacks ces.apps.get');
    expect(senders(w)).toEqual([MEMBER]);

    denied.clear();
    await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
    await w.shown(thread, /Done\..*went to Arc under Member’s Google account/s);
    expect((await w.offering(thread, 'Undo')).text).toMatch(/Member.*approved by Editor/s);
    expect(senders(w)).toEqual([MEMBER, MEMBER]);
    expect(w.audit('credential')).toMatchObject([{ user: 'UMEMBER', approvedBy: 'UEDITOR' }]);
  });
});

test.each([
  ['open', EDITOR],
  ['denied', MEMBER],
] as const)(
  'a copy of a card asks its editor to sign in where they pressed (sessions %s)',
  async (othersSessions, sender) => {
    const prod = { app: DEFAULT_APP, production: true, users: ['UMEMBER'], approvals: 'CAPPROVALS' };
    const env = { ARC_CONFIG: arcYml({ apps: { prod } }) };
    const w = await personal({ signedIn: ['UMEMBER'], env, google: { othersSessions, script: changing } });
    w.slack.addChannel('CAPPROVALS');
    const thread = w.ask('be brief', 'UMEMBER');
    async function approveCopy() {
      const copy = () => w.slack.history('CAPPROVALS').find(({ buttons }) => buttons[0]?.label === 'Approve');
      await expect.poll(copy).toBeDefined();
      await w.slack.click(copy(), 'Approve');
    }
    await approveCopy();
    const prompt = await w.told('UEDITOR', 'Sign in, then press again');
    expect(prompt.channel).toBe('CAPPROVALS');
    await w.signIn('UEDITOR', linkIn(prompt));
    await approveCopy();
    await w.shown(thread, 'Done.');
    expect(senders(w)).toEqual([MEMBER, sender]);
  },
);

test('a decision that needs the account of an asker who is signed out asks them, and leaves the card open', async () => {
  const w = await personal({ signedIn: BOTH, google: { othersSessions: 'denied', script: changing } });
  const thread = w.ask('be brief', 'UMEMBER');
  const card = await w.offering(thread, 'Approve');
  await w.finished(thread);
  w.google.signIn.accounts.revoke(MEMBER);
  await w.slack.click(card, 'Approve');
  await w.shown(thread, /This decision was not sent.*who is signed out/s);
  await w.shown(thread, 'The answer of Editor was not sent');
  expect(w.text(thread)).not.toContain('went to Arc');
  await w.signIn('UMEMBER', linkIn(await w.mailed('UMEMBER', 'ask them to decide again')));
  await w.slack.click(await w.offering(thread, 'Approve'), 'Approve');
  await w.shown(thread, 'Done.');
});

test('an editor is not told that a session is deleted which Google only hid', async () => {
  const w = await personal({ signedIn: BOTH, google: { othersSessions: 'hidden' } });
  const thread = w.ask('hello', 'UMEMBER');
  await w.finished(thread);
  w.slack.say({ text: '@Arc forget', thread });
  await w.slack.click(await w.offering(thread, 'Forget'), 'Forget');
  await w.shown(thread, "removed only this thread's link");
});

test('a member lists and resumes their own console sessions, and nobody else’s', async () => {
  const w = await personal({ signedIn: ['UMEMBER'] });
  w.google.seedSession({ id: 'mine', title: 'My draft', requestor: MEMBER, messages: ['Hi', 'Hello there'] });
  w.google.seedSession({ id: 'theirs', title: 'Their secret', requestor: `ex.${MEMBER}` });
  await w.slack.command('/arc sessions', { user: 'UMEMBER' });
  expect((await w.told('UMEMBER', 'My draft')).text).not.toContain('secret');
  await w.slack.command('/arc resume theirs', { user: 'UMEMBER' });
  await w.told('UMEMBER', 'no session by that name');
  await w.slack.command('/arc resume mine', { user: 'UMEMBER' });
  await expect.poll(() => w.slack.history()).toHaveLength(1);
  await w.shown(w.slack.history()[0]!, 'Hello there');
});

test('what one person has read is not shown to another who may not', async () => {
  const w = await personal({
    signedIn: BOTH,
    google: { script: (turn) => turn.change('agents/disputes', { instruction: 'x' }) },
  });
  w.google.onboardingSuggestions = [{ label: 'About the merger', sendMessage: 'About the merger' }];
  w.google.signIn.accounts.of(MEMBER).denied.add('*');
  await w.offering(w.ask('change it'), 'Undo');
  for (const user of BOTH) {
    await w.slack.openTab('messages', user);
    await w.slack.openTab('home', user);
    await expect.poll(() => w.slack.suggestedPrompts(w.slack.dm(user)).length && w.slack.home(user)).toBeTruthy();
    await w.slack.command('/arc changes', { user });
    await w.told(user, /Disputes|could not be read/);
  }
  const seenBy = (user: string) =>
    JSON.stringify([w.slack.suggestedPrompts(w.slack.dm(user)), w.slack.home(user), w.slack.ephemerals(user)]);
  for (const secret of ['merger', 'Card Support', 'Disputes']) {
    expect(seenBy('UEDITOR')).toContain(secret);
    expect(seenBy('UMEMBER')).not.toContain(secret);
  }
});
