import type { WebClient } from '@slack/web-api';
import { foldAll } from '../../conversation/fold/fold.js';
import type { Arc } from '../../google/arc.js';
import { faultOf, GoogleError } from '../../google/error.js';
import { sessionName } from '../../google/names.js';
import { answerEvents } from '../../google/session.js';
import { asSlackError, SlackError } from '../../slack/error.js';
import { identify } from '../../slack/identity.js';
import { OPERATOR } from '../../studio/gate/gate.js';
import { notification } from '../../ui/blocks.js';
import { explainFault } from '../../ui/failure.js';
import type { Config } from '../config.js';
import { check, type Finding } from './finding.js';
import { inSession, TURN_MS, whenIdle } from './own-session.js';

const QUESTION = 'In two sentences, what does this app do? This only checks the connection: change nothing.';

type Feature = 'Attach' | 'Suggestions' | 'Cancel' | 'Deleting sessions' | 'Native streaming' | 'Agent status';

/** Nobody can switch on a feature that is missing, so that is no warning. */
async function tryFeature(name: Feature, without: string, attempt: () => Promise<unknown>): Promise<Finding> {
  const { ok, aside } = check('live.feature', name);
  try {
    return (await attempt()) === false ? aside(`${name}: not seen`, without) : ok(`${name}: works`);
  } catch (error) {
    const code = error instanceof GoogleError ? error.fault.status : asSlackError(name, error).code;
    return aside(`${name}: not available (${code})`, without, code);
  }
}

async function start(arc: Arc, config: Config, session: string, signal: AbortSignal): Promise<void> {
  const send = async (): Promise<void> => {
    if (config.ARC_TRANSPORT === 'poll') {
      await arc.run(session, { message: QUESTION }, OPERATOR.write, signal);
      return;
    }
    const stream = await arc.send(session, { message: QUESTION }, OPERATOR.write, signal);
    // Hanging up after the first event leaves a running turn to attach to.
    await stream.events[Symbol.asyncIterator]().next();
    stream.close();
  };
  await inSession(arc, session, signal, send);
}

async function attaches(arc: Arc, session: string, signal: AbortSignal): Promise<boolean> {
  let hasSnapshot = false;
  for await (const event of (await arc.attach(session, 0, signal)).events) hasSnapshot ||= event.kind === 'snapshot';
  return hasSnapshot;
}

async function* tryArc(arc: Arc, config: Config, show: (text: string) => Promise<unknown>): AsyncGenerator<Finding> {
  const { ok, fail } = check('live.turn');
  const name = sessionName(config.ARC_APP, `slack-doctor-${crypto.randomUUID().slice(0, 8)}`);
  const signal = AbortSignal.timeout(TURN_MS);
  try {
    await start(arc, config, name, signal);
    if (config.ARC_TRANSPORT === 'stream') {
      yield await tryFeature('Attach', 'After a cut or a restart, the answer appears only once it is complete.', () =>
        attaches(arc, name, signal),
      );
    }
    const session = await whenIdle(arc, name, signal);
    const { text } = foldAll(answerEvents(session, 0));
    if (!text) return yield fail('A real turn', explainFault({ status: 'EMPTY_TURN' }, config.ARC_APP), 'EMPTY_TURN');
    await show(`Arc answered: ${text}`);
    yield ok('A real turn: Arc answered');
    const hasSuggestions = session.userResponseSuggestions.suggestions.length > 0;
    yield await tryFeature('Suggestions', 'Replies like this one get no suggestion buttons.', () =>
      Promise.resolve(hasSuggestions),
    );
    yield await tryFeature('Cancel', 'Stop ends the reply, but Arc finishes its turn.', () =>
      arc.cancel(name, OPERATOR.housekeeping, signal).then(() => true),
    );
    return yield await tryFeature('Deleting sessions', '"forget" removes only the link.', () =>
      arc.delete(name, OPERATOR.housekeeping, signal),
    );
  } catch (error) {
    const fault = signal.aborted ? { status: 'DEADLINE_EXCEEDED' } : faultOf(error);
    return yield fail('A real turn', explainFault(fault, config.ARC_APP), fault.status);
  }
}

/** One real read-only turn, and a try of each feature that a workspace or a project may lack. */
export async function* checkLive(client: WebClient, arc: Arc, config: Config, where: string): AsyncGenerator<Finding> {
  const target = /(?:^|\/archives\/|<#)([CGD][A-Z0-9]{2,})\b/.exec(where.trim())?.[1] ?? where.trim();
  const quiet = { unfurl_links: false, unfurl_media: false };
  const root = await client.chat
    .postMessage({ channel: target, text: 'arc-slack doctor is running a test turn.', ...quiet })
    .catch((error: unknown) => asSlackError('post', error));
  if (root instanceof SlackError) {
    const hint = root.code === 'channel_not_found' ? " Give the channel's id or link, and not its name." : '';
    return yield check('live.post').fail(
      `Cannot post in ${where} (${root.code})`,
      (root.advice ?? 'Check the network.') + hint,
      root.code,
    );
  }
  const { channel = target, ts: thread_ts = '' } = root;
  const { team, botUserId } = await identify(client);
  const setStatus = (status: string): Promise<unknown> =>
    client.apiCall('agents.sessions.setStatus', { channel_id: channel, thread_ts, status });

  yield* tryArc(arc, config, (text) =>
    client.chat.postMessage({ channel, thread_ts, text: notification(text), ...quiet }),
  );
  yield await tryFeature('Native streaming', 'DMs are written by edits.', async () => {
    const recipient = {
      recipient_team_id: team,
      recipient_user_id: config.apps.flatMap(({ editors }) => editors).find((id) => /^[UW]/.test(id)) ?? botUserId,
    };
    const { ts = '' } = await client.chat.startStream({
      channel,
      thread_ts,
      ...recipient,
      chunks: [{ type: 'markdown_text', text: 'Native streaming works.' }],
    });
    await client.chat.stopStream({ channel, ts });
  });
  return yield await tryFeature(
    'Agent status',
    "There is no spinner and no native Stop; the reply's own Stop works.",
    async () => {
      await setStatus('processing');
      await setStatus('active');
    },
  );
}
