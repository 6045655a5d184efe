import type { SlackSettings } from './types.js';
import { BOT_USER, type Workspace } from './workspace.js';

export const ALL_SCOPES: readonly string[] = [
  'app_mentions:read',
  'assistant:write',
  'chat:write',
  'commands',
  'files:read',
  'files:write',
  'im:write',
  'reactions:write',
  'usergroups:read',
  'users:read',
  'users:read.email',
  ...['channels', 'groups', 'im', 'mpim'].flatMap((kind) => [`${kind}:history`, `${kind}:read`]),
];

/** Refusals that any method can give for a while, though they look like lasting ones. */
export const PASSING_ERRORS: readonly string[] = ['team_added_to_org', 'org_login_required'];
/** Those that only `chat.update` adds. */
export const PASSING_UPDATE_ERRORS: readonly string[] = ['external_channel_migrating', 'update_failed'];

export const DEFAULT_SETTINGS: SlackSettings = {
  scopes: ALL_SCOPES,
  events: undefined,
  agentFeatures: true,
  streaming: true,
  charts: true,
  dropMetadata: false,
  streamLifetimeMs: 300_000,
  streamIdleMs: 300_000,
  rateLimits: 1,
  requestUrls: [],
  retryDelaysMs: [0, 60_000, 300_000],
  ackTimeoutMs: 3000,
  pingIntervalMs: 10_000,
  echo: 'all',
  fileShareDelayMs: 20,
  deletedThread: 'drop',
  grid: false,
  refusedFileTypes: [],
  refuseFileTypeAt: 'complete',
  socketsLinger: false,
  log: true,
};

export function addDefaultCast(workspace: Workspace): void {
  workspace.addPerson({ id: BOT_USER, name: 'Arc', bot: true });
  workspace.addPerson({ id: 'UEDITOR', name: 'Editor' });
  workspace.addPerson({ id: 'UMEMBER', name: 'Member' });
  workspace.addPerson({ id: 'UOTHER', name: 'Colleague' });
  workspace.addPerson({ id: 'UGUEST', name: 'Guest', guest: true });
  workspace.addPerson({ id: 'UEXTERNAL', name: 'Partner', team: 'T2' });
  const staff = ['UEDITOR', 'UMEMBER', 'UOTHER', 'UGUEST'];
  workspace.addChannel('CGENERAL', 'channel', [...staff, BOT_USER]);
  workspace.addChannel('CNOBOT', 'channel', staff);
  workspace.addChannel('CSHARED', 'channel', [...staff, 'UEXTERNAL', BOT_USER]).shared = true;
}
