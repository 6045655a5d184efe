import { describe, expect, test } from 'vitest';
import { gate, world } from '../world.js';

const BILLING = 'projects/demo-project/locations/us/apps/billing';

test.each(['', 'help', ' HELP ', 'Help?'])('/arc %j shows the help', async (text) => {
  const w = await world();
  await w.slack.command(`/arc ${text}`);
  await w.told('UEDITOR', 'What you can do here');
  expect(w.slack.history()).toEqual([]);
});

test('a question that begins with a command word is a question', async () => {
  const w = await world();
  const questions = [
    'help me design a greeting',
    'use the refund tool less',
    'resume the flow after login',
    'stop words?',
    'sessions are dropping',
  ];
  for (const text of [...questions, 'ask status']) await w.slack.command(`/arc ${text}`);
  await expect.poll(() => w.sent().toSorted()).toEqual([...questions, 'status'].toSorted());
});

test('where the bot is not in the channel, it says how to invite it', async () => {
  const w = await world();
  await w.slack.command('/arc hello', { channel: 'CNOBOT' });
  await w.told('UEDITOR', '/invite @Arc');
  await w.slack.shortcut(w.slack.say({ text: 'x', channel: 'CNOBOT', user: 'UMEMBER' }), 'ask_about', 'UMEMBER');
  await w.told('UMEMBER', '/invite @Arc');
  expect(w.sent()).toEqual([]);
});

test.each(['billing', '"Billing  desk"', `https://ces.cloud.google.com/${BILLING}?tab=build`])(
  '/arc use %s binds new threads, and old ones keep their app',
  async (name) => {
    const w = await world({ env: { ARC_APPS: BILLING } });
    w.google.addApp(BILLING, 'Billing Desk');
    const old = w.ask('before');
    await w.finished(old);
    await w.slack.command(`/arc USE ${name}`);
    await w.announced('now use Billing Desk');
    await w.finished(w.ask('after'));
    w.slack.say({ text: 'still', thread: old });
    await w.finished(old, 2);
    expect(w.google.turns.map((turn) => turn.session.split('/')[5])).toEqual([
      'card-support',
      'billing',
      'card-support',
    ]);
    await w.slack.command('/arc apps');
    await w.told('UEDITOR', 'billing · new threads here use it');
  },
);

test('/arc use takes only configured apps', async () => {
  const w = await world();
  await w.slack.command(`/arc use ${BILLING}`);
  expect((await w.told('UEDITOR', 'Name one of')).text).toContain('card-support');
});

describe('sessions', () => {
  test('people see their own threads, and editors also those from outside Slack, in pages', async () => {
    const w = await world({ google: { maxPageSize: 5 } });
    for (let n = 0; n < 12; n++) w.google.seedSession({ id: `console-${n}`, title: `Console ${n}` });
    await w.finished(w.ask('private matter', 'UMEMBER', 'DMEMBER'));
    await w.slack.command('/arc sessions', { user: 'UMEMBER' });
    expect((await w.told('UMEMBER', 'private matter')).text).not.toContain('Console');
    await w.slack.command('/arc sessions');
    await w.told('UEDITOR', 'Page 1 of 2');
    await w.slack.command('/arc sessions 2');
    await w.told('UEDITOR', 'Page 2 of 2');
    const all = w.slack
      .ephemerals('UEDITOR')
      .map((message) => message.text)
      .join();
    expect(all.match(/Console \d+/g)).toHaveLength(12);
    expect(all).not.toMatch(/private matter|slack-/);
  });

  test('resume continues one in a new thread with a recap and its artifacts, and a second time links to that', async () => {
    const w = await world();
    const { name } = w.google.seedSession({
      id: 'c1',
      title: 'Refund flow',
      messages: ['Design refunds', 'Here is a **design**'],
      artifacts: { 'tdd.md': '# TDD' },
    });
    await w.slack.command(`/arc resume https://ces.cloud.google.com/${name}`);
    await expect.poll(() => w.slack.history()[0]?.text).toBe('Editor resumed the session “Refund flow”');
    const [thread] = w.slack.history();
    await w.shown(thread, /Recap: 2 messages.*Design refunds.*Here is a design/s);
    await expect.poll(() => w.slack.files(thread).map((file) => file.name)).toEqual(['tdd.md']);
    w.slack.say({ text: 'go on', thread });
    await w.shown(thread, 'You said: go on');
    expect(w.google.turns.map((turn) => turn.session)).toEqual([name]);
    await w.slack.command('/arc resume c1');
    expect(JSON.stringify((await w.told('UEDITOR', 'already has a thread')).blocks)).toContain(
      thread.ts.replace('.', ''),
    );
  });

  test('resume joins a running turn', async () => {
    const w = await world();
    const { name } = w.google.seedSession({ id: 'c1' });
    const end = gate();
    w.google.script = async (turn) => {
      turn.text('Begun.');
      await turn.wait(end.opened);
      turn.text(' Ended.');
    };
    const headers = { authorization: `Bearer ${w.google.token}`, 'content-type': 'application/json' };
    const inConsole = await fetch(`${w.google.url}/v1beta/${name}:streamChatAiAssistant?alt=sse`, {
      method: 'POST',
      headers,
      body: '{"message":"hi"}',
    });
    await inConsole.body?.cancel();
    await w.slack.command('/arc resume c1');
    await expect.poll(() => w.slack.history()).toHaveLength(1);
    await w.shown(w.slack.history()[0], 'Begun.');
    end.open();
    await w.shown(w.slack.history()[0], 'Begun. Ended.');
  });

  test('nobody can resume, or learn of, a session that is not theirs to see', async () => {
    const w = await world();
    w.google.seedSession({ id: 'c1' });
    await w.finished(w.ask('private', 'UOTHER', 'DOTHER'));
    await w.slack.command('/arc resume c1', { user: 'UMEMBER' });
    await w.slack.command(`/arc resume ${w.google.turns[0].session}`);
    await w.told('UMEMBER', 'no session by that name');
    await w.told('UEDITOR', 'no session by that name');
    expect(w.slack.history()).toEqual([]);
  });
});

