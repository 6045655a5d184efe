import { refuse } from '../refusal.js';
import type { Json, Person } from '../types.js';
import { FAMILY, wireMessage } from '../wire.js';
import { APP, BOT_ID, BOT_USER, TEAM, type Message, type Workspace } from '../workspace.js';
import { flag, optional, required, TIER_2, TIER_3, TIER_4, type Method } from '../arguments.js';

function readable(workspace: Workspace, args: Json): string {
  const channel = workspace.joined(required(args, 'channel'));
  workspace.needScope(`${FAMILY[channel.kind]}:history`);
  return channel.id;
}

function within(messages: Message[], args: Json): Message[] {
  const oldest = Number(optional(args, 'oldest') ?? 0);
  const latest = Number(optional(args, 'latest') ?? 0) || Infinity;
  const inclusive = flag(args, 'inclusive');
  return messages.filter((message) => {
    const at = Number(message.ts);
    return (at > oldest && at < latest) || (inclusive && (at === oldest || at === latest));
  });
}

/** The cursor is the `ts` of the next message. `lead` goes on top of every page. */
function page(workspace: Workspace, args: Json, messages: Message[], lead: Message[] = []): Json {
  const cursor = optional(args, 'cursor');
  const from = cursor ? messages.findIndex((message) => message.ts === cursor) : 0;
  if (from < 0) refuse('invalid_cursor');
  const to = from + Math.min(Number(optional(args, 'limit')) || 100, 1000);
  const metadata = flag(args, 'include_all_metadata');
  return {
    messages: [...lead, ...messages.slice(from, to)].map((message) => wireMessage(workspace, message, { metadata })),
    has_more: to < messages.length,
    response_metadata: { next_cursor: messages[to]?.ts ?? '' },
  };
}

function replies(workspace: Workspace, args: Json): Json {
  const channel = readable(workspace, args);
  const first = workspace.find(channel, required(args, 'ts')) ?? refuse('thread_not_found');
  // The message asked for comes first whatever the range; asking for a reply gives that reply alone.
  return page(workspace, args, within(workspace.replies(channel, first.ts), args), [first]);
}

function history(workspace: Workspace, args: Json): Json {
  return page(workspace, args, within(workspace.history(readable(workspace, args)), args).toReversed());
}

function conversationInfo(workspace: Workspace, args: Json): Json {
  const { id, name, kind, members, shared, archived } = workspace.visible(required(args, 'channel'));
  workspace.needScope(`${FAMILY[kind]}:read`);
  const channel = {
    id,
    ...(kind === 'im' ? { user: [...members][0] } : { name, is_member: members.has(BOT_USER) }),
    is_channel: kind === 'channel' || kind === 'group',
    is_im: kind === 'im',
    is_mpim: kind === 'mpim',
    is_private: kind !== 'channel',
    is_archived: archived,
    is_shared: shared,
    is_ext_shared: shared,
    context_team_id: TEAM,
  };
  return { channel };
}

function listMembers(workspace: Workspace, args: Json): Json {
  const { kind, members } = workspace.visible(required(args, 'channel'));
  workspace.needScope(`${FAMILY[kind]}:read`);
  const from = Number(optional(args, 'cursor') ?? 0);
  const to = from + Math.min(Number(optional(args, 'limit')) || 100, 1000);
  return {
    members: [...members].slice(from, to),
    response_metadata: { next_cursor: to < members.size ? `${to}` : '' },
  };
}

function open(workspace: Workspace, args: Json): Json {
  const id = optional(args, 'channel') ?? workspace.dmOf(required(args, 'users', 'users_list_not_supplied'));
  return workspace.channels.has(id) ? { channel: { id } } : refuse('user_not_found');
}

export function wireUser(workspace: Workspace, person: Person): Json {
  const { id, name, guest, bot, deactivated, email = `${name.toLowerCase()}@example.com` } = person;
  const showsEmail = email !== null && !bot && workspace.settings.scopes.includes('users:read.email');
  return {
    id,
    team_id: workspace.teamOf(id),
    name: name.toLowerCase(),
    real_name: name,
    tz: person.tz ?? 'Europe/London',
    deleted: deactivated ?? false,
    is_bot: bot ?? false,
    is_restricted: guest ?? false,
    is_ultra_restricted: false,
    // No `is_stranger`: someone who shares a channel with the app differs only by team.
    profile: { display_name: name, real_name: name, ...(showsEmail && { email }) },
  };
}

function userInfo(workspace: Workspace, args: Json): Json {
  return { user: wireUser(workspace, workspace.people.get(required(args, 'user')) ?? refuse('user_not_found')) };
}

/** Slack may give fewer than `limit`, so a page here holds 100 at most. */
function paged(args: Json, key: string, all: Json[]): Json {
  const from = Number(optional(args, 'cursor') ?? 0);
  const to = from + Math.min(Number(optional(args, 'limit')) || 100, 100);
  return { [key]: all.slice(from, to), response_metadata: { next_cursor: to < all.length ? `${to}` : '' } };
}

/** A private channel is listed only to its members. */
function listChannels(workspace: Workspace, args: Json): Json {
  const types = (optional(args, 'types') ?? 'public_channel').split(',');
  const kinds = types.map((type) => (type === 'private_channel' ? 'group' : 'channel'));
  for (const kind of kinds) workspace.needScope(`${FAMILY[kind]}:read`);
  const channels = [...workspace.channels.values()]
    .filter(({ kind, members }) => kinds.some((each) => each === kind) && (kind === 'channel' || members.has(BOT_USER)))
    .filter(({ archived }) => !archived || !flag(args, 'exclude_archived'))
    .map(({ id }) => conversationInfo(workspace, { channel: id }).channel as Json);
  return paged(args, 'channels', channels);
}

function listUsers(workspace: Workspace, args: Json): Json {
  const members = [...workspace.people.values()].map((person) => wireUser(workspace, person));
  return paged(args, 'members', members);
}

export const directoryMethods: Record<string, Method> = {
  'auth.test': {
    run: ({ origin }) => ({
      url: `${origin}/`,
      team: 'Sandbox',
      team_id: TEAM,
      user: 'arc',
      user_id: BOT_USER,
      bot_id: BOT_ID,
      app_id: APP,
      is_enterprise_install: false,
    }),
  },
  'apps.connections.open': {
    perMinute: TIER_3,
    run: ({ origin }) => ({ url: `${origin.replace('http', 'ws')}/link` }),
  },
  'conversations.replies': { perMinute: TIER_3, run: replies },
  'conversations.history': { perMinute: TIER_3, run: history },
  'conversations.info': { perMinute: TIER_3, run: conversationInfo },
  'conversations.list': { perMinute: TIER_2, run: listChannels },
  'conversations.members': { perMinute: TIER_4, run: listMembers },
  'conversations.open': { scope: 'im:write', perMinute: TIER_3, run: open },
  'users.info': { scope: 'users:read', perMinute: TIER_4, run: userInfo },
  'users.list': { scope: 'users:read', perMinute: TIER_2, run: listUsers },
  'usergroups.list': {
    scope: 'usergroups:read',
    perMinute: TIER_2,
    run: ({ userGroups }) => ({ usergroups: [...userGroups].map(([id, { handle }]) => ({ id, handle })) }),
  },
  'usergroups.users.list': {
    scope: 'usergroups:read',
    perMinute: TIER_2,
    run: ({ userGroups }, args) => ({
      users: userGroups.get(required(args, 'usergroup'))?.users ?? refuse('no_such_subteam'),
    }),
  },
};
