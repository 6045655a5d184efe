import { LogLevel, WebClient, type KnownBlock } from '@slack/web-api';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { SlackSandbox, type Said } from '../../src/sandbox/slack/index.js';

const channel = 'CGENERAL';
let slack: SlackSandbox;
let client: WebClient;
let root: Said;

beforeEach(async () => {
  slack = await SlackSandbox.start({ rateLimits: false });
  client = new WebClient(slack.botToken, {
    slackApiUrl: slack.apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logLevel: LogLevel.ERROR,
  });
  root = slack.say({ text: 'question' });
});
afterEach(() => slack.close());

const markdown = (text: string): KnownBlock => ({ type: 'markdown', text });
const section = (text: string): KnownBlock => ({ type: 'section', text: { type: 'mrkdwn', text } });
const button = (text: string) => ({
  type: 'button' as const,
  action_id: 'a',
  text: { type: 'plain_text' as const, text },
});
const post = (blocks: KnownBlock[]) => client.chat.postMessage({ channel, thread_ts: root.ts, text: 'x', blocks });

describe('posting', () => {
  it('shows text, source and buttons', async () => {
    await post([markdown('**a** &lt; `&lt;`'), section('*b* &amp;'), { type: 'actions', elements: [button('Stop')] }]);
    expect(slack.replies(root)).toMatchObject([
      { text: 'a < &lt;\nb &', markdown: '**a** &lt; `&lt;`', buttons: [{ label: 'Stop' }] },
    ]);
  });

  it.each<[string, KnownBlock[], string]>([
    ['an empty section', [section('')], 'invalid_blocks'],
    ['a long label', [{ type: 'actions', elements: [button('x'.repeat(76))] }], 'invalid_blocks'],
    ['a repeated action id', [{ type: 'actions', elements: [button('a'), button('b')] }], 'invalid_blocks'],
    ['51 blocks', Array.from({ length: 51 }, () => section('a')), 'invalid_blocks'],
    ['tables that expand past 50 blocks', [markdown('a\n\n|a|\n|-|\n|1|\n\n'.repeat(26))], 'invalid_blocks'],
    ['too much Markdown in sum', [markdown('a'.repeat(6000)), markdown('a'.repeat(6001))], 'msg_blocks_too_long'],
  ])('refuses %s', async (_, blocks, error) => {
    await expect(post(blocks)).rejects.toThrow(error);
  });

  it('refuses long text and plain blocks in an edit of Markdown', async () => {
    const { ts = '' } = await post([markdown('a')]);
    await expect(client.chat.update({ channel, ts, text: 'x'.repeat(4001) })).rejects.toThrow('msg_too_long');
    await expect(client.chat.update({ channel, ts, text: 'x', blocks: [section('a')] })).rejects.toThrow(
      'block_mismatch',
    );
  });

  it('checks membership, archiving, scopes and the token', async () => {
    await expect(client.chat.postMessage({ channel: 'CNOBOT', text: 'x' })).rejects.toThrow('not_in_channel');
    slack.archive(channel);
    await expect(post([])).rejects.toThrow('is_archived');
    slack.configure({ scopes: ['commands'] });
    await expect(post([])).rejects.toThrow('missing_scope');
    expect((await client.auth.test()).response_metadata?.scopes).toEqual(['commands']);
    slack.revokeToken();
    await expect(client.auth.test()).rejects.toThrow('token_revoked');
  });

  it('counts mentions and links in prose, not in code', async () => {
    await post([
      markdown('<!here> `<@UGUEST>` &lt;@UOTHER> https://example.com\n```\n<!everyone>\n```'),
      section('@channel'),
    ]);
    expect(slack.pings.map((ping) => ping.target)).toEqual(['here', 'channel']);
    expect(slack.unfurls.map((unfurl) => unfurl.target)).toEqual(['https://example.com']);
  });

  it('pages replies and gives metadata only on request', async () => {
    const metadata = { event_type: 'reply', event_payload: { part: 1 } };
    for (const text of 'abc') await client.chat.postMessage({ channel, thread_ts: root.ts, text, metadata });
    const first = await client.conversations.replies({ channel, ts: root.ts, limit: 2 });
    const cursor = first.response_metadata?.next_cursor;
    const rest = await client.conversations.replies({ channel, ts: root.ts, cursor, include_all_metadata: true });
    expect(first.messages?.map((message) => message.metadata ?? message.text)).toEqual(['question', 'a', 'b']);
    expect(rest.messages?.at(-1)).toMatchObject({ text: 'c', metadata });
  });
});

