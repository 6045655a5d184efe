import { text } from 'node:stream/consumers';
import { Agent, MockAgent, type Dispatcher } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { SlackSandbox } from '../../src/sandbox/slack/index.js';
import { SlackFiles } from '../../src/slack/files.js';
import { world } from '../world.js';

const { signal } = new AbortController();
const api = { pause: async () => undefined } as never;

function download(url: string, token: string, dispatcher: Dispatcher, origins?: string[]) {
  onTestFinished(() => dispatcher.close());
  const files = new SlackFiles(api, token, 'http://127.0.0.1:1/api', dispatcher, origins);
  return files.download({ id: 'F1', url, mimetype: 'text/csv', size: 3 }, signal).then(text);
}

async function sandboxFile(grid: boolean) {
  const slack = await SlackSandbox.start({ grid });
  onTestFinished(() => slack.close());
  const { id } = slack.message(slack.say({ files: [{ name: 'a.csv', content: 'a,b' }] }))!.files[0];
  const { origin } = new URL(slack.apiUrl);
  return { slack, origin, url: `${origin}/files-pri/${id}/a.csv` };
}

test("on Enterprise Grid the token goes along to Slack's second file host", async () => {
  const mock = new MockAgent();
  mock.disableNetConnect();
  const request = { path: '/a.csv', headers: { authorization: 'Bearer xoxb-1' } };
  const location = 'https://files-origin.slack.com/a.csv';
  mock.get('https://files.slack.com').intercept(request).reply(302, '', { headers: { location } });
  mock.get('https://files-origin.slack.com').intercept(request).reply(200, 'a,b');
  expect(await download('https://files.slack.com/a.csv', 'xoxb-1', mock)).toBe('a,b');
});

test("a redirect is followed only to one of Slack's file hosts", async () => {
  const { slack, origin, url } = await sandboxFile(true);
  await expect(download(url, slack.botToken, new Agent(), [origin])).rejects.toThrow('not_on_slack');
  expect(slack.callsTo('download')).toHaveLength(1);
  expect(await download(url, slack.botToken, new Agent(), [origin, slack.gridOrigin])).toBe('a,b');
});

test.each([{ html: true, status: 403 }, { status: 503 }, { dropReply: true }])(
  'a download outlasts %j',
  async (fault) => {
    const { slack, origin, url } = await sandboxFile(false);
    slack.failNext('download', fault, 2);
    expect(await download(url, slack.botToken, new Agent(), [origin])).toBe('a,b');
  },
);

test.each(['reserve', 'complete'] as const)('a file type refused at "%s" is tried once, and named', async (step) => {
  const w = await world({
    slack: { refusedFileTypes: ['md'], refuseFileTypeAt: step },
    google: { script: (turn) => turn.artifact('plan.md', 'the plan') },
  });
  await w.shown(w.ask('hello'), /plan\.md[^]*file_type_not_allowed/);
  expect(w.slack.callsTo('files.getUploadURLExternal')).toHaveLength(1);
});

test.each([403, 200])('a file arrives once although its upload met an HTML page under %i', async (status) => {
  const w = await world({ google: { script: (turn) => turn.artifact('plan.md', 'the plan') } });
  w.slack.failNext('upload', { html: true, status }, 2);
  const thread = w.ask('hello');
  await expect.poll(() => w.slack.files(thread).map((file) => String(file.bytes))).toEqual(['the plan']);
});

test.each([{ dropReply: true }, { error: 'a_new_code', apply: true }, { error: 'internal_error' }])(
  'a file arrives once although its completion met %j',
  async (fault) => {
    const w = await world({ google: { script: (turn) => turn.artifact('plan.md', 'the plan') } });
    w.slack.failNext('files.completeUploadExternal', fault);
    const thread = w.ask('hello');
    await expect.poll(() => w.slack.callsTo('files.info')).not.toEqual([]);
    await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
    expect(w.slack.callsTo('upload')).toHaveLength(1);
  },
);

test.each(['Slack', 'Google'])('a file arrives after a long outage of %s', async (side) => {
  const w = await world({
    timing: { retryMs: 1 },
    google: { script: (turn) => turn.artifact('plan.md', 'the plan', { via: 'storage' }) },
  });
  let failures = 30;
  if (side === 'Slack') w.slack.failNext('upload', { status: 503 }, failures);
  else
    w.google.fault = ({ method }) =>
      method === 'storage.get' && failures-- > 0 ? { error: 'UNAUTHENTICATED' } : undefined;
  const thread = w.ask('hello');
  await expect.poll(() => w.slack.files(thread).map((file) => String(file.bytes))).toEqual(['the plan']);
});
