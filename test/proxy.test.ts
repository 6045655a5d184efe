import { expect, test } from 'vitest';
import { useProxy } from './proxy.js';
import { world } from './world.js';

test('Slack, its socket and Google are all reached through the proxy', async () => {
  const tunnelled = await useProxy();
  const w = await world({ google: { script: (turn) => turn.artifact('a.md', 'the-artifact') } });
  const thread = w.ask('hello');
  await expect.poll(() => w.slack.files(thread)).toHaveLength(1);
  for (const trace of [/upgrade: websocket/i, /chat\.postMessage/, /streamChatAiAssistant/, /the-artifact/])
    expect(tunnelled()).toMatch(trace);
});
