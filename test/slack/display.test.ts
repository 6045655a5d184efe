import { Agent } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { createLog } from '../../src/process/log.js';
import { Metrics } from '../../src/process/metrics.js';
import { TIMING } from '../../src/process/timing.js';
import { SlackSandbox } from '../../src/sandbox/slack/index.js';
import { SlackApi } from '../../src/slack/api.js';
import { Budget } from '../../src/slack/budget.js';
import { Chat } from '../../src/slack/chat.js';
import { identify } from '../../src/slack/identity.js';
import { createWebClient } from '../../src/slack/web-client.js';
import type { Posting } from '../../src/slack/writers/posting.js';
import { MemoryLedger } from '../../src/store/sqlite/memory-ledger.js';
import { plain, section } from '../../src/ui/blocks.js';

/** One thread's display on the sandbox, for panels that are one line of text. */
async function stage(timing = {}) {
  const slack = await SlackSandbox.start({ rateLimits: false });
  const [dispatcher, life, log] = [new Agent(), new AbortController(), createLog('silent')];
  onTestFinished(async () => (life.abort(), await dispatcher.destroy(), slack.close()));
  const client = createWebClient(slack.botToken, slack.apiUrl.slice(0, -1), dispatcher, log);
  const budget = new Budget(new MemoryLedger(), 'T1', 1000);
  const api = new SlackApi(client, budget, { ...TIMING, retryMs: 1, recheckMs: 1, ...timing }, new Metrics(), log);
  const chat = new Chat(api, await identify(client), dispatcher, false);
  const thread = slack.say({ text: 'question' });
  const archive = new Map<string, Posting>();
  const open = (postings: Record<string, Posting> = {}) => ({
    postings,
    display: chat.display(
      { channel: thread.channel, root: thread.ts },
      { signal: life.signal, check: async () => {} } as any,
      {
        postings,
        archive: {
          get: async (id) => structuredClone(archive.get(id)),
          put: async (posting) => void archive.set(posting.panel.id, structuredClone(posting)),
        },
        viewOf: (panel: any) => ({
          messages: () => [{ text: panel.text, blocks: [section(plain(panel.text))] }],
          isOpen: () => false,
        }),
        askRepair: async () => {},
        spawn: (_, task) => void task().catch(() => {}),
        unshowable: () => undefined,
      },
      { save: async () => {}, saveProgress: async () => {} },
    ),
  });
  const note = (text: string) => ({ type: 'note', id: `${thread.ts}/${text}`, text });
  const shown = () => slack.replies(thread).map(({ text }) => text);
  return { slack, api, chat, thread, open, note, shown, signal: life.signal };
}

test('a thread that the bot is shut out of keeps its panels at no cost, and a later process mends it', async () => {
  const { slack, open, note, shown } = await stage();
  const { display, postings } = open();
  const [first, second] = [note('first'), note('second')];
  display.show(first);
  await display.written(first);
  await slack.removeBot('CGENERAL', { withhold: true });
  for (const text of ['changed', 'changed again']) {
    display.show(Object.assign(first, { text }));
    await display.written(first);
  }
  display.show(second);
  await display.written(second);
  expect([display.shutOut, display.refusal(first)]).toEqual(['not_in_channel', 'not_in_channel']);

  const later = open(structuredClone(postings)).display;
  later.resume();
  expect(later.isShutOut).toBe(true);
  void slack.invite();
  later.mend();
  await expect.poll(shown).toEqual(['changed again', 'second']);
  expect(later.isShutOut).toBe(false);
  expect(slack.calls.filter(({ outcome }) => outcome === 'not_in_channel')).toHaveLength(2);
});

test('a new message that Slack takes mends what was shut out', async () => {
  const { slack, open, note, shown } = await stage();
  const { display } = open();
  slack.archive('CGENERAL');
  display.show(note('first'));
  await expect.poll(() => display.shutOut).toBe('is_archived');
  slack.archive('CGENERAL', false);
  display.show(note('second'));
  await expect.poll(() => shown().toSorted()).toEqual(['first', 'second']);
});

test('a panel that fails for longer than the longest outage waits, and is not dropped', async () => {
  const { slack, open, note, shown } = await stage({ outageMs: 50 });
  const { display } = open();
  const end = slack.failNext('chat.postMessage', { error: 'new_rule' }, Infinity);
  display.show(note('first'));
  await expect.poll(() => display.shutOut).toBe('no_answer');
  end();
  display.mend();
  await expect.poll(shown).toEqual(['first']);
});

test('nothing more is posted to a deleted thread', async () => {
  const { slack, thread, open, note } = await stage();
  const { display } = open();
  void slack.delete(thread);
  const [first, second] = [note('first'), note('second')];
  display.show(first);
  await expect.poll(() => slack.callsTo('chat.delete')[0]?.outcome).toBe('ok');
  display.mend();
  display.show(second);
  await display.written(second);
  expect(display.refusal(second)).toBe('thread_not_found');
  expect([slack.history(), slack.callsTo('chat.postMessage').length]).toEqual([[], 1]);
});

test('a dead process’s post that lands late, after its thread was deleted, is taken out of the channel', async () => {
  const { slack, api, thread, open, note } = await stage({ recheckMs: 1_500 });
  const dead = open();
  slack.failNext('chat.postMessage', { delayMs: 60_000 });
  dead.display.show(note('first'));
  await expect.poll(() => slack.callsTo('chat.postMessage')).toHaveLength(1);
  void slack.delete(thread);

  const { display, postings } = open(structuredClone(dead.postings));
  display.resume();
  await expect.poll(() => display.shutOut).toBe('thread_not_found');
  // Slack takes the post only now that the next process has looked for it.
  await api.send('chat.postMessage', slack.callsTo('chat.postMessage')[0].args);
  expect(slack.history()).toHaveLength(1);
  await expect.poll(() => slack.history(), { timeout: 5_000 }).toEqual([]);

  // One more look is enough, however many processes follow.
  await expect.poll(() => Object.values(postings)[0]).toMatchObject({ leftovers: [], doubt: false });
  const later = open(structuredClone(postings));
  later.display.resume();
  expect(Object.values(later.postings)[0]).toMatchObject({ doubt: false });
  expect(slack.callsTo('conversations.history')).toHaveLength(2);
});

test('two changes of an archived panel that are made at once both last', async () => {
  const { open, note, shown } = await stage();
  const { display, postings } = open();
  const { id } = note('first');
  display.show(note('first'));
  await expect.poll(() => postings).toEqual({});

  const change = async (fields: object) => display.show(Object.assign((await display.find(id))!, fields));
  await Promise.all([change({ text: 'longer' }), change({ isNoted: true })]);
  await expect.poll(shown).toEqual(['longer']);
  expect(await display.find(id)).toMatchObject({ text: 'longer', isNoted: true });
});

test('a DM reaches its person through an outage', async () => {
  const { slack, chat, signal } = await stage();
  slack.failNext('chat.postMessage', { html: true, status: 403 }, 10);
  await chat.dm('UMEMBER', { text: 'Hello', blocks: [section(plain('Hello'))] }, signal);
  expect(slack.history('DMEMBER')).toMatchObject([{ text: 'Hello' }]);
});
