import type { WebClient } from '@slack/web-api';
import { SetupError } from '../process/setup-error.js';
import { asSlackError } from './error.js';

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

export async function identify(client: WebClient): Promise<Identity> {
  const answer = await client.auth.test().catch((cause: unknown) => {
    const { outcome, code } = asSlackError('auth.test', cause);
    throw new SetupError(
      outcome === 'refused'
        ? `Slack refused SLACK_BOT_TOKEN (${code}). Install the app again and copy its Bot User OAuth Token.`
        : `Slack did not answer (${code}). Check the network, HTTPS_PROXY and SLACK_API_URL.`,
    );
  });
  return {
    team: answer.team_id ?? '',
    enterprise: answer.enterprise_id,
    botUserId: answer.user_id ?? '',
    botId: answer.bot_id ?? '',
    url: answer.url ?? 'https://slack.com/',
    scopes: answer.response_metadata?.scopes ?? [],
  };
}
