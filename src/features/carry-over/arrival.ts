import { isDeepStrictEqual } from 'node:util';
import { threadPanel } from '../../conversation/feature.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn, TurnEnd } from '../../conversation/turn.js';
import type { Principal } from '../../google/accounts.js';
import { needsSignIn } from '../../google/error.js';
import { answering, type Action, type Answer } from '../../runtime/action.js';
import type { Chore } from '../../runtime/context.js';
import type { Press } from '../../runtime/panels.js';
import type { Stage } from '../../studio/compare/stages.js';
import { STALE } from '../../ui/answers.js';
import { accessToCompare } from './access.js';
import { compareApps } from './comparing.js';
import { readStage } from './drafts.js';
import { findingsOf, hasArrived } from './findings.js';
import { appsOf, CARRY, type Arrival, type Carried } from './spec.js';
import { arrivalMessage, renderArrival, renderCarried } from './thread-view.js';

// Whether the chosen differences have arrived: looked up after each turn until they have, and on a press.

function arrivalOf(thread: Thread, stage: Stage | undefined): Arrival | undefined {
  const { carry, before } = thread.part(CARRY).state;
  if (!carry) return undefined;
  const { from, to, items } = carry;
  return {
    type: 'arrival',
    id: thread.newPanelId(),
    from,
    to,
    at: Date.now(),
    findings: findingsOf(items, stage, before),
  };
}

function latest(thread: Thread): Promise<Arrival | undefined> {
  const { state, find } = thread.part(CARRY);
  return find('arrival', state.arrivalId ?? '');
}

/** A turn that ends on a card has not finished its work. */
export function lookAfter(thread: Thread, { said, principal, request }: Turn, { mayHaveArrived }: TurnEnd): void {
  const { state, own } = thread.part(CARRY);
  if (mayHaveArrived && own(request)) state.hasLeft = true;
  if (!state.hasLeft || state.isDone || !mayHaveArrived) return;
  state.look = said.cards.length > 0 ? undefined : { dueAt: Date.now(), principal, isLate: false };
}

async function readOrNot(thread: Thread, principal: Principal): Promise<Stage | undefined> {
  try {
    return await readStage(thread, thread.link.app, principal);
  } catch (error) {
    thread.signal.throwIfAborted();
    if (needsSignIn(error)) throw error;
    thread.log.warn({ err: error }, 'the draft could not be read after a carry-over');
    return undefined;
  }
}

export function lookChores(thread: Thread): Chore[] {
  const { state, services, show, update } = thread.part(CARRY);
  const { look } = state;
  if (!look || thread.isBusy || thread.queue.length > 0) return [];
  const { dueAt, principal, isLate } = look;
  async function run(): Promise<void> {
    const [stage, earlier] = await Promise.all([readOrNot(thread, principal), latest(thread)]);
    // Another turn has ended meanwhile.
    if (state.look !== look) return;
    const arrival = arrivalOf(thread, stage);
    state.isDone = !arrival || hasArrived(arrival.findings);
    // An edit can land after its turn has ended.
    state.look =
      state.isDone || isLate ? undefined : { dueAt: Date.now() + services.timing.lateLookMs, principal, isLate: true };
    if (!arrival || (isLate && !stage)) return;
    const { at, findings } = arrival;
    if (earlier && (isLate || isDeepStrictEqual(earlier.findings, findings))) return update(earlier, { at, findings });
    // News after a later turn belongs under that turn, where people are reading.
    state.arrivalId = arrival.id;
    return show(arrival);
  }
  return [{ key: 'carry-look', dueAt, run }];
}

/** It reads only the thread's own app. */
function checking(thread: Thread, pressed: Arrival | Carried, { visitor }: Press): Action {
  async function run(): Promise<Answer> {
    const [stage, newest] = await Promise.all([
      readStage(thread, thread.link.app, visitor.cause.principal),
      latest(thread),
    ]);
    const arrival = arrivalOf(thread, stage);
    if (!arrival) return STALE;
    const { at, findings } = arrival;
    if (newest) thread.part(CARRY).update(newest, { at, findings });
    return pressed.id === newest?.id ? undefined : arrivalMessage(arrival);
  }
  return thread.part(CARRY).state.carry
    ? { may: 'use', ifRefused: 'The draft could not be read, so what arrived is not known.', run }
    : answering(STALE);
}

function comparingAnew(thread: Thread, panel: Arrival | Carried, { visitor }: Press): Action {
  return { ...accessToCompare(thread, appsOf(panel), visitor), run: () => compareApps(thread, appsOf(panel), visitor) };
}

const buttons = { check: checking, compare: comparingAnew };

export const carriedKind = threadPanel({ render: renderCarried, keepsButton: () => true, buttons });
export const arrivalKind = threadPanel({ render: renderArrival, keepsButton: () => true, buttons });
