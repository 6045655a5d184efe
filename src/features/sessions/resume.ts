import { SESSION_HOMES } from '../../conversation/boards.js';
import type { Access, Call } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { SESSION_PREFIX } from '../../conversation/thread-lane.js';
import { hasStatus } from '../../google/error.js';
import { parseApp, parseSessionId, sessionName } from '../../google/names.js';
import { titleOf } from '../../google/session.js';
import { SESSION_LIFE_MS } from '../../process/timing.js';
import type { Answer } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { isDm } from '../../slack/place.js';
import { say, sayBlocks } from '../../ui/answers.js';
import { link, markup, section, type Message } from '../../ui/blocks.js';
import { listBlocks, ROWS } from '../../ui/lists.js';
import { isQuote, normalise } from '../../ui/normalise.js';
import { isBegunBy } from './list.js';
import { SESSIONS } from './spec.js';
import { listedAs } from './titles.js';

const CLAIM_MS = 10 * 60_000;

/** The same answer whether it does not exist or is somebody else's, so that nothing can be learnt by guessing. */
const UNKNOWN = say(
  'You have no session by that name. /arc sessions lists yours. To ask a question instead, use /arc ask.',
);

/** A session's full name says its app, whose rules then count in place of the channel's. */
export function accessToResume(desk: Desk, { argument }: Call): Access | undefined {
  const app = parseApp(argument);
  return app && desk.part(SESSIONS).services.settings.apps.includes(app) ? { may: 'ask', app } : undefined;
}

const USAGE = say('Name the session: /arc resume <title, id or console address>. /arc sessions lists yours.');

/** "resume the flow after login" is a question. Quotes or a capital show that a title was meant, even a mistyped one. */
export async function namesSession(lane: LaneContext, call: Call): Promise<boolean> {
  const [first = ''] = normalise(call.typed);
  return !/\s/.test(call.argument) || isQuote(first) || /\p{Lu}/u.test(first) || isListed(lane, call);
}

export async function isListed(lane: LaneContext, call: Call): Promise<boolean> {
  return !!parseApp(call.argument) || (await listedAs(lane, call)).length > 0;
}

/** In doubt there is no link: one that the person cannot open tells them nothing. */
async function isOpenTo(desk: Desk, user: string, channel: string): Promise<boolean> {
  const { directory } = desk.part(SESSIONS).services;
  try {
    return (await directory.channel(channel)).public || (await directory.channelMembers(channel)).includes(user);
  } catch (error) {
    desk.log.warn({ err: error }, 'the place of a session could not be looked up');
    return false;
  }
}

/** `isOwn`: the person began the thread, or has asked in it. */
async function alreadyAt(desk: Desk, user: string, channel: string, url: string, isOwn: boolean): Promise<Message> {
  const has = 'That session already has';
  if (isDm(channel) && !isOwn) return say(`${has} a thread, in somebody else’s DM with Arc.`);
  if (!isDm(channel) && channel !== desk.place.channel && !(await isOpenTo(desk, user, channel)))
    return say(`${has} a thread, in a private channel that you do not seem to be in.`);
  return sayBlocks(`${has} a thread.`, [section(markup(`${has} ${link(url, 'a thread')}.`))]);
}

/** Takes a session as `/arc sessions` shows it: by its id, its title or its whole row. */
export async function resumeSession(desk: Desk, call: Call): Promise<Answer> {
  if (!normalise(call.typed)) return USAGE;
  const byId = await resumeById(desk, call, /\/arc resume (\S+)/.exec(call.argument)?.[1] ?? call.argument);
  if (byId !== UNKNOWN) return byId;
  const [only, ...others] = await listedAs(desk, call);
  if (!only) return UNKNOWN;
  if (others.length > 0)
    return sayBlocks(
      'Several sessions have that title',
      listBlocks('Several sessions have that title', [only, ...others].slice(0, ROWS), ''),
    );
  return only.url && only.channel
    ? alreadyAt(desk, call.visitor.id, only.channel, only.url, true)
    : resumeById(desk, call, only.id);
}

async function resumeById(desk: Desk, { visitor }: Call, argument: string): Promise<Answer> {
  const { store, settings, chat, policy, google } = desk.part(SESSIONS).services;
  const { channel } = desk.place;
  const id = parseSessionId(argument);
  const app = parseApp(argument) ?? visitor.app.name;
  if (!id || !settings.apps.includes(app)) return UNKNOWN;
  const session = sessionName(app, id);
  const isForEditors = !id.startsWith(SESSION_PREFIX) && (await policy.may(visitor.id, app, 'edit', visitor.cause));
  const home = await SESSION_HOMES.get(store.records, session);
  // After a crash this very command may find its own thread.
  if (home && !desk.hasRoot) {
    if (home.starter !== visitor.id && !isForEditors) return UNKNOWN;
    return alreadyAt(
      desk,
      visitor.id,
      home.channel,
      chat.permalink(home.channel, home.root),
      home.starter === visitor.id,
    );
  }
  const { principal } = visitor.cause;
  const mayBeOwn = principal !== 'shared' && !id.startsWith(SESSION_PREFIX);
  if (!isForEditors && !(mayBeOwn && (await policy.may(visitor.id, app, 'ask', visitor.cause)))) return UNKNOWN;
  let title: string | undefined;
  let isOwn = false;
  try {
    const read = await desk.google(principal).arc.outline(session, desk.signal);
    title = titleOf(read);
    isOwn = isBegunBy(read, await google.people.emailOf(principal));
  } catch (error) {
    const isUnknown = hasStatus(error, 'NOT_FOUND') || (!isForEditors && hasStatus(error, 'PERMISSION_DENIED'));
    if (isUnknown) return UNKNOWN;
    throw error;
  }
  if (!isForEditors && !isOwn) return UNKNOWN;
  const claim = SESSION_HOMES.key(session);
  if ((await store.claim(claim, desk.name, CLAIM_MS)) !== desk.name)
    return say('Somebody is resuming that session just now.');
  try {
    const root = await desk.postRoot(`${visitor.name} resumed the session “${title ?? id}”`);
    await desk.persist(() =>
      SESSION_HOMES.set(store.records, session, { channel, root, starter: visitor.id }, SESSION_LIFE_MS),
    );
    return await desk.handOver(root, SESSIONS.entry, {
      kind: 'resume',
      user: visitor.id,
      channel,
      app,
      session,
      isOwn,
    });
  } finally {
    if (!desk.signal.aborted) await store.unclaim(claim, desk.name);
  }
}
