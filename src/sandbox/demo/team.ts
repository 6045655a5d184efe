import { once } from 'node:events';
import { DEFAULT_APP, type GoogleSandbox } from '../google/index.js';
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
  return { apps: { dev, prod: { app: SECOND_APP, production: true, users: ['UMEMBER'], approvals: 'CAPPROVALS' } } };
}

/** Does what an editor would on the team's first day. The bot must be running. */
export async function setUpChannels(slack: SlackSandbox, google: GoogleSandbox): Promise<void> {
  if (!slack.channels.has('CPRODUCTION')) return;
  await slack.command('/arc use prod', { user: 'ULEAD', channel: 'CPRODUCTION' });
  await slack.command('/arc watch prod', { user: 'ULEAD', channel: 'CFEED' });
  const signal = AbortSignal.timeout(30_000);
  while (slack.history('CFEED').length === 0) await once(slack.events, 'change', { signal });
  // The feed's first item. A visitor has no console in which to make one like it. It leaves the draft alone, which
  // the tour releases.
  const description = 'The card is locked before the caller is verified.';
  google.change('evaluations/lock-lost-card', { description }, 'colleague@example.com', google.apps.get(SECOND_APP));
}
