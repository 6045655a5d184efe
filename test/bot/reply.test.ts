import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/sandbox/google/index.js';
import { gate, world } from '../world.js';

test('the reply shows the thought and the real tool, and grows in place', async () => {
  const w = await world();
  const [speak, end] = [gate(), gate()];
  w.google.script = async (turn) => {
    turn.think('Reading the agents');
    turn.tool('list_evaluation_metadata', { wrapped: true });
    await turn.wait(speak.opened);
    turn.text('| a | b |\n|---|---|\n');
    await turn.wait(end.opened);
    turn.text('| 1 | 2 |');
    turn.emit({ futureKind: { x: 1 } } as never);
  };
  const thread = w.ask('go');
  const working = await w.shown(thread, /Reading the agents.*list_evaluation_metadata/s);
  expect(w.labels(thread)).toEqual(['Stop']);
  speak.open();
  await expect.poll(() => w.slack.message(working)?.markdown).toContain('| a | b |');
  end.open();
  const replies = await w.finished(thread);
  expect(replies).toMatchObject([{ ts: working.ts, markdown: '| a | b |\n|---|---|\n| 1 | 2 |', buttons: [] }]);
});

describe.each([
  ['a channel', 'CGENERAL'],
  ['a DM', 'DEDITOR'],
])('in %s', (_, channel) => {
  test('a long answer continues in further messages, with buttons on the last', async () => {
    const w = await world();
    const lines = Array.from({ length: 1_500 }, (_each, n) => `  key_${n}: "<value ${n}> & more"`);
    w.google.script = async (turn) => {
      for (let n = 0; n < 60; n++) turn.tool(`get_thing_${n}`);
      await turn.stream(`\`\`\`yaml\n${lines.join('\n')}\n\`\`\``, { size: 2_000, pauseMs: 15 });
      turn.suggest('Next');
    };
    const thread = w.ask('go', 'UEDITOR', channel);
    await w.finished(thread);
    await expect.poll(() => w.labels(thread)).toEqual(['Next']);
    const replies = w.slack.replies(thread);
    expect(replies.length).toBeGreaterThan(4);
    expect(replies.flatMap((reply) => /^```yaml\n(.*)\n```\s*$/s.exec(reply.markdown)?.[1].split('\n'))).toEqual(lines);
    expect(replies.at(-1)?.buttons).toHaveLength(1);
    expect(w.slack.calls.filter((call) => call.outcome !== 'ok' && call.outcome !== 'pending')).toEqual([]);
  });

  test('text from Arc pings nobody, even when split across chunks, and code is not escaped', async () => {
    const w = await world();
    w.google.script = async (turn) => {
      turn.think('<!here> thinking');
      for (const chunk of ['Hi <!chan', 'nel> <@UMEM', 'BER> <!subteam^S1> @here `<', '@UOTHER>` https://a.example']) {
        turn.text(chunk);
        await turn.sleep(120);
      }
      turn.suggest('<!everyone>');
      turn.title('<!channel>');
    };
    const thread = w.ask('go', 'UEDITOR', channel);
    const [reply] = await w.finished(thread);
    expect(reply.text).toContain('Hi <!channel> <@UMEMBER> <!subteam^S1> @here <@UOTHER>');
    expect(reply.markdown).toContain('`<@UOTHER>`');
    expect(w.slack.pings).toEqual([]);
  });
});

test('past 100,000 characters the rest comes as a file', async () => {
  const w = await world();
  const answer = Array.from({ length: 12_000 }, (_, n) => `word${n}😀`).join(' ');
  w.google.script = (turn) => turn.text(answer);
  const thread = w.ask('go');
  await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  const shown = (await w.finished(thread)).map((reply) => reply.markdown).join('');
  expect((shown + w.slack.files(thread)[0].bytes.toString()).replace(/\s/g, '')).toBe(answer.replace(/\s/g, ''));
});

