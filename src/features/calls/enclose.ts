import type { Actor } from '../../access/policy.js';
import { channelApp } from '../../conversation/channel-app.js';
import type { Enclosed } from '../../conversation/hooks.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn } from '../../conversation/turn.js';
import { appMeant, linksIn, type AppLink } from '../../google/links.js';
import { CALL_TAG } from '../../google/session.js';
import { appTitle } from '../../ui/app-label.js';
import { oneLine } from '../../ui/blocks.js';
import { AS_DATA, bringCall, type Brought } from './bring.js';
import { CALLS } from './spec.js';

const MOST_CALLS = 3;
const MOST_NAMED = 3;

type Call = Brought & { id: string };

function otherAppNote(thread: Thread, turn: Turn, link: AppLink): string {
  const other = appMeant(link, thread.part(CALLS).services.settings.apps);
  if (!other) return `${oneLine(link.app, 200)} is not one of the bot’s apps, so nothing of it was read.`;
  const name = appTitle(thread.labelOf(other, turn.principal));
  return `A link is to ${name}, but this thread works on ${appTitle(turn.app)}, so it was not read. Start a new thread with that link.`;
}

async function bringAll(thread: Thread, turn: Turn, ids: string[]): Promise<Call[]> {
  const { policy } = thread.part(CALLS).services;
  const { app } = thread.link;
  const { by, author = by, channel, shared } = turn.request;
  const mayRead = async ({ id }: Actor): Promise<boolean> => policy.may(id, app, 'edit', { channel, shared });
  const { reference } = turn;
  if (policy.app(app).production && !((await mayRead(by)) && (await mayRead(author)))) {
    thread.audit({ kind: 'refusal', user: by.id, reference, outcome: 'not-editor' });
    return ids.map((id) => ({
      id,
      kind: 'missing',
      reason: 'on a production app only editors may bring a call in, by sending its link themselves',
    }));
  }
  const calls = await Promise.all(ids.map(async (id) => ({ id, ...(await bringCall(thread, turn, id)) })));
  const resources = calls.flatMap(({ kind, id }) => (kind === 'missing' ? [] : `${app}/conversations/${id}`));
  if (resources.length > 0) thread.audit({ kind: 'call', user: by.id, reference, outcome: 'read', resources });
  return calls;
}

function forArc(call: Call): string {
  switch (call.kind) {
    case 'text':
      return `Transcript of ${call.facts}:\n${call.text}`;
    case 'file':
      return `Transcript of ${call.facts}: in the attached file call-${call.id}.txt`;
    case 'missing':
      return `(Call ${call.id} could not be passed on: ${call.reason}.)`;
  }
}

function forPeople(call: Call): string {
  if (call.kind === 'missing') return `⚠️ Arc was not given call ${call.id}: ${call.reason}.`;
  return `📞 Arc was given ${call.facts}${call.kind === 'file' ? ', as a file' : ''}.`;
}

/** The calls that a request links to. Every link is either read or named under the reply. */
export async function encloseCalls(
  thread: Thread,
  turn: Turn,
  { said }: { said: string },
): Promise<Enclosed | undefined> {
  const { state, services } = thread.part(CALLS);
  const { app } = thread.link;
  const links = linksIn(said);
  const own = links.filter((link) => appMeant(link, [app, ...services.settings.apps]) === app);
  const others = links.filter((link) => !own.includes(link)).map((link) => otherAppNote(thread, turn, link));
  for (const note of [...new Set(others)].slice(0, MOST_NAMED)) turn.note(note);
  if (own.length > 0 && app !== (await channelApp(thread))) state.appNamedIn ??= turn.reference;
  if (state.appNamedIn === turn.reference)
    turn.note(`This thread works on ${appTitle(turn.app)}, the app of the link, and not on this channel’s app.`);

  const ids = [...new Set(own.flatMap((link) => link.conversation ?? []))];
  if (ids.length === 0) return undefined;
  const calls = await bringAll(thread, turn, ids.slice(0, MOST_CALLS));
  for (const call of calls) turn.note(forPeople(call));
  if (ids.length > MOST_CALLS)
    turn.note(`⚠️ A request takes ${MOST_CALLS} calls. Not read: ${oneLine(ids.slice(MOST_CALLS).join(', '), 300)}.`);

  const given = calls.filter((call) => call.kind !== 'missing');
  const missing = calls.filter((call) => call.kind === 'missing').map(forArc);
  if (given.length > 0) state.givenIn = turn.reference;
  // The warning stands last, and is longer than the end of a request that the thread stores to recognise it by.
  const enclosed = given.length > 0 ? [`<${CALL_TAG}>`, ...given.map(forArc), `</${CALL_TAG}>`, AS_DATA] : [];
  return {
    text: [...enclosed, ...missing].join('\n'),
    uris: calls.flatMap((call) => (call.kind === 'file' ? call.uri : [])),
  };
}
