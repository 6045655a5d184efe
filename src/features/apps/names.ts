import type { AppRules } from '../../access/rules.js';
import { channelApp } from '../../conversation/channel-app.js';
import { onlyApp } from '../../conversation/command-app.js';
import type { Access, Call } from '../../conversation/command.js';
import type { Principal } from '../../google/accounts.js';
import { lastSegment, parseApp } from '../../google/names.js';
import { Refused } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { say } from '../../ui/answers.js';
import { AS_SPELT, bareName, isQuestion, LOOSELY, named } from '../../ui/normalise.js';
import { APPS } from './spec.js';

/** Waits for the display names of these apps, which are otherwise fetched in the background. */
export async function loadNames(lane: LaneContext, apps: AppRules[], principal: Principal): Promise<void> {
  await Promise.all(apps.map(({ name }) => lane.google(principal).appNames.load(name)));
}

export const SHARED_NAME = say('Several apps have that name. Use one of those that /arc apps lists.');

/** The apps that a command's argument may mean: by short name, or else by resource name, address, id or display name. */
export async function matchingApps(
  lane: LaneContext,
  { argument, visitor }: Pick<Call, 'argument' | 'visitor'>,
  likenesses = LOOSELY,
): Promise<AppRules[]> {
  const { apps } = lane.part(APPS).services.policy.rules;
  const { principal } = visitor.cause;
  const address = parseApp(bareName(argument));
  if (address) return apps.filter(({ name }) => name.toLowerCase() === address.toLowerCase());
  const { appNames } = lane.google(principal);
  // Any name as it is spelt outranks a short name that only resembles it.
  for (const alike of new Set([AS_SPELT, likenesses])) {
    const short = named(apps, argument, ({ shortName }) => [shortName], alike);
    if (short.length > 0) return short;
    if (alike === AS_SPELT) await loadNames(lane, apps, principal);
    const others = named(apps, argument, ({ name }) => [lastSegment(name), appNames.of(name)], alike);
    if (others.length > 0) return others;
  }
  return [];
}

/** Other words than an app's name make a question, as in "watch out for long pauses". */
export async function namesAnApp(lane: LaneContext, call: Call): Promise<boolean> {
  if (!call.argument) return true;
  const { length } = isQuestion(call.typed) ? [] : await matchingApps(lane, call);
  if (length > 1) throw new Refused(SHARED_NAME);
  return length === 1;
}

/** An app of ARC_APPS is open only where an editor has chosen it: as the channel's app, or as one of `chosen`. */
export async function accessToRead(lane: LaneContext, app: string, chosen: string[] = []): Promise<Access> {
  const { policy, settings } = lane.part(APPS).services;
  const isOpen = !!policy.app(app).shortName || [await channelApp(lane), settings.apps[0], ...chosen].includes(app);
  return { may: isOpen ? 'use' : 'edit', app };
}

/** For a command that takes `[app]`: the one that it names, or else the only one that it can mean. */
export async function appMeant(lane: LaneContext, call: Call): Promise<string> {
  if (!call.argument) return onlyApp(lane, call);
  const app = await namedApp(lane, call);
  if (!app) throw new Refused(SHARED_NAME);
  return app;
}

/** The app that a command's argument names, if it names exactly one. */
export async function namedApp(lane: LaneContext, call: Call): Promise<string | undefined> {
  const [app, another] = await matchingApps(lane, call);
  return another ? undefined : app?.name;
}