test.each([
  ['Markdown blocks', (blocks: string) => blocks.includes('"markdown"'), ['Next']],
  ['all blocks', (blocks: string) => blocks.includes('"type"'), []],
])('if Slack refuses %s, the text still arrives', async (_, refuses, labels) => {
  const w = await world();
  w.slack.onCall((call) =>
    refuses(JSON.stringify(call.args.blocks ?? '').replaceAll('\\', '')) ? { error: 'invalid_blocks' } : undefined,
  );
  const words = Array.from({ length: 900 }, (_each, n) => `w${n}<!here>&`);
  w.google.script = (turn) => {
    turn.text(words.join('\n'));
    turn.suggest('Next');
  };
  const thread = w.ask('go');
  await w.finished(thread);
  await expect.poll(() => w.text(thread).match(/w\d+\S*/g)).toEqual(words);
  expect(w.labels(thread)).toEqual(labels);
  expect(w.slack.pings).toEqual([]);
});

describe('suggestions', () => {
  const long = 'Rewrite the greeting '.repeat(150).trim();
  const suggesting = (turn: Turn) => {
    turn.text('Done');
    turn.suggest(long, 'Same', 'Same');
  };

  test('a click sends the full text, shows who chose, and counts once', async () => {
    const w = await world({ google: { script: suggesting } });
    const thread = w.ask('go');
    const reply = await w.offering(thread, 'Same');
    expect(reply.buttons).toHaveLength(2);
    await Promise.all([1, 2].map(() => w.slack.click(reply, reply.buttons[0].label, 'UMEMBER')));
    await w.told('UMEMBER', /already (chosen|pressed).*counts once/);
    await w.finished(thread, 2);
    expect(w.sent()).toEqual(['go', long]);
    expect(w.slack.message(reply)).toMatchObject({
      buttons: [],
      text: expect.stringContaining('Member chose: Rewrite'),
    });
  });

  test('earlier buttons retire, and a stale click is explained', async () => {
    const w = await world({ google: { script: suggesting } });
    const thread = w.ask('go');
    const old = await w.offering(thread, 'Same');
    w.slack.say({ text: 'typed', thread });
    await w.finished(thread, 2);
    await expect.poll(() => w.slack.message(old)?.buttons).toEqual([]);
    await w.slack.click(old, 'Same');
    await w.told('UEDITOR', 'no longer active');
    expect(w.sent()).toEqual(['go', 'typed']);
  });
});

describe('artifacts', () => {
  test('each is uploaded once, byte for byte, from its deltas or else from Storage', async () => {
    const w = await world();
    const [text, bytes] = ['# Plan\r\nünï 😀\n'.repeat(200), Buffer.from([0, 255, 1, 128])];
    w.google.script = (turn) => {
      turn.text('Here');
      if (turn.message !== 'go') return;
      turn.artifact('plan_tdd.md', text);
      turn.artifact('draft.yaml', 'a: 1', { via: 'deltas' });
      turn.artifact('chart.png', bytes, { mimeType: 'image/png' });
    };
    const thread = w.ask('go');
    await expect.poll(() => w.slack.files(thread)).toHaveLength(3);
    w.slack.say({ text: 'thanks', thread });
    w.slack.say({ text: 'bye', thread });
    await w.finished(thread, 3);
    expect(w.slack.files().map((file) => [file.name, file.bytes])).toEqual([
      ['plan_tdd.md', Buffer.from(text)],
      ['draft.yaml', Buffer.from('a: 1')],
      ['chart.png', bytes],
    ]);
    expect(w.callsTo('storage.download')).toHaveLength(1);
  });

  test('a revision of the same artifact is uploaded too', async () => {
    const w = await world({ google: { script: (turn) => turn.artifact('plan.md', turn.message, { id: 'one' }) } });
    const thread = w.ask('first');
    await w.finished(thread);
    w.slack.say({ text: 'second', thread });
    await expect.poll(() => w.slack.files(thread).map((file) => String(file.bytes))).toEqual(['first', 'second']);
  });

  test('a failed, oversized or unreadable one is named, with its link', async () => {
    const w = await world();
    w.google.denied.add('storage.objects.get');
    w.google.script = (turn) => {
      if (turn.message === 'big') return turn.artifact('huge.bin', 'x', { via: 'storage', sizeBytes: 101 * 2 ** 20 });
      turn.artifact('broken.md', 'x', { failed: true });
      return turn.artifact('secret.md', 'x', { via: 'storage' });
    };
    const thread = w.ask('go');
    await w.shown(thread, 'broken.md is not attached: Arc could not save it');
    await w.shown(thread, /secret.md is not attached.*arcSlackFiles/);
    w.google.denied.clear();
    const huge = await w.shown(w.ask('big'), 'huge.bin is not attached: it is larger than 100 MB');
    expect(JSON.stringify(huge.blocks)).toContain(
      'https://storage.cloud.google.com/demo-project-agent-assist-artifacts-us/',
    );
    expect(w.slack.files()).toEqual([]);
  });
});