describe('in a thread', () => {
  test('status and export', async () => {
    const w = await world();
    const thread = w.ask('hello');
    await w.finished(thread);
    w.slack.say({ text: '@Arc Status', thread });
    await w.told('UEDITOR', /Nothing is running.*Card Support.*Session slack-/s);
    w.slack.say({ text: '@Arc export', thread });
    await expect
      .poll(() => String(w.slack.files(thread)[0]?.bytes))
      .toMatch(/## Request.*\n\nhello\n\n## Arc.*\n\nYou said: hello/);
    expect(w.sent()).toEqual(['hello']);
  });

  test.each([
    [true, 'Editor deleted this session'],
    [false, "removed only this thread's link"],
  ])('forget asks first, and the next message starts afresh (Google deletes: %s)', async (deleteAllowed, outcome) => {
    const w = await world({ google: { deleteAllowed } });
    const thread = w.ask('hello');
    await w.finished(thread);
    w.slack.say({ text: '@Arc forget', thread });
    const prompt = await w.offering(thread, 'Forget');
    expect(w.callsTo('sessions.delete')).toEqual([]);
    await w.slack.click(prompt, 'Forget');
    await w.shown(thread, outcome);
    w.slack.say({ text: 'anew', thread });
    await w.finished(thread, 2);
    const [before, after] = w.google.turns.map((turn) => turn.session);
    expect(after).toBe(before.replace(/-0$/, '-1'));
    expect(w.sent()).toEqual(['hello', 'anew']);
    expect(!!w.google.session(before)).toBe(!deleteAllowed);
  });
});

describe('the agent surface', () => {
  test('each thread has its own status, and takes its title from Arc until somebody renames it', async () => {
    const w = await world();
    w.google.script = async (turn) => {
      if (turn.message === 'slow') await turn.wait();
      turn.title(`About ${turn.message}`);
    };
    const [slow, quick] = ['slow', 'quick'].map((text) => w.slack.say({ text, channel: w.slack.dm() }));
    await expect.poll(() => w.slack.session(quick)).toMatchObject({ status: 'active', title: 'About quick' });
    await expect.poll(() => w.slack.session(slow)?.status).toBe('processing');
    await w.slack.emit({
      type: 'agent_session_title_changed',
      channel: quick.channel,
      thread_ts: quick.ts,
      user: 'UEDITOR',
      title: 'Mine',
    });
    w.slack.say({ text: 'other', thread: quick });
    await w.finished(quick, 2);
    expect(w.slack.callsTo('agents.sessions.rename')).toHaveLength(1);
  });

  test.each([
    [true, 'Change the greeting'],
    [false, 'Find weak spots'],
  ])(
    'starter prompts come from Arc or are fixed (Arc has them: %s), and never offer a session',
    async (onboardingImplemented, title) => {
      const w = await world({ google: { onboardingImplemented } });
      w.google.onboardingSuggestions.unshift({
        label: 'Resume secret',
        icon: 'RESUME',
        loadSession: { assistantSessionId: 'x' },
      });
      await w.slack.openTab('messages');
      await expect.poll(() => w.slack.suggestedPrompts().at(-1)?.title).toBe(title);
      expect(w.slack.suggestedPrompts()).toHaveLength(3);
    },
  );

  test('without these features everything else works, and the bot stops asking', async () => {
    const w = await world({ slack: { agentFeatures: false, streaming: false } });
    w.google.script = (turn) => turn.sleep(50).then(() => turn.title('Topic'));
    for (const text of ['one', 'two', 'three']) await w.finished(w.slack.say({ text, channel: w.slack.dm() }));
    expect(
      w.slack.calls
        .filter((call) => /^agents|Stream$/.test(call.method))
        .map((call) => call.method)
        .toSorted(),
    ).toEqual(['agents.sessions.setStatus', 'chat.startStream']);
  });

  test('App Home shows apps, threads, running turns, and only the approvals that the person can see and give', async () => {
    const w = await world();
    w.google.script = (turn) => (turn.message === 'slow job' ? turn.wait() : turn.card({ tool: turn.message }));
    await w.offering(w.ask('update_agent', 'UMEMBER'), 'Approve');
    await w.offering(w.ask('delete_tool', 'UMEMBER', 'DMEMBER'), 'Approve');
    await w.offering(w.ask('slow job'), 'Stop');
    const home = async (user: string) => (await w.slack.openTab('home', user)) && w.slack.home(user)?.text;
    await expect
      .poll(() => home('UEDITOR'))
      .toMatch(
        /approval\nArc wants to update an agent.*Apps\nCard Support.*running turns\nslow job.*recent threads\nslow job/s,
      );
    expect(await home('UEDITOR')).not.toContain('delete');
    await expect.poll(() => home('UMEMBER')).toMatch(/Nothing waits for you.*Nothing is running.*delete_tool/s);
    await w.slack.command('/arc status');
    await w.told('UEDITOR', 'slow job');
  });
});
