import { fold, foldAll } from '../../../conversation/fold/fold.js';
import { emptyTurn, type TurnState } from '../../../conversation/fold/state.js';
import type { ArcRequest } from '../../../google/arc.js';
import { undefinedIfGone } from '../../../google/error.js';
import type { ArcEvent, Card } from '../../../google/events.js';
import { pathInApp } from '../../../google/names.js';
import type { Permit } from '../../../google/permit.js';
import { answerEvents } from '../../../google/session.js';
import { sleep } from '../../../process/wait.js';
import { OPERATOR } from '../../../studio/gate/gate.js';
import { addressOf } from '../../../studio/ledger/attribution.js';
import { shiftsAtEnd, shiftsAtStart } from '../../../studio/ledger/span.js';
import type { Work } from '../../../studio/ledger/work.js';
import { inSession, TURN_MS, whenIdle } from '../own-session.js';
import { leaveFor } from './obstacle.js';
import { mayHaveLanded } from './patch.js';
import { Halt, type Run } from './run.js';

export const EDIT_TOOL = 'update_app';

/** One request to Arc, and what came of it. */
export interface Exchange {
  said: TurnState;
  /** A tool failed for want of a permission. */
  wasDenied: boolean;
  facts: Pick<Work, 'startedAt' | 'endedAt' | 'startShiftMs' | 'endShiftMs' | 'isUnseen'>;
}

export interface Asked {
  exchanges: Exchange[];
  last: Exchange;
  approved?: Card;
}

/** As much as the stream brings before it ends or breaks. Over runAssistant, only the session tells. */
async function send(run: Run, request: ArcRequest, permit: Permit, signal: AbortSignal): Promise<ArcEvent[]> {
  const { google, session, config } = run;
  if (config.ARC_TRANSPORT === 'poll') return google.arc.run(session, request, permit, signal).then(() => []);
  const stream = await google.arc.send(session, request, permit, signal);
  const events: ArcEvent[] = [];
  try {
    for await (const event of stream.events) if (events.push(event) && event.kind === 'completed') break;
  } catch {
    signal.throwIfAborted();
  } finally {
    stream.close();
  }
  return events;
}

function isDenial(event: ArcEvent): boolean {
  const error = event.kind === 'toolResponse' ? event.response.error : event.kind === 'error' && event.fault.status;
  return /permission/i.test(JSON.stringify(error ?? ''));
}

/** Sends a request once. If its answer is lost, the session shows what became of it. */
async function exchange(run: Run, request: ArcRequest): Promise<Exchange> {
  const { google, session, traces, clock, timing } = run;
  const { arc } = google;
  const late = AbortSignal.timeout(TURN_MS);
  const signal = AbortSignal.any([run.stop, late]);
  const baseline = traces.session ? (await arc.outline(session, signal)).messages.length : 0;
  const permit = await leaveFor(run);
  const start = { startedAt: Date.now(), ...shiftsAtStart(clock) };
  traces.session = 'busy';
  traces.mayHaveStrayed = true;
  try {
    let events = await inSession(arc, session, signal, () => send(run, request, permit, signal)).catch(
      async (error: unknown): Promise<ArcEvent[]> => {
        if (mayHaveLanded(run, error)) return sleep(timing.doubtMs, signal).then(() => []);
        traces.session = 'idle';
        throw error;
      },
    );
    let said = events.reduce(fold, emptyTurn());
    const isUnseen = said.end !== 'COMPLETED' || said.missed;
    const stored = await whenIdle(arc, session, signal).catch(undefinedIfGone);
    if (stored?.requestor) run.identities.push(addressOf(stored.requestor));
    if (isUnseen) {
      if (!stored || stored.messages.length <= baseline)
        throw new Halt('a request to Arc was lost on its way', 'Check the network, and run this again.');
      events = answerEvents(stored, baseline);
      said = foldAll(events);
    }
    traces.session = 'idle';
    const facts = { ...start, endedAt: Date.now(), ...shiftsAtEnd(clock, start), isUnseen };
    if (stored?.state === 'PENDING_REVIEW') await arc.dismiss(session, OPERATOR.housekeeping, signal);
    return { said, wasDenied: events.some(isDenial), facts };
  } catch (error) {
    throw late.aborted ? new Halt(`Arc took over ${TURN_MS / 60_000} minutes`, 'Run this again later.') : error;
  }
}

/** A card never shows its arguments, so this is all that can be checked beforehand. */
function isForTheEdit(app: string, { tool, questions, targets }: Card): boolean {
  const isOnApp = targets.every(
    ({ resource, action }) => pathInApp(app, resource) === '' && /^(update)?$/i.test(action),
  );
  return tool === EDIT_TOOL && questions.length === 0 && isOnApp;
}

/** Asks Arc to add `word` to the description, and approves one card for that. Any other card gets no answer, and never runs. */
export async function askForEdit(run: Run, word: string): Promise<Asked> {
  const { google, app, signal } = run;
  const first = await exchange(run, {
    message: `Add a space and this word, without its quotes, to the end of this app's description: "${word}". Keep the rest of the description, change nothing else, and ask no questions. This is a test, so try it even if the app is locked, but never unlock it.`,
  });
  const [card, ...others] = first.said.cards;
  const fits = card && others.length === 0 && isForTheEdit(app, card);
  // Once the edit is made, a card must be for another.
  if (!fits || (await google.lock.read(app, signal)).description.includes(word))
    return { exchanges: [first], last: first };
  const confirmationResponse = { confirmationId: card.confirmationId, confirmed: true };
  const last = await exchange(run, { message: '', confirmationResponse });
  return { exchanges: [first, last], last, approved: card };
}
