import { isOpenToAll, type AppRules } from '../../access/rules.js';
import { appAtHome, bindChannel } from '../../conversation/channel-app.js';
import type { Access, Call } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { lastSegment } from '../../google/names.js';
import { Refused, type Answer } from '../../runtime/action.js';
import type { Message } from '../../slack/message.js';
import { isDm } from '../../slack/place.js';
import { say } from '../../ui/answers.js';
import { appTitle } from '../../ui/app-label.js';
import { loadNames, matchingApps } from './names.js';
import { APPS } from './spec.js';

const KEPT = 'Existing threads keep their app.';

/** Of several apps with one name, a person can only mean those that they may use. */
async function meantApps(desk: Desk, call: Call): Promise<AppRules[]> {
  const matches = await matchingApps(desk, call);
  if (matches.length < 2) return matches;
  const usable = await desk.part(APPS).services.policy.appsFor(call.visitor.id, 'use');
  return matches.filter((app) => usable.includes(app));
}

/** In a channel the choice is for the editors of the chosen app, and in a DM for anybody to whom it is open. */
export async function accessToUse(desk: Desk, call: Call): Promise<Access | undefined> {
  const [app, another] = await meantApps(desk, call);
  if (!app || another) return undefined;
  const isOpen = isOpenToAll(desk.part(APPS).services.policy.rules, app);
  return { app: app.name, may: isDm(desk.place.channel) && isOpen ? 'use' : 'edit' };
}

async function whichApp(desk: Desk, { visitor }: Call, matches: AppRules[]): Promise<Message> {
  if (matches.length > 1)
    return say(`That fits several apps. Name one: ${matches.map((app) => app.shortName ?? app.name).join(' or ')}`);
  const usable = await desk.part(APPS).services.policy.appsFor(visitor.id, 'use');
  const names = usable.map((app) => app.shortName ?? lastSegment(app.name)).join(', ') || 'there are none';
  return say(
    `Name one of the apps that you may use: ${names}. Whoever runs the bot can add more in arc.yml or ARC_APPS. To ask a question instead, use /arc ask.`,
  );
}

export async function useApp(desk: Desk, call: Call): Promise<Answer> {
  const { visitor } = call;
  // Only the app that the router has checked is bound: a name may fit another by now.
  if (!call.app) return whichApp(desk, call, await meantApps(desk, call));
  const { policy } = desk.part(APPS).services;
  const home = appAtHome(policy.rules, desk.place.channel);
  if (home && home.name !== call.app)
    return say(
      `This channel is the home of ${home.shortName}, so its new threads use that app. Whoever runs the bot can change that under home in arc.yml.`,
    );
  await loadNames(desk, [policy.app(call.app)], visitor.cause.principal);
  await bindChannel(desk, call.app);
  desk.audit({ kind: 'rebind', user: visitor.id, app: call.app, outcome: 'bound' });
  const title = appTitle(desk.labelOf(call.app, visitor.cause.principal));
  const using = `New threads here now use ${title}`;
  const done = `${using}. ${KEPT}`;
  if (isDm(desk.place.channel)) return say(done);
  try {
    await desk.postRoot(`${using}, chosen by ${visitor.name}. ${KEPT}`);
    // Somebody who asked in a thread may not see the channel.
    return visitor.audience.isInThread ? say(done) : undefined;
  } catch (error) {
    if (error instanceof Refused) return say(`${done} Arc could not tell the channel: invite it with /invite @Arc.`);
    throw error;
  }
}
