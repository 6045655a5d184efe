import { holds, type Refusal, type Rule, type Where } from '../../access/policy.js';
import type { Access } from '../../conversation/command.js';
import { Refused, type Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { refuse } from '../../runtime/refuse.js';
import { refusalOf as slackRefusalOf } from '../../slack/error.js';
import { isDm } from '../../slack/place.js';
import { INVITE, lookUpFailed } from '../../ui/answers.js';
import { accessToRead } from '../apps/index.js';
import { CARRY, type Apps } from './spec.js';

// The router checks one app in one place. A comparison has two apps, and its request may go to another channel.

function lookedUp<T>(lane: LaneContext, lookUp: Promise<T>): Promise<T> {
  return lookUp.catch((error: unknown) => {
    lane.log.warn({ err: error }, 'an access look-up failed');
    throw new Refused(lookUpFailed(slackRefusalOf(error)));
  });
}

async function refusalOf(
  lane: LaneContext,
  user: string,
  app: string,
  rule: Rule,
  where?: Where,
): Promise<Refusal | undefined> {
  const { policy } = lane.part(CARRY).services;
  const verdict = await lookedUp(lane, policy.admit(user, app, where));
  return typeof verdict === 'string' ? verdict : policy.refusal(verdict, rule);
}

/** The person must be let into both apps. The answer is private, so it is enough that one of them is used here. */
export function accessToCompare(lane: LaneContext, { from, to }: Apps, visitor: Visitor): Access {
  const { policy } = lane.part(CARRY).services;
  const { channels = ['*'] } = policy.app(to);
  const gone = [from, to].find((app) => !policy.rules.apps.some(({ name }) => name === app));
  async function check(): Promise<void> {
    for (const app of [from, to]) {
      const { may } = await accessToRead(lane, app, [visitor.app.name]);
      const refusal = await refusalOf(lane, visitor.id, app, may);
      if (refusal) await refuse(lane, policy, visitor, { app, refusal });
    }
  }
  return {
    may: 'use',
    app: gone ?? (holds(channels, visitor.cause.channel) ? to : from),
    check,
  };
}

/** They could have typed the request there themselves. */
async function canAskIn(lane: LaneContext, user: string, app: string, channel: string): Promise<boolean> {
  const { directory } = lane.part(CARRY).services;
  const [known, person] = await Promise.all([directory.channel(channel), directory.person(user)]);
  if (!known.botIsIn || (await refusalOf(lane, user, app, 'ask', { channel }))) return false;
  return (known.public && person.standing === 'member') || (await directory.channelMembers(channel)).includes(user);
}

/** The channel for a request on `app`: this one, or else one of the app's own. Refuses, and names them, if none will do. */
export async function placeFor(lane: LaneContext, app: string, visitor: Visitor): Promise<string> {
  const { policy, directory } = lane.part(CARRY).services;
  const { id, cause } = visitor;
  const refusal = await refusalOf(lane, id, app, 'ask', cause);
  if (!refusal) {
    if (isDm(cause.channel) || (await lookedUp(lane, directory.channel(cause.channel))).botIsIn) return cause.channel;
    directory.forgetChannel(cause.channel);
    throw new Refused(INVITE);
  }
  const { home = [], channels = [] } = policy.app(app);
  for (const channel of new Set([...home, ...channels.filter((each) => !['*', 'DM'].includes(each))]))
    if (await canAskIn(lane, id, app, channel).catch(() => false)) return channel;
  return refuse(lane, policy, visitor, { app, refusal: (await refusalOf(lane, id, app, 'ask')) ?? refusal });
}
