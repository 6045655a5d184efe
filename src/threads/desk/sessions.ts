import type { Visitor } from '../../access/policy.js';
import { faultOf, hasStatus } from '../../google/error.js';
import { lastSegment, parseApp, parseSessionId, sessionName } from '../../google/names.js';
import { titleOf } from '../../google/session.js';
import { SESSION_LIFE_MS } from '../../timing.js';
import { say, sayBlocks } from '../../view/answers.js';
import { context, link, markup, plain, section, type Message } from '../../view/blocks.js';
import { explainFault } from '../../view/failure.js';
import { listBlocks, type Row } from '../../view/overview.js';
import { ownerKey, readBoard, threadsOf, type SessionOwner, type ThreadCard } from '../boards.js';
import type { Origin } from '../entry.js';
import { permit } from '../gate.js';
import { SESSION_PREFIX } from '../thread.js';
import { appFor } from './apps.js';
import type { Desk } from './desk.js';
import { ROWS, threadRow } from './lists.js';

const MOST_SESSIONS = 1_000;
const CLAIM_MS = 10 * 60_000;

/** The same answer whether it does not exist or is somebody else's, so that nothing can be learnt by guessing. */
const UNKNOWN = say(
  'You have no session by that name. /arc sessions lists yours. To ask a question instead, use /arc ask.',
);

async function consoleRows(desk: Desk, app: string, own: ThreadCard[]): Promise<Row[]> {
  const rows: Row[] = [];
  let read = 0;
  for await (const session of desk.services.arc.list(app, desk.signal)) {
    const id = lastSegment(session.name);
    if (!id.startsWith(SESSION_PREFIX) && !own.some((card) => lastSegment(card.session) === id)) {
      const detail = [session.requestor, `/arc resume ${id}`].filter(Boolean).join(' · ');
      rows.push({
        title: titleOf(session) ?? 'Untitled',
        detail,
        at: Date.parse(session.updateTime ?? session.createTime ?? '') || undefined,
      });
    }
    if (++read === MOST_SESSIONS) break;
  }
  return rows;
}

/** People see their own threads, and editors also the sessions that were not started from Slack. */
export async function listSessions(desk: Desk, origin: Origin, visitor: Visitor, page: number): Promise<Message> {
  const own = await readBoard<ThreadCard>(desk.services.store, threadsOf(visitor.id), MOST_SESSIONS);
  const app = await appFor(desk, origin.channel);
  const notes: string[] = [];
  const others = await (visitor.isEditor ? consoleRows(desk, app, own) : Promise.resolve([])).catch(
    (error: unknown) => {
      notes.push(`The sessions from outside Slack could not be listed. ${explainFault(faultOf(error), app)}`);
      return [];
    },
  );
  const rows = [...own.map((card) => threadRow(desk, card)), ...others].toSorted((a, b) => (b.at ?? 0) - (a.at ?? 0));
  const pages = Math.max(1, Math.ceil(rows.length / ROWS));
  if (page < 1 || page > pages) return say(`There is no page ${page}: the list has ${pages}.`);
  if (pages > 1)
    notes.push(`Page ${page} of ${pages}.${page < pages ? ` /arc sessions ${page + 1} shows the next.` : ''}`);
  const list = listBlocks(
    'Sessions',
    rows.slice((page - 1) * ROWS, page * ROWS),
    'You have none yet. Mention Arc to start one.',
  );
  return sayBlocks('Sessions', [...list, ...notes.map((note) => context(plain(note)))]);
}

export async function resumeSession(
  desk: Desk,
  origin: Origin,
  visitor: Visitor,
  text: string,
): Promise<Message | undefined> {
  const { store, arc, apps, chat } = desk.services;
  permit(desk, origin, visitor, 'ask');
  const id = parseSessionId(text);
  const app = parseApp(text) ?? (await appFor(desk, origin.channel));
  if (!id || !apps.includes(app)) return UNKNOWN;
  const session = sessionName(app, id);
  const isForEditors = visitor.isEditor && !id.startsWith(SESSION_PREFIX);
  const owner = await store.records.get<SessionOwner>(ownerKey(session));
  // After a crash this very command may find its own thread.
  if (owner && !desk.record.rootId) {
    if (owner.starter !== visitor.id && !isForEditors) return UNKNOWN;
    const there = `That session already has ${link(chat.permalink(owner.channel, owner.root), 'a thread')}.`;
    return sayBlocks('That session already has a thread.', [section(markup(there))]);
  }
  if (!isForEditors) return UNKNOWN;
  let title: string | undefined;
  try {
    title = titleOf(await arc.get(session, desk.signal));
  } catch (error) {
    desk.signal.throwIfAborted();
    return hasStatus(error, 'NOT_FOUND') ? UNKNOWN : say(explainFault(faultOf(error), app));
  }
  const { lane } = desk.lease;
  if ((await store.claim(ownerKey(session), lane, CLAIM_MS)) !== lane)
    return say('Somebody is resuming that session just now.');
  try {
    const root = await desk.postRoot(`${visitor.name} resumed the session “${title ?? id}”`);
    const home: SessionOwner = { channel: origin.channel, root, starter: visitor.id };
    await desk.persist(() => store.records.set(ownerKey(session), home, SESSION_LIFE_MS));
    await desk.handOver(root, { kind: 'resume', user: visitor.id, channel: origin.channel, app, session });
    return undefined;
  } finally {
    if (!desk.signal.aborted) await store.unclaim(ownerKey(session), lane);
  }
}
