import { once } from 'node:events';
import { DEFAULT_APP, type GoogleSandbox } from '../google/index.js';
import { COLLEAGUE, editInConsole, prepareBadRelease } from '../google/scenes/colleague.js';
import { SECOND_APP, type Transport } from '../google/scenes/prompts.js';
import type { SlackSandbox } from '../slack/index.js';
import { CHANNELS } from './channels.js';

/** Adds a second app, a second editor and their channels, and returns what arc.yml says of them. */
export function addTeam(slack: SlackSandbox, google: GoogleSandbox, transport: Transport): object {
  google.addApp(SECOND_APP, 'Card Support');
  slack.addPerson({ id: 'ULEAD', name: 'Lead' });
  const dev = { app: DEFAULT_APP };
  // Polling has no cards, so the bot refuses it for a production app.
  if (transport === 'poll') return { apps: { dev, staging: { app: SECOND_APP } } };
  for (const { id } of CHANNELS) if (!slack.channels.has(id)) slack.addChannel(id);
  const prod = {
    app: SECOND_APP,
    production: true,
    users: ['UMEMBER'],
    listeners: ['UMEMBER'],
    approvals: 'CAPPROVALS',
    previews: ['web-preview'],
  };
  // An edit by an account that matches nobody may be any editor's, and its release would take both of them.
  return { apps: { dev, prod }, accounts: { UOTHER: COLLEAGUE } };
}

/** Does what an editor would on the team's first day, and what a colleague then does in the console. The bot must be running. */
export async function setUpChannels(slack: SlackSandbox, google: GoogleSandbox): Promise<void> {
  const prod = google.apps.get(SECOND_APP);
  if (!prod || !slack.channels.has('CPRODUCTION')) return;
  const release = prepareBadRelease(google, prod);
  await slack.command('/arc use prod', { user: 'ULEAD', channel: 'CPRODUCTION' });
  await slack.command('/arc watch prod', { user: 'ULEAD', channel: 'CFEED' });
  const signal = AbortSignal.timeout(30_000);
  while (slack.history('CFEED').length === 0) await once(slack.events, 'change', { signal });
  editInConsole(google, prod);
  // The release waits for the edit's item, so that it gets one of its own. The visitor need not wait for either.
  slack.events.on('change', function releaseAfterItem(): void {
    if (slack.history('CFEED').length < 2) return;
    slack.events.off('change', releaseAfterItem);
    release();
  });
}
