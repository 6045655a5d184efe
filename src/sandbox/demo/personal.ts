import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import type { GoogleSandbox } from '../google/index.js';
import type { SlackSandbox } from '../slack/index.js';

/** Google must know where to send browsers before the bot starts, so its port is chosen first. */
async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Gives the cast Google accounts, and resolves to the settings of a bot that has them sign in. */
export async function personalSettings(google: GoogleSandbox): Promise<Record<string, string | undefined>> {
  for (const name of ['editor', 'member', 'lead']) google.signIn.accounts.of(`${name}@example.com`);
  // Not known of the real service. It is the outcome in which the bot has more to do.
  google.behaviour.othersSessions = 'denied';
  const port = await freePort();
  return {
    ARC_IDENTITY: 'personal',
    GOOGLE_ACCESS_TOKEN: undefined,
    GOOGLE_CLIENT_ID: google.signIn.clientId,
    GOOGLE_CLIENT_SECRET: google.signIn.clientSecret,
    GOOGLE_OAUTH_URL: google.url,
    ARC_SECRET_KEY: randomBytes(32).toString('base64'),
    ARC_PUBLIC_URL: `http://127.0.0.1:${port}`,
    PORT: String(port),
  };
}

/** Lead sets the team's channels up, and so signs in before any visitor comes. The bot must be running. */
export async function signInLead(slack: SlackSandbox, google: GoogleSandbox): Promise<void> {
  const signal = AbortSignal.timeout(30_000);
  const link = (): string | undefined => slack.ephemerals('ULEAD')[0]?.buttons[0]?.url;
  await slack.command('/arc login', { user: 'ULEAD', channel: slack.dm('ULEAD') });
  while (!link()) await once(slack.events, 'change', { signal });
  await (await fetch(await google.signIn.consent(link() ?? '', 'lead@example.com'), { signal })).text();
}
