import { contentOf, postAsBot, removeAsBot, reviseAsBot, wouldUnfurl } from './bot-writes.js';
import { flag, optional } from './arguments.js';
import { refuse, Refusal } from './refusal.js';
import type { Json } from './types.js';
import { refused, type Answer } from './web-api.js';
import type { Origin, Workspace } from './workspace.js';

const USES = 5;
const LIFETIME_MS = 30 * 60_000;

/** Shows an answer to a command or a click. It works where the bot is not a member. */
export function respond(workspace: Workspace, { user, channel, message }: Origin, body: Json): void {
  if (!channel) refuse('channel_not_found');
  if (message && flag(body, 'delete_original')) return removeAsBot(workspace, message);
  const content = contentOf(workspace, body);
  // A command has no original, so each answer to it is a new message, whatever `replace_original` says.
  // Slack's default for a click is not documented, so the sandbox takes the one that does more harm.
  if (message && flag(body, 'replace_original') !== false) {
    return reviseAsBot(workspace, message, { ...content, stream: undefined });
  }
  const onlyFor = body.response_type === 'in_channel' ? undefined : user;
  const threadTs = workspace.rootOf(channel, optional(body, 'thread_ts'));
  postAsBot(workspace, { ...content, channel, threadTs, onlyFor, unfurls: wouldUnfurl(body) });
}

export function useResponseUrl(workspace: Workspace, id: string, body: Json): Answer {
  try {
    const origin = workspace.responseUrls.get(id) ?? refuse('invalid_url');
    if (workspace.now() - origin.issuedAt > LIFETIME_MS) refuse('expired_url');
    if (++origin.uses > USES) refuse('used_url');
    respond(workspace, origin, body);
    return { outcome: 'ok', status: 200, body: { ok: true } };
  } catch (error) {
    if (error instanceof Refusal) return refused(error, error.code.endsWith('_url') ? 404 : 400);
    throw error;
  }
}
