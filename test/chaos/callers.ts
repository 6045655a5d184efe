import type { Call } from '../../src/sandbox/google/index.js';
import { isRequest } from './call-faults.js';
import type { Violation } from './check.js';
import { causesInProduction } from './production/callers.js';
import { isProduction, TEAM } from './production/team.js';
import type { ScriptedArc } from './scripted-arc.js';
import { emailOf } from './sign-ins.js';
import type { Stage } from './stage.js';
import type { Conversation, Seat } from './visit.js';

/** The people whose token a call may carry. It goes by what they did in Slack, and by nothing that the bot says. */
function causesOf(stage: Stage, arc: ScriptedArc, conversations: Conversation[], seats: Seat[]) {
  const { google, slack, decisions, undoers } = stage;
  const askerOf = (key: string): string => conversations.find(({ name }) => key.startsWith(`${name}m`))!.user;
  const senderOf = (key: string): string => decisions.get(key)?.user ?? askerOf(key);
  const requests = google.calls.filter(isRequest).map((call) => ({ ...call, key: arc.keyOf(call) }));
  const usersOf = (app: string) => seats.filter((seat) => seat.app === app).map(({ user }) => user);

  /** Reading a session serves the thread's person, or a decider from their click until the next request. */
  function readersOf(session: string, atMs: number): string[] {
    const own = requests.filter(({ name }) => name === session);
    // Stop, or a refusal, can come before a thread's first request leaves.
    if (own.length === 0) return usersOf(session.split('/assistantSessions/')[0]);
    const asker = askerOf(own[0].key);
    const latest = own.findLast((request) => request.atMs <= atMs)?.key.replace(/-card$/, '');
    const decision = decisions.get(`${latest}-card`);
    return decision && decision.atMs <= atMs ? [asker, decision.user] : [asker];
  }

  return (call: Call): string[] => {
    const { method, name, body, atMs } = call;
    const app = name.split('/', 6).join('/');
    // Anybody's App Home names every app.
    if (method === 'apps.get') return [...seats.map(({ user }) => user), ...TEAM];
    if (isProduction(name)) return causesInProduction(stage, call);
    if (isRequest(call)) return [senderOf(arc.keyOf(call))];
    if (method === 'streamChatAiAssistant') {
      const following = arc.played.findLast(({ record }) => record.session === name && record.startedAtMs <= atMs);
      if (following) return [senderOf(following.key)];
    }
    if (name.includes('/assistantSessions/')) return readersOf(name, atMs);
    if (method.startsWith('storage.')) {
      const made = arc.played.find(({ file }) => file && name.endsWith(`/${file.name}`));
      return made ? [askerOf(made.key), ...readersOf(made.record.session, atMs)] : [];
    }
    const run = arc.operationTags.get(name);
    if (run) return [askerOf(run)];
    if (method === 'versions.restore') return usersOf(app).filter((user) => undoers.has(user));
    if (method === 'operations.get') return [...undoers];
    if (method !== 'versions.create') return usersOf(app);
    // A version names whose request it precedes, which for a card is the asker and not the decider.
    const named = usersOf(app).filter((user) => String(body?.description).includes(`${slack.people.get(user)?.name}:`));
    const deciders = [...decisions].filter(([key]) => named.includes(askerOf(key))).map(([, { user }]) => user);
    return [...named, ...deciders];
  };
}

/** Compares the token of every call to Google with the call's cause. */
export function* checkCallers(
  stage: Stage,
  arc: ScriptedArc,
  conversations: Conversation[],
  seats: Seat[],
): Generator<Violation> {
  if (!stage.plan.personal) return;
  const causes = causesOf(stage, arc, conversations, seats);
  for (const call of stage.google.calls) {
    stage.work.add('calls whose token was checked');
    const allowed = [...new Set(causes(call))].map((user) => emailOf(stage, user));
    const which = `${call.method} of ${call.name} at ${new Date(call.atMs).toISOString()}`;
    const detail = `${which} was by ${call.caller || 'nobody'}, and not ${allowed.join(' or ')}`;
    if (!allowed.includes(call.caller)) yield { kind: 'calls under the wrong token', detail };
  }
}
