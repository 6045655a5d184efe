import { THREADS, type ThreadCard } from '../../conversation/boards.js';
import { SESSION_PREFIX } from '../../conversation/thread-lane.js';
import { threadRow } from '../../conversation/thread-row.js';
import { needsSignIn } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import { titleOf, type Outline } from '../../google/session.js';
import type { Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { say, sayBlocks } from '../../ui/answers.js';
import { context, plain, type Message } from '../../ui/blocks.js';
import { explainError } from '../../ui/failure.js';
import { listBlocks, ROWS, type Row } from '../../ui/lists.js';
import { SESSIONS } from './spec.js';

const MOST_SESSIONS = 1_000;

/** A row of the list, with the session that it stands for. */
export type Listed = Row & { id: string };

/** How Google writes a `requestor` is not published, so a prefix such as `user:` is allowed for. */
export function isBegunBy({ requestor }: Outline, email: string | undefined): boolean {
  return !!email && requestor?.toLowerCase().split(/[:/]/).at(-1) === email;
}

async function consoleRows(lane: LaneContext, app: string, own: ThreadCard[], visitor: Visitor): Promise<Listed[]> {
  const { principal } = visitor.cause;
  const email = await lane.part(SESSIONS).services.google.people.emailOf(principal);
  const rows: Listed[] = [];
  let read = 0;
  for await (const session of lane.google(principal).arc.list(app, lane.signal)) {
    const id = lastSegment(session.name);
    const maySee = visitor.isEditor || isBegunBy(session, email);
    if (maySee && !id.startsWith(SESSION_PREFIX) && !own.some((card) => lastSegment(card.session) === id)) {
      const detail = [session.requestor, `/arc resume ${id}`].filter(Boolean).join(' · ');
      const at = Date.parse(session.updateTime ?? session.createTime ?? '') || undefined;
      rows.push({ id, title: titleOf(session) ?? 'Untitled', detail, at });
    }
    if (++read === MOST_SESSIONS) break;
  }
  return rows;
}

/**
 * People see their own threads and, where they sign in, their own sessions from the console. Editors also see the other
 * sessions that were not started from Slack, as far as Google lists them. Newest first.
 */
export async function sessionsOf(lane: LaneContext, visitor: Visitor): Promise<{ rows: Listed[]; gap?: string }> {
  const { principal } = visitor.cause;
  const own = await THREADS.read(lane.part(SESSIONS).services.store, visitor.id, MOST_SESSIONS);
  const rows: Listed[] = own.map((card) => ({
    ...threadRow(lane, card, principal),
    id: lastSegment(card.session),
  }));
  const app = visitor.app.name;
  let gap: string | undefined;
  try {
    if (visitor.isEditor || principal !== 'shared') rows.push(...(await consoleRows(lane, app, own, visitor)));
  } catch (error) {
    if (needsSignIn(error)) throw error;
    gap = `The sessions from outside Slack could not be listed. ${explainError(error, app)}`;
  }
  return { rows: rows.toSorted((a, b) => (b.at ?? 0) - (a.at ?? 0)), gap };
}

export async function listSessions(lane: LaneContext, visitor: Visitor, page: number): Promise<Message> {
  const { rows, gap } = await sessionsOf(lane, visitor);
  const notes = gap ? [gap] : [];
  const pages = Math.max(1, Math.ceil(rows.length / ROWS));
  if (page < 1 || page > pages) return say(`There is no page ${page}: the list has ${pages}.`);
  if (pages > 1)
    notes.push(`Page ${page} of ${pages}.${page < pages ? ` /arc sessions ${page + 1} shows the next.` : ''}`);
  const shown = rows.slice((page - 1) * ROWS, page * ROWS);
  const list = listBlocks('Sessions', shown, 'You have none yet. Mention Arc to start one.');
  return sayBlocks('Sessions', [...list, ...notes.map((note) => context(plain(note)))]);
}
