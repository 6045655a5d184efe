import { z } from 'zod';
import { refuse } from '../refusal.js';
import type { AgentSession, Json } from '../types.js';
import { BOT_USER, type Workspace } from '../workspace.js';
import { json, optional, required, TIER_3, TIER_4, type Method } from '../arguments.js';

const TITLE_CHARS = 200;
const statusSchema = z.enum(['processing', 'active', 'suspended', 'closed']);
const loadingSchema = z.array(z.string().min(1).max(50)).min(1).max(10).optional();
const promptsSchema = z.array(z.object({ title: z.string().min(1), message: z.string().min(1) })).max(4);

export function sessionStatus(value: unknown): AgentSession['status'] {
  return statusSchema.safeParse(value).data ?? refuse('invalid_status');
}

function threadOf(workspace: Workspace, args: Json, whenMissing: string): [channel: string, threadTs: string] {
  if (!workspace.settings.agentFeatures) refuse('not_authorized');
  const { id, members, refusesSessions } = workspace.visible(required(args, 'channel_id'));
  if (refusesSessions || !members.has(BOT_USER)) refuse('not_authorized');
  const channel = workspace.writable(id).id;
  return [channel, workspace.rootOf(channel, required(args, 'thread_ts', whenMissing)) ?? refuse('invalid_thread_ts')];
}

function setStatus(workspace: Workspace, args: Json): Json {
  const [channel, threadTs] = threadOf(workspace, args, 'thread_ts_required');
  const status = sessionStatus(args.status);
  const title = optional(args, 'title');
  const initiator = optional(args, 'initiator_user_id');
  if (title && title.length > TITLE_CHARS) refuse('invalid_arguments');
  if (initiator && !workspace.visible(channel).members.has(initiator)) refuse('user_not_found');
  workspace.setSession(channel, threadTs, workspace.session(channel, threadTs) ? { status } : { status, title });
  const subscribed = workspace.settings.events?.includes('agent_session_stopped') ?? true;
  return subscribed ? {} : { warning: 'missing_agent_session_stopped_event_subscription' };
}

function rename(workspace: Workspace, args: Json, mustExist: boolean): Json {
  const [channel, threadTs] = threadOf(workspace, args, 'thread_ts_required');
  const title = required(args, 'title', 'invalid_name');
  if (title.length > TITLE_CHARS) refuse('invalid_name');
  if (mustExist && !workspace.session(channel, threadTs)) refuse('session_not_found');
  workspace.setSession(channel, threadTs, { title });
  return {};
}

function setStatusText(workspace: Workspace, args: Json): Json {
  const [channel, threadTs] = threadOf(workspace, args, 'invalid_thread_ts');
  if (!loadingSchema.safeParse(json(args, 'loading_messages')).success) refuse('invalid_arguments');
  const statusText = optional(args, 'status');
  workspace.setSession(channel, threadTs, { status: statusText ? 'processing' : 'active', statusText });
  return {};
}

function setPrompts(workspace: Workspace, args: Json): Json {
  if (!workspace.settings.agentFeatures) refuse('not_agent_app');
  const channel = workspace.writable(required(args, 'channel_id')).id;
  workspace.prompts.set(channel, promptsSchema.safeParse(json(args, 'prompts')).data ?? refuse('invalid_arguments'));
  workspace.events.emit('change', { kind: 'prompts', channel });
  return {};
}

export const agentMethods: Record<string, Method> = {
  'agents.sessions.setStatus': { scope: 'chat:write', perMinute: TIER_3, run: setStatus },
  'agents.sessions.rename': { scope: 'chat:write', perMinute: TIER_3, run: (it, args) => rename(it, args, true) },
  'assistant.threads.setStatus': { scope: 'chat:write', perMinute: 600, run: setStatusText },
  'assistant.threads.setTitle': {
    scope: 'assistant:write',
    perMinute: TIER_4,
    run: (it, args) => rename(it, args, false),
  },
  'assistant.threads.setSuggestedPrompts': { scope: 'assistant:write', perMinute: TIER_4, run: setPrompts },
};
