import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { failureSchema, type Failure } from '../../ui/failure.js';

// The states of a turn, and the only ways from one to another. docs/architecture.md has them as a table.

/** Whether the request has reached Arc. */
const delivery = z.enum(['unsent', 'doubtful', 'accepted']);

const stop = z.object({
  /** `withdrawn`: its question was deleted. `shutOut`: the bot could no longer write in the thread. */
  cause: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('person'), by: actorSchema }),
    z.object({ kind: z.enum(['withdrawn', 'shutOut']) }),
  ]),
  /** The waiting requests that went with it. */
  dropped: z.array(z.string()),
  /** `failed`: Arc did not take a cancel, but may take the next. `impossible`: it never will. */
  cancel: z.enum(['asked', 'failed', 'impossible']),
});

const ending = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('answered') }),
  z.object({ kind: z.literal('failed'), failure: failureSchema }),
  z.object({ kind: z.literal('stopped'), stop }),
]);

export const statusSchema = z.discriminatedUnion('state', [
  /** It waits for a free place among the turns that this process runs. */
  z.object({ state: z.literal('queued') }),
  /** It waits for earlier work of the session. */
  z.object({ state: z.literal('held') }),
  z.object({ state: z.literal('preparing') }),
  /** Stored before the request leaves. No process sends a request that has come this far. */
  z.object({ state: z.literal('sent') }),
  z.object({ state: z.literal('running') }),
  /** It is shown as stopped, while the bot waits for it to end at Arc too. */
  z.object({ state: z.literal('stopping'), delivery, stop }),
  /** Arc has no more to say. The session is being read for suggestions. */
  z.object({ state: z.literal('closing'), delivery, failure: failureSchema.optional() }),
  /** All that follows from it is in the record. */
  z.object({ state: z.literal('ended'), delivery, ending }),
]);

export type Status = z.output<typeof statusSchema>;
export type Delivery = z.output<typeof delivery>;
export type Stop = z.output<typeof stop>;
export type Ending = z.output<typeof ending>;

export type TurnEvent =
  | { kind: 'goAhead' | 'sessionBusy' | 'sending' | 'notSent' | 'accepted' | 'settled' }
  | { kind: 'stop'; stop: Stop }
  | { kind: 'cancelFailed'; cancel: 'failed' | 'impossible' }
  /** It may come again while closing, with a better reason. */
  | { kind: 'finished'; failure?: Failure };

export function deliveryOf(status: Status): Delivery {
  switch (status.state) {
    case 'queued':
    case 'held':
    case 'preparing':
      return 'unsent';
    case 'sent':
      return 'doubtful';
    case 'running':
      return 'accepted';
    case 'stopping':
    case 'closing':
    case 'ended':
      return status.delivery;
  }
}

export function isStoppable({ state }: Status): boolean {
  return state !== 'stopping' && state !== 'closing' && state !== 'ended';
}

/** How the reply shows the turn to have ended; undefined while it shows it as going on. */
export function endingOf(status: Status): Ending | undefined {
  if (status.state === 'stopping') return { kind: 'stopped', stop: status.stop };
  return status.state === 'ended' ? status.ending : undefined;
}

/** Stop does not break off the sending, so what became of that is still noted. */
function delivered(status: Status, to: Delivery, state: 'preparing' | 'running'): Status {
  if (status.state === 'stopping') return { ...status, delivery: to };
  return isStoppable(status) ? { state } : status;
}

/** An event that does not fit the state has come too late, and changes nothing. */
export function next(status: Status, event: TurnEvent): Status {
  const { state } = status;
  switch (event.kind) {
    case 'goAhead':
      return state === 'queued' || state === 'held' ? { state: 'preparing' } : status;
    case 'sessionBusy':
      return state === 'preparing' ? { state: 'held' } : status;
    case 'sending':
      return state === 'preparing' ? { state: 'sent' } : status;
    case 'notSent':
      return deliveryOf(status) === 'doubtful' ? delivered(status, 'unsent', 'preparing') : status;
    case 'accepted':
      return delivered(status, 'accepted', 'running');
    case 'stop':
      return isStoppable(status) ? { state: 'stopping', delivery: deliveryOf(status), stop: event.stop } : status;
    case 'cancelFailed':
      return state === 'stopping' ? { ...status, stop: { ...status.stop, cancel: event.cancel } } : status;
    case 'finished':
      return endingOf(status) ? status : { state: 'closing', delivery: deliveryOf(status), failure: event.failure };
    case 'settled': {
      const failure = state === 'closing' ? status.failure : undefined;
      const ended: Ending = endingOf(status) ?? (failure ? { kind: 'failed', failure } : { kind: 'answered' });
      return isStoppable(status) ? status : { state: 'ended', delivery: deliveryOf(status), ending: ended };
    }
  }
}
