import type { Thread } from '../../conversation/thread.js';
import type { Turn, TurnEnd } from '../../conversation/turn.js';
import { verdictOf } from '../approvals/index.js';
import { SESSIONS, type Asked } from './spec.js';

const KEPT = 500;

function roleOf(thread: Thread, { request }: Turn): Asked['as'] {
  const decided = verdictOf(thread, request);
  if (decided === 'answer') return { kind: 'answer' };
  return decided ? { kind: 'decision', ...decided } : { kind: request.body.kind === 'result' ? 'result' : 'request' };
}

/** Arc's session does not know who in Slack said what, so that is noted for `export`. */
export function logTurn(thread: Thread, turn: Turn, { arrived }: TurnEnd): void {
  const { state } = thread.part(SESSIONS);
  if (!arrived || turn.request.body.kind === 'join') return;
  const asked = {
    index: turn.baseline,
    at: turn.startedAt,
    by: turn.request.author ?? turn.request.by,
    as: roleOf(thread, turn),
  };
  state.log = [...state.log, asked].slice(-KEPT);
}
