import { channelApp } from '../../conversation/channel-app.js';
import type { Call } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import type { Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import type { Message } from '../../slack/message.js';
import { appRemoved, sayBlocks } from '../../ui/answers.js';
import type { AppLabel } from '../../ui/app-label.js';
import { context, plain } from '../../ui/blocks.js';
import { appBlocks } from '../../ui/lists.js';
import { loadNames } from './names.js';
import { APPS } from './spec.js';

/** The apps that a person may use, here or elsewhere. */
export async function usableApps(lane: LaneContext, { id, cause }: Visitor): Promise<AppLabel[]> {
  const apps = await lane.part(APPS).services.policy.appsFor(id, 'use');
  const unnamed = apps.filter(({ shortName }) => !shortName);
  await loadNames(lane, unnamed, cause.principal);
  return apps.map(({ name }) => lane.labelOf(name, cause.principal));
}

export async function listApps(desk: Desk, { visitor }: Call): Promise<Message> {
  const { policy } = desk.part(APPS).services;
  const [usable, current] = await Promise.all([usableApps(desk, visitor), channelApp(desk)]);
  const here = new Set((await policy.appsFor(visitor.id, 'use', visitor.cause)).map(({ name }) => name));
  const blocks = appBlocks(usable, ({ name }) => {
    if (!here.has(name)) return 'not in this conversation';
    return name === current ? 'new threads here use it' : undefined;
  });
  if (!policy.rules.apps.some(({ name }) => name === current)) blocks.push(...appRemoved(current, 'channel').blocks);
  else if (!here.has(current) && here.size > 0)
    blocks.push(context(plain('You may not use the app that is chosen here. /arc use <app> chooses another.')));
  return sayBlocks('Apps', blocks);
}
