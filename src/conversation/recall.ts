import { SESSION_LIFE_MS } from '../process/timing.js';
import type { Services } from '../runtime/services.js';
import { noteLoss, readLife, type StoreLife } from '../runtime/store-life.js';
import { addresseeOf } from '../slack/events/addressee.js';
import { SLACK_ITSELF } from '../slack/events/intake.js';
import type { PastMessage } from '../slack/history.js';
import { isDm } from '../slack/place.js';
import { endsReply, referenceIn } from '../slack/writers/messages.js';
import { firstApp } from './channel-app.js';
import type { ThreadLane } from './thread-lane.js';
import { typedText } from './typed-text.js';

// To the store, a thread that it has lost looks like a new one. Slack knows better, and is asked here.

/** Begins the reference of whatever the bot says about having lost a thread, which is no trace of earlier work. */
const ABOUT_LOSS = 'lost-';
/** How far our clock may be behind Slack's. */
const CLOCK_SLACK_MS = 10 * 60_000;
/** A command's thread hangs from a message of the bot's, which gives only a name. Slack spells an emoji either way. */
const OPENED_BY =
  /^(?:🎧 |:headphones: )?(.+?) (?:asked[:,]|asked (?:for a release|to roll back)|started a test chat:|resumed the session)/u;
const MOST_SPEAKERS = 20;

export function lossPanelId(thread: ThreadLane): string {
  return thread.newPanelId().replace('/', `/${ABOUT_LOSS}`);
}

function msOf(ts: string): number {
  return Number(ts) * 1000;
}

function predates({ beganAt, followsLoss, restoredAt }: StoreLife, root: string): boolean {
  return msOf(root) < Math.max(restoredAt, beganAt + (followsLoss ? CLOCK_SLACK_MS : 0));
}

/** Whether a thread began before the store did, and could still have a session. */
export async function isOlderThanStore(services: Services, root: string): Promise<boolean> {
  const life = await readLife(services);
  return predates(life, root) && Date.now() - Math.max(life.beganAt, life.restoredAt) < SESSION_LIFE_MS;
}

/** The end of an answer of Arc's. One that was posted before stamps told of that ends in a summary of the work. */
export function isAnswer(message: PastMessage): boolean {
  const { blocks = [] } = message;
  return (
    endsReply(message) ||
    blocks.some(
      ({ type, elements }) => String(type) === 'context' && /"text":"Worked for \d/.test(JSON.stringify(elements)),
    )
  );
}

/** Gives a lost thread its link again. Its session has the name that it had, so Arc remembers the thread. */
export function relink(thread: ThreadLane, app: string, asker: string): void {
  const { record } = thread;
  const { lost } = record;
  if (!lost) return;
  record.link = { starter: lost.starter ?? asker, app, session: thread.freshSession(app) };
  record.lost = undefined;
  // It may have been through any number of generations, and `forget` must revive none.
  record.generation = Date.now();
  // So the next turn reads the session first: it may be busy, or gone.
  record.memory = { ...record.memory, used: true, seen: lost.isAnswered ? 1 : 0 };
  record.talk.heardTs = lost.postedTs;
  for (const hooks of thread.registry.hooks) hooks.relinked?.(thread);
}

async function speakerNamed({ services }: ThreadLane, name: string, speakers: string[]): Promise<string | undefined> {
  const ids = [...new Set(speakers)].slice(0, MOST_SPEAKERS);
  const people = await Promise.all(ids.map((id) => services.directory.person(id).catch(() => undefined)));
  return people.find((person) => person?.name === name)?.id;
}

/** Who began the thread, and whether anybody else has spoken or been spoken to. */
async function recallTalk(
  thread: ThreadLane,
  history: PastMessage[],
  upTo: string,
): Promise<{ starter?: string; crowded: boolean }> {
  const { identity } = thread.services.chat;
  const said = history
    .filter(
      ({ ts, user = '', bot_id: isApp }) =>
        ts <= upTo && user && !isApp && ![identity.botUserId, ...SLACK_ITSELF].includes(user),
    )
    .map(({ user = '', text = '' }) => ({ user, addressee: addresseeOf(text, user, identity) }));
  const caller = said.find(({ addressee }) => addressee === 'bot' || isDm(thread.place.channel))?.user;
  const [first] = history;
  const name = first?.user === identity.botUserId && OPENED_BY.exec(typedText(thread, first.text ?? ''))?.[1];
  const speakers = said.map(({ user }) => user);
  const opener = name ? await speakerNamed(thread, name, speakers) : caller;
  const crowded = said.some(({ user, addressee }) => user !== opener || addressee === 'others');
  return { starter: opener ?? caller, crowded };
}

/** With one app there is nothing to ask, unless the request may have been sent already, or was never meant for Arc. */
function goOnIfSure(thread: ThreadLane, ts: string): void {
  const { lost } = thread.record;
  const [app, another] = thread.services.settings.apps;
  if (another || !lost?.isAnswered || !lost.starter || ts < (lost.postedTs ?? '')) return;
  if (lost.why === 'forgotten')
    thread.notice(
      '⚠️ The bot had lost its record of this thread. It goes on from here, but the buttons above no longer work.',
    );
  relink(thread, app, lost.starter);
}

/**
 * Finds out whether the bot has worked in a thread that has no link, for a request made at `ts`. Resolves to the
 * thread's first message, if it was read.
 *
 * This costs a new thread nothing. With one app Slack is asked only about a thread that is older than the store, and
 * with several, the first message must be read anyway, for a link to an app.
 */
export async function recall(
  thread: ThreadLane,
  ts: string,
  { mayGoOn = true } = {},
): Promise<PastMessage | undefined> {
  const { record, services, place, root, signal } = thread;
  if (record.link || (!record.lost && ts === root)) return undefined;
  const life = await thread.persist(() => readLife(services));
  const isOld = predates(life, root);
  if (!record.lost && !isOld && services.settings.apps.length === 1) return undefined;
  const history = await services.chat.history(place, {}, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    thread.log.warn({ err: error }, 'a thread that the bot does not know could not be read');
  });
  if (!history) {
    // Taken for a new thread, it would go on in its old session unawares.
    if (isOld && (life.followsLoss || services.settings.apps.length > 1)) record.lost ??= { why: 'forgotten' };
    return undefined;
  }
  const posts = history.filter((message) => {
    const reference = message.user === services.chat.identity.botUserId && referenceIn(message);
    return reference && !reference.startsWith(ABOUT_LOSS);
  });
  const answer = posts.findLast(isAnswer);
  // Under an item of a feed the bot posts without a link, and the item's app is on record.
  const isBound = (await firstApp(thread, root)).of === 'thread';
  const mayBeItem = isOld && services.settings.apps.length > 1;
  const hasWorked = answer || (!isBound && posts.some((post) => post.ts !== root || mayBeItem));
  if (!record.link && !record.lost && !hasWorked) return history[0];

  const { starter, crowded } = await recallTalk(thread, history, ts);
  if (record.link) return undefined;
  record.talk.crowded = crowded;
  record.lost = { why: 'forgotten', ...record.lost, starter, postedTs: posts.at(-1)?.ts, isAnswered: !!answer };
  const answeredAt = answer ? msOf(answer.ts) : 0;
  // The thread's record would outlive that answer, so it went with an earlier store.
  if (record.lost.why === 'forgotten' && answeredAt < life.beganAt && Date.now() - answeredAt < SESSION_LIFE_MS)
    await thread.persist(() => noteLoss(services, 'thread'));
  if (mayGoOn) goOnIfSure(thread, ts);
  return history[0];
}
