import type { Policy, Where } from '../../access/policy.js';
import { channelApp } from '../../conversation/channel-app.js';
import type { Desk } from '../../conversation/desk.js';
import type { Visitor } from '../../runtime/action.js';
import { BAD_CALLS, type List } from './spec.js';

const MOST_PLACES = 5;

/** The app's own channels and the homes in which both the calls may be read and Arc may be asked. */
async function placesFor(policy: Policy, { id, cause }: Visitor, app: string): Promise<string[]> {
  const { apps, channels: anywhere } = policy.rules;
  const all = new Set([...apps.flatMap(({ home = [] }) => home), ...(policy.app(app).channels ?? anywhere)]);
  all.delete(cause.channel);
  async function works(channel: string): Promise<boolean> {
    const where: Where | undefined = ['*', 'DM'].includes(channel) ? undefined : { channel };
    const own = apps.find(({ home }) => home?.includes(channel))?.name ?? app;
    return (await policy.may(id, app, 'listen', where)) && policy.may(id, own, 'ask', where);
  }
  const verdicts = await Promise.all([...all].map((channel) => works(channel).catch(() => false)));
  return [...all].filter((_, index) => verdicts[index]).slice(0, MOST_PLACES);
}

/** A question is for the app of the channel's new threads, which need not be the command's. */
export async function mayAskHere(desk: Desk, { id, cause }: Visitor): Promise<boolean> {
  const { policy, settings } = desk.part(BAD_CALLS).services;
  const app = await channelApp(desk);
  return settings.apps.includes(app) && policy.may(id, app, 'ask', cause).catch(() => true);
}

/** Set if Ask Arc why would refuse this person here. If Slack cannot tell, the button stays and the press is checked. */
export async function whyBarred(desk: Desk, app: string, visitor: Visitor): Promise<List['whyBarred']> {
  const { policy } = desk.part(BAD_CALLS).services;
  const may = (where?: Where): Promise<boolean> => policy.may(visitor.id, app, 'listen', where).catch(() => true);
  if ((await mayAskHere(desk, visitor)) && (await may(visitor.cause))) return undefined;
  return { mayListen: await may(), places: await placesFor(policy, visitor, app) };
}