describe('failures', () => {
  test.each([
    [{ error: 'PERMISSION_DENIED' }, 'named no permission'],
    [
      { error: 'PERMISSION_DENIED', message: 'Grant serviceusage.services.use' },
      'roles/serviceusage.serviceUsageConsumer',
    ],
    [{ error: 'UNAUTHENTICATED' }, 'credentials are missing or have expired'],
    [{ error: 'INVALID_ARGUMENT' }, 'did not accept the request'],
    [{ html: 502 }, 'Check the app before you retry'],
    [{ drop: true }, 'does not show whether Arc got it'],
  ] as const)('%j before the stream says what to do, and Retry sends it once', async (fault, advice) => {
    const w = await world();
    w.google.fault = (call) => (call.method === 'streamChatAiAssistant' ? fault : undefined);
    const thread = w.ask('go');
    const reply = await w.shown(thread, advice);
    const reference = /Reference: (\w+)/.exec(reply.text)?.[1];
    expect(w.logs.filter((line) => line.reference === reference && line.severity === 'ERROR')).toHaveLength(1);
    expect(w.callsTo('streamChatAiAssistant')).toHaveLength(1);
    w.google.fault = undefined;
    await Promise.all([w.slack.click(reply, 'Retry'), w.slack.click(reply, 'Retry')]);
    await w.shown(thread, 'You said: go');
    await w.told('UEDITOR', 'already chosen');
    expect(w.sent()).toEqual(['go']);
  });

  test.each([
    ['a status event', (turn: Turn) => turn.error('RESOURCE_EXHAUSTED', 'Too many'), 'quota is used up'],
    ['an error in a data line', (turn: Turn) => turn.abort('INTERNAL', 'Oops'), "failed on Google's side"],
    [
      'a bare error object',
      (turn: Turn) => turn.abort('PERMISSION_DENIED', 'No', { bare: true }),
      'named no permission',
    ],
    ['an abandoned turn', (turn: Turn) => turn.abandon(), 'was interrupted'],
    ['a turn abandoned in silence', (turn: Turn) => turn.abandon({ unannounced: true }), 'was interrupted'],
  ])('%s keeps the partial text', async (_, fail, advice) => {
    const w = await world();
    w.google.script = async (turn) => {
      turn.text('Partial');
      await turn.sleep(20);
      fail(turn);
    };
    expect((await w.shown(w.ask('go'), advice)).markdown).toBe('Partial');
  });

  test('an empty turn names the app', async () => {
    const app = 'projects/demo-project/locations/us/apps/wrong';
    const w = await world({ env: { ARC_APP: app } });
    const thread = w.ask('go');
    await w.shown(thread, `Check that ${app} exists`);
    expect(w.labels(thread)).toEqual(['Retry']);
  });

  test('an unreachable Google is named as such', async () => {
    const w = await world();
    await w.google.close();
    const reply = await w.shown(w.ask('go'), 'could not reach Google');
    expect(reply.buttons).toHaveLength(1);
  });
});
