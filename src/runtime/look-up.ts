import type { Admitted, Policy, Refusal, Where } from '../access/policy.js';
import { abortable } from '../process/wait.js';
import { refusalOf } from '../slack/error.js';
import type { Message } from '../slack/message.js';
import { lookUpFailed, refusalMessage } from '../ui/answers.js';
import type { Lane } from './lane.js';

const REFUSED_LOOKUP_ATTEMPTS = 3;
/** These name no editor, so they cost no look-up. */
const OF_STRANGERS: Refusal[] = ['guest', 'outsider', 'bot', 'channel', 'shared'];

/** Asks Slack about somebody, through an outage. Undefined if Slack refuses, or does not answer for a day. */
export async function lookUp<T>(
  lane: Lane,
  ask: () => Promise<T>,
  signal = lane.signal,
  onRefusal?: (code: string) => void,
): Promise<T | undefined> {
  const outage = lane.services.chat.outage();
  for (let refusals = 0; ;) {
    try {
      return await abortable(ask(), signal);
    } catch (error) {
      signal.throwIfAborted();
      lane.log.warn({ err: error }, 'an access look-up failed');
      const code = refusalOf(error);
      if (code && ++refusals === REFUSED_LOOKUP_ATTEMPTS) {
        onRefusal?.(code);
        return undefined;
      }
      if (!(await outage.pause(signal))) return undefined;
    }
  }
}

/** How somebody stands with an app, or why they are not let in. Without `where`, they are in no channel. */
export async function standingOf(
  lane: Lane,
  user: string,
  app: string,
  where: Where | undefined,
  signal: AbortSignal,
): Promise<Admitted | Denial> {
  let failure: Denial = 'lookup-failed';
  const admit = (): Promise<Admitted | Refusal> => lane.services.policy.admit(user, app, where);
  return (await lookUp(lane, admit, signal, (code) => (failure = `lookup-failed ${code}`))) ?? failure;
}

/** Slack's code follows, where it refused. */
type FailedLookUp = 'lookup-failed' | `lookup-failed ${string}`;
export type Denial = Refusal | FailedLookUp;

function isFailure(denial: Denial): denial is FailedLookUp {
  return denial.startsWith('lookup-failed');
}

/** For the audit record. */
export function outcomeOf(denial: Denial): string {
  return isFailure(denial) ? 'lookup-failed' : denial;
}

export async function denialMessage(policy: Policy, denial: Denial, app: string, channel: string): Promise<Message> {
  if (isFailure(denial)) return lookUpFailed(denial.split(' ')[1]);
  const present = OF_STRANGERS.includes(denial) ? [] : await policy.presentEditors(app);
  return refusalMessage(denial, policy.rules, policy.app(app), present, channel);
}
