import type { WebClient } from '@slack/web-api';
import type { Log } from '../process/log.js';
import { SetupError } from '../process/setup-error.js';
import type { Timing } from '../process/timing.js';
import { abortable, backoffMs, sleep } from '../process/wait.js';
import { asSlackError, type SlackError } from './error.js';

/** Who the bot is in Slack. */
export interface Identity {
  team: string;
  enterprise?: string;
  botUserId: string;
  botId: string;
  /** The workspace's address, with a final slash. */
  url: string;
  scopes: string[];
}

function adviceFor({ advice, code }: SlackError): string {
  return advice
    ? `Slack refused SLACK_BOT_TOKEN. ${advice}`
    : `Slack did not answer (${code}). Check the network, HTTPS_PROXY and SLACK_API_URL.`;
}

async function ask(client: WebClient): Promise<Identity> {
  const answer = await client.auth.test();
  return {
    team: answer.team_id ?? '',
    enterprise: answer.enterprise_id,
    botUserId: answer.user_id ?? '',
    botId: answer.bot_id ?? '',
    url: answer.url ?? 'https://slack.com/',
    scopes: answer.response_metadata?.scopes ?? [],
  };
}

/** One try. */
export function identify(client: WebClient): Promise<Identity> {
  return ask(client).catch((cause: unknown) => {
    throw new SetupError(adviceFor(asSlackError('auth.test', cause)));
  });
}

/** Waits for as long as Slack is unwell. Only a lasting refusal, or `signal`, ends that. */
export async function awaitIdentity(
  client: WebClient,
  { retryMs }: Timing,
  log: Log,
  signal: AbortSignal,
): Promise<Identity> {
  for (let failures = 0; ; failures++) {
    try {
      return await abortable(ask(client), signal);
    } catch (cause) {
      signal.throwIfAborted();
      const error = asSlackError('auth.test', cause);
      if (error.outcome === 'refused') throw new SetupError(adviceFor(error));
      log.error({ err: error }, `${adviceFor(error)} The bot keeps trying.`);
      await sleep(Math.max(error.retryAfterMs, backoffMs(failures, retryMs, retryMs * 60)), signal);
    }
  }
}
