import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { SetupError } from '../process/setup-error.js';

interface Manifest {
  features: { agent_view?: object; slash_commands: { url?: string }[] };
  oauth_config: { scopes: { bot: string[] } };
  settings: {
    socket_mode_enabled: boolean;
    interactivity: { request_url?: string };
    event_subscriptions: { request_url?: string; bot_events: string[] };
  };
}

export const AGENT_SCOPE = 'assistant:write';
export const EMAIL_SCOPE = 'users:read.email';

function eventsUrl(address: string): string {
  const given = address.trim();
  const url = URL.parse(given.includes('://') ? given : `https://${given}`);
  if (url?.protocol !== 'https:') throw new SetupError("--url must be the bot's public https:// address.");
  return `${url.origin}${url.pathname.replace(/(\/slack\/events)?\/*$/, '')}/slack/events`;
}

/** manifest.yml, or its variant for HTTP mode (`url`), for a workspace without agent features, or for personal sign-in. */
export function buildManifest({
  url,
  agent = true,
  personal,
}: { url?: string; agent?: boolean; personal?: boolean } = {}): Manifest {
  const manifest: Manifest = parse(readFileSync(new URL('../../manifest.yml', import.meta.url), 'utf8'));
  const { features, settings } = manifest;
  const { scopes } = manifest.oauth_config;
  const events = settings.event_subscriptions;
  if (url !== undefined) {
    settings.socket_mode_enabled = false;
    settings.interactivity.request_url = events.request_url = eventsUrl(url);
    for (const command of features.slash_commands) command.url = events.request_url;
  }
  if (!agent) {
    delete features.agent_view;
    scopes.bot = scopes.bot.filter((scope) => scope !== AGENT_SCOPE);
    events.bot_events = events.bot_events.filter((event) => !event.startsWith('agent_'));
  }
  if (personal) {
    scopes.bot.push(EMAIL_SCOPE);
    events.bot_events.push('user_change');
  }
  return manifest;
}

/** Opens Slack's page for a new app, with the manifest filled in. */
export function creationLink(manifest: Manifest): string {
  return `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
}
