import { once } from 'node:events';
import type { WebClient } from '@slack/web-api';
import { WebSocket, type Dispatcher } from 'undici';
import type { Config } from '../config.js';
import { identify } from '../slack/identity.js';
import { connectionsIn } from '../slack/in/socket.js';
import { AGENT_SCOPE, buildManifest } from '../slack/manifest.js';
import { asSlackError } from '../slack/out/error.js';
import { fail, messageOf, note, ok, type Finding } from './finding.js';

export async function* checkBotToken(client: WebClient, config: Config): AsyncGenerator<Finding> {
  const identity = await identify(client).catch(messageOf);
  if (typeof identity === 'string') return yield fail('SLACK_BOT_TOKEN', identity);
  yield ok(`SLACK_BOT_TOKEN belongs to ${identity.url}`);

  const lacking = buildManifest().oauth_config.scopes.bot.filter((scope) => !identity.scopes.includes(scope));
  const needed = lacking.filter((scope) => scope !== AGENT_SCOPE);
  const fix = "Paste the output of `arc-slack manifest` into the app's App Manifest page, then install the app again.";
  yield needed.length > 0
    ? fail(`Scopes not granted: ${needed.join(', ')}`, fix)
    : ok('The scopes of the manifest are granted');
  if (lacking.includes(AGENT_SCOPE))
    yield note('The app is not declared as an agent: no session status, native Stop or starter prompts');

  if (config.ARC_EDITORS.length === 0) yield note('Nobody can approve or undo a change', 'Set ARC_EDITORS.');
  for (const id of new Set([...config.ARC_EDITORS, ...config.ARC_USERS].filter((each) => each !== '*'))) {
    const lookUp = id.startsWith('S')
      ? client.usergroups.users.list({ usergroup: id })
      : client.users.info({ user: id });
    const code = await lookUp.then(
      () => undefined,
      (error: unknown) => asSlackError('look-up', error).code,
    );
    if (code)
      yield fail(
        `${id} cannot be looked up (${code})`,
        'Correct it in ARC_EDITORS or ARC_USERS. User groups need a paid plan.',
      );
  }
  return undefined;
}

/** Slack counts an app's connections only in a new one's greeting. It is closed at once, before it takes events. */
async function countOthers(url: string, dispatcher: Dispatcher): Promise<number> {
  const socket = new WebSocket(url, { dispatcher });
  try {
    const [greeting] = await once(socket, 'message', { signal: AbortSignal.timeout(10_000) });
    return (connectionsIn(greeting.data) ?? 1) - 1;
  } finally {
    socket.close();
  }
}

export async function* checkInlet(client: WebClient, config: Config, dispatcher: Dispatcher): AsyncGenerator<Finding> {
  if (!config.SLACK_APP_TOKEN) {
    return yield note(
      'HTTP mode: only Slack can test SLACK_SIGNING_SECRET',
      'With the bot running, verify the Request URL under Event Subscriptions.',
    );
  }
  try {
    const { url = '' } = await client.apps.connections.open({ token: config.SLACK_APP_TOKEN });
    const others = await countOthers(url, dispatcher);
    yield ok('SLACK_APP_TOKEN opens a socket');
    const expected = config.REDIS_URL ? 'one for each running replica' : 'one if the bot is running, else none';
    const text = `Other socket connections: ${others} (there should be ${expected})`;
    const fix =
      'Each connection takes a share of the events. Stop any process that should not use this token, or replace the token.';
    yield others === 0
      ? ok('No other socket is connected')
      : others > 1 && !config.REDIS_URL
        ? fail(text, fix)
        : note(text, fix);
  } catch (error) {
    const { code, outcome } = asSlackError('apps.connections.open', error);
    yield fail(
      `SLACK_APP_TOKEN opens no socket (${code})`,
      outcome === 'refused'
        ? 'Turn Socket Mode on, and make an app-level token with connections:write.'
        : 'Check the network, and that any proxy passes WebSockets.',
    );
  }
  return undefined;
}
