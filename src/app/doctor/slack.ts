import { once } from 'node:events';
import type { WebClient } from '@slack/web-api';
import { WebSocket, type Dispatcher } from 'undici';
import type { Config } from '../config.js';
import { identify } from '../../slack/identity.js';
import { connectionsIn, explainSocketRefusal } from '../../slack/events/socket.js';
import { AGENT_SCOPE, buildManifest } from '../../slack/manifest.js';
import { asSlackError } from '../../slack/error.js';
import { check, messageOf, type Finding } from './finding.js';
import type { StoreCheck } from './store.js';

/** Not in the first release's manifest. A bot token cannot read an app's subscriptions. */
const LATER_EVENTS = ['channel_left', 'group_left', 'member_joined_channel', 'channel_id_changed'];

export async function* checkBotToken(client: WebClient, config: Config): AsyncGenerator<Finding> {
  const token = check('slack.token');
  const identity = await identify(client).catch(messageOf);
  if (typeof identity === 'string')
    return yield token.fail('SLACK_BOT_TOKEN', identity, /\((\w+)\)/.exec(identity)?.[1]);
  yield token.ok(`SLACK_BOT_TOKEN belongs to ${identity.url}`, identity.url);

  const { ok, fail } = check('slack.scopes');
  const personal = config.ARC_IDENTITY === 'personal';
  const lacking = buildManifest({ personal }).oauth_config.scopes.bot.filter(
    (scope) => !identity.scopes.includes(scope),
  );
  const needed = lacking.filter((scope) => scope !== AGENT_SCOPE);
  const fix = `Paste the output of \`arc-slack manifest${personal ? ' --personal' : ''}\` into the app's App Manifest page, then install the app again.`;
  yield needed.length > 0
    ? fail(`Scopes not granted: ${needed.join(', ')}`, fix)
    : ok('The scopes of the manifest are granted', 'scopes');
  if (lacking.includes(AGENT_SCOPE))
    yield check('slack.agent').aside(
      'The app is not declared as an agent: no session status, native Stop or starter prompts',
    );
  yield check('slack.events').aside(
    `Slack does not say which events the app hears. An older manifest lacks ${LATER_EVENTS.join(', ')}`,
    `Without them the bot notices late that it was removed from a channel or let back in, and not that a channel's id changed. If they are not under Event Subscriptions: ${fix}`,
  );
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

/** A running bot has one. With SQLite its lock shows whether it runs. Replicas cannot be counted from here. */
function checkOthers(others: number, config: Config, { isInUse }: StoreCheck): Finding {
  const { ok, note, fail } = check('slack.other-sockets');
  if (others === 0) return ok('No other socket is connected');
  const expected = config.REDIS_URL ? 'one for each running replica' : 'one if the bot is running, else none';
  const text = `Other socket connections: ${others} (there should be ${expected})`;
  if (config.REDIS_URL) return ok(text, `${others} connected (there should be one for each replica)`);
  if (others === 1 && isInUse) return ok(text, 'the bot is connected');
  const fix =
    'Each connection takes a share of the events. Stop any process that should not use this token, or replace the token.';
  return others > 1 ? fail(text, fix) : note(text, fix);
}

export async function* checkInlet(
  client: WebClient,
  config: Config,
  dispatcher: Dispatcher,
  store: StoreCheck,
): AsyncGenerator<Finding> {
  if (!config.SLACK_APP_TOKEN) {
    const untested = check('slack.http').aside(
      'HTTP mode: only Slack can test SLACK_SIGNING_SECRET',
      'With the bot running, verify the Request URL under Event Subscriptions.',
    );
    return yield { ...untested, brief: 'HTTP mode (only Slack can test its secret)' };
  }
  const { ok, fail } = check('slack.socket');
  try {
    const { url = '' } = await client.apps.connections.open({ token: config.SLACK_APP_TOKEN });
    const others = await countOthers(url, dispatcher);
    yield ok('SLACK_APP_TOKEN opens a socket', 'socket');
    yield checkOthers(others, config, store);
  } catch (error) {
    const failure = asSlackError('apps.connections.open', error);
    yield fail(
      `SLACK_APP_TOKEN opens no socket (${failure.code})`,
      explainSocketRefusal(failure) ?? 'Check the network, and that any proxy passes WebSockets.',
      failure.code,
    );
  }
  return undefined;
}