describe('streams', () => {
  const start = async (text: string): Promise<string> => {
    const to = { channel, thread_ts: root.ts, recipient_team_id: 'T1', recipient_user_id: 'UEDITOR' };
    return (await client.chat.startStream({ ...to, chunks: [{ type: 'markdown_text', text }] })).ts ?? '';
  };
  const append = (ts: string, text: string) =>
    client.chat.appendStream({ channel, ts, chunks: [{ type: 'markdown_text', text }] });

  it('grows for its recipient, pings across chunks and ends its tasks', async () => {
    const ts = await start('<!chan');
    await append(ts, 'nel>');
    expect(slack.thread(root, 'UMEMBER')[1]?.markdown).toBe('<!chan');
    await expect(client.chat.update({ channel, ts, text: 'x' })).rejects.toThrow('streaming_state_conflict');
    await expect(client.chat.appendStream({ channel, ts, markdown_text: 'x' })).rejects.toThrow(
      'streaming_mode_mismatch',
    );
    await client.chat.stopStream({
      channel,
      ts,
      chunks: [{ type: 'task_update', id: '1', title: 'Read', status: 'in_progress' }],
    });
    expect(slack.replies(root)).toMatchObject([{ markdown: '<!channel>', blocks: [{}, { status: 'error' }] }]);
    expect(slack.pings).toHaveLength(1);
    expect(slack.session(root)?.status).toBe('active');
  });

  it('ends by size, by age and by Stop', async () => {
    const [old, stopped] = [await start('a'), () => start('b')];
    await expect(append(old, 'x'.repeat(12_000))).rejects.toThrow('msg_too_long');
    slack.advanceClock(300_000);
    await expect(append(old, 'x')).rejects.toThrow('message_not_in_streaming_state');
    const ts = await stopped();
    void slack.nativeStop(root);
    await expect(append(ts, 'x')).rejects.toThrow('stopped_by_user');
  });
});

describe('files', () => {
  it('shares an upload once, byte for byte', async () => {
    const file = Buffer.from([0, 255, 13, 10]);
    await client.filesUploadV2({ channel_id: channel, thread_ts: root.ts, filename: 'a.bin', file });
    await expect.poll(() => slack.files(root).map(({ bytes }) => bytes)).toEqual([file]);
    const id = slack.files()[0]?.id ?? '';
    await expect(client.files.completeUploadExternal({ files: [{ id }] })).rejects.toThrow('file_not_found');
  });

  it('answers a download without the token with a login page', async () => {
    const said = slack.say({ files: [{ name: 'a.csv', content: 'a,b' }] });
    const url = (await client.files.info({ file: slack.message(said)?.files[0]?.id ?? '' })).file?.url_private ?? '';
    expect(await (await fetch(url)).text()).toContain('Sign in');
    expect(await (await fetch(url, { headers: { authorization: `Bearer ${slack.botToken}` } })).text()).toBe('a,b');
  });
});

describe('limits and faults', () => {
  it('limits one method over a rolling minute', async () => {
    slack.configure({ rateLimits: 0.1 });
    const read = () => client.conversations.info({ channel });
    await Promise.all(Array.from({ length: 5 }, read));
    await expect(read()).rejects.toMatchObject({ code: 'slack_webapi_rate_limited_error' });
    await expect(client.users.info({ user: 'UGUEST' })).resolves.toMatchObject({ user: { is_restricted: true } });
    slack.advanceClock(60_000);
    await expect(read()).resolves.toMatchObject({ ok: true });
  });

  it('limits a burst of posts in one channel only', async () => {
    slack.configure({ rateLimits: 1 });
    await Promise.allSettled(Array.from({ length: 30 }, () => post([])));
    expect(slack.calls.map((call) => call.outcome)).toContain('ratelimited');
    await expect(client.chat.postMessage({ channel: 'UMEMBER', text: 'x' })).resolves.toMatchObject({
      channel: 'DMEMBER',
    });
  });

  it('applies a call whose reply is dropped, and no other failed one', async () => {
    for (const fault of [{ status: 502 }, { retryAfterSeconds: 30 }, { error: 'fatal_error' }, { dropReply: true }]) {
      slack.failNext('chat.postMessage', fault);
      await expect(post([])).rejects.toThrow(/./);
    }
    expect(slack.calls.map((call) => call.outcome)).toEqual(['http_502', 'ratelimited', 'fatal_error', 'dropped']);
    expect(slack.replies(root)).toHaveLength(1);
  });
});
