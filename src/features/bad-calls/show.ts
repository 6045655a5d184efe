import type { Rule } from '../../access/policy.js';
import type { Desk } from '../../conversation/desk.js';
import { GoogleError } from '../../google/error.js';
import { within } from '../../process/wait.js';
import type { Action, Answer, Visitor } from '../../runtime/action.js';
import type { Message } from '../../slack/message.js';
import { reach } from '../../studio/app.js';
import { BOT_ERROR, say } from '../../ui/answers.js';
import { explainError } from '../../ui/failure.js';
import { Reading } from './reading.js';
import { BAD_CALLS, type List, type Query } from './spec.js';
import { following } from './view.js';
import { whyBarred } from './why-access.js';

export const UNREADABLE = 'The calls could not be read.';
/** A list that is still not whole is shown once more after so many times its first wait. */
const SECOND_WAIT = 5;

/** The list that a desk is filling in. A newer one has taken over its message, so it must not write again. */
const FILLING = new WeakMap<Desk, AbortController>();

/** A search tells what callers said. */
export function ruleFor(query: Query): Rule {
  return query.kind === 'recent' && query.search ? 'listen' : 'survey';
}

export function showPrivately(desk: Desk, list: List, { id: user, cause: { channel } }: Visitor): Promise<Message> {
  return desk.part(BAD_CALLS).privately(list, { user, channel });
}

interface Where {
  root?: string;
  /** Slack lets the answer to a press on a private message be replaced, and never the answer to a command. */
  isReplaceable?: boolean;
}

/** Answers with the whole list if that is quick. Otherwise it shows the first rows, and fills in while the desk takes presses. */
export async function showCalls(
  desk: Desk,
  name: string,
  query: Query,
  visitor: Visitor,
  { root, isReplaceable = false }: Where = {},
): Promise<Answer> {
  const { id: user, cause } = visitor;
  const audience = { ...visitor.audience, root, isInThread: !!root };
  const app = reach(desk, name, cause.principal);
  const own = new AbortController();
  FILLING.get(desk)?.abort();
  FILLING.set(desk, own);
  const signal = AbortSignal.any([desk.signal, own.signal]);
  if (ruleFor(query) === 'listen') desk.audit({ kind: 'call', user, app: name, outcome: 'searched' });

  const barred = await whyBarred(desk, name, visitor);
  const reading = new Reading(app, query);
  const done = reading.run(signal).then(() => true);
  const current = (): List => ({ ...reading.soFar(), whyBarred: barred });
  async function soFar(list = current()): Promise<Message> {
    return { ...(await showPrivately(desk, list, visitor)), isFleeting: list.isReading };
  }
  async function tell(message: Message, replaces = true): Promise<void> {
    if (signal.aborted) return;
    await desk
      .whisper({ ...audience, replaces }, message)
      .catch((error: unknown) => desk.log.warn({ err: error }, 'a list of calls could not be shown'));
  }
  async function fillIn(first: List): Promise<void> {
    try {
      if (isReplaceable && !(await within(SECOND_WAIT * app.timing.firstRowsMs, done))) await tell(await soFar());
      await done;
      // A late list goes to the DM, where no first rows stand above it.
      const isLate = Date.now() - (audience.actedAt ?? 0) >= app.timing.presentMs;
      const last = isReplaceable || isLate ? current() : following(first, current());
      await tell(await soFar(last), !last.above);
    } catch (error) {
      if (signal.aborted) return;
      desk.log.warn({ err: error, app: name }, 'a list of calls could not be finished');
      await tell(error instanceof GoogleError ? say(`${UNREADABLE} ${explainError(error, name)}`) : BOT_ERROR);
    }
  }

  await within(app.timing.firstRowsMs, done);
  const first = current();
  await tell(await soFar(first));
  if (first.isReading) desk.spawn('calls', () => fillIn(first));
}

export function showing(desk: Desk, app: string, query: Query, visitor: Visitor, root?: string): Action {
  const where = { root, isReplaceable: !!visitor.audience.responseUrl };
  return { may: ruleFor(query), app, ifRefused: UNREADABLE, run: () => showCalls(desk, app, query, visitor, where) };
}
