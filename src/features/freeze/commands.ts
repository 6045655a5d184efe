import { createHash } from 'node:crypto';
import { UNKNOWN_APP } from '../../access/rules.js';
import { channelApp } from '../../conversation/channel-app.js';
import type { Access, Call, Command } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { hasOwnKey } from '../../google/git.js';
import { within } from '../../process/wait.js';
import type { Answer, Cause } from '../../runtime/action.js';
import { readFreeze } from '../../studio/freeze.js';
import { editorNames, say } from '../../ui/answers.js';
import { appTitle, type AppLabel } from '../../ui/app-label.js';
import { oneLine } from '../../ui/blocks.js';
import { isLocked, reasonClause } from '../../ui/freeze.js';
import { namedApp, namesAnApp } from '../apps/index.js';
import { followedIn } from '../feed/index.js';
import { readLock } from './lock.js';
import { FREEZE, switchEntry, type Offer, type Order } from './spec.js';
import { switchOf } from './switch.js';

const MOST_REASON_CHARS = 300;

async function labelOf(desk: Desk, app: string, { principal }: Cause): Promise<AppLabel> {
  const { policy, timing } = desk.part(FREEZE).services;
  if (!policy.app(app).shortName) await within(timing.firstSignMs, desk.google(principal).appNames.load(app));
  return desk.labelOf(app, principal);
}

function order(desk: Desk, app: string, entry: Order): Promise<void> {
  const { mail } = desk.part(FREEZE).services;
  return desk.persist(() => mail.send(switchEntry, switchOf(mail, app), entry.id, entry));
}

/** A command, or one press of a button. */
interface Wish {
  /** The same however often it is handled. */
  event: string;
  cause: Cause;
  offer?: string;
}

function orderFor({ event, cause, offer }: Wish): Pick<Order, 'id' | 'cause' | 'offer'> {
  return { id: createHash('sha256').update(event).digest('hex').slice(0, 12), cause, offer };
}

export async function freezeApp(desk: Desk, app: string, wish: Wish, reason?: string): Promise<Answer> {
  const { cause } = wish;
  const earlier = await readFreeze(desk, app);
  const title = async (): Promise<string> => appTitle(await labelOf(desk, app, cause));
  const holds = earlier && isLocked(earlier) ? (await readLock({ lane: desk, app, ...cause })).locked : undefined;
  await order(desk, app, { kind: 'freeze', ...orderFor(wish), reason, isRepeat: !!holds, sawOpen: holds === false });
  if (earlier && holds)
    return say(
      `${earlier.by.name} has already frozen ${await title()}${reasonClause(earlier)}.${reason ? ' Your reason is added.' : ''}`,
    );
  return say(`Freezing ${await title()}. This conversation will hear whether Google has locked it.`);
}

export async function unfreezeApp(desk: Desk, app: string, wish: Wish, liftsAny = false): Promise<Answer> {
  const { cause } = wish;
  const label = await labelOf(desk, app, cause);
  const isRepeat = !liftsAny && !(await readFreeze(desk, app));
  await order(desk, app, { kind: 'unfreeze', ...orderFor(wish), liftsAny, isRepeat });
  if (!isRepeat) return say(`Unfreezing ${appTitle(label)}. This conversation will hear when that is done.`);
  const { locked, metadata = {} } = await readLock({ lane: desk, app, ...cause });
  // A freeze has left its key, which holds back pushes.
  if (!locked && hasOwnKey(metadata)) return unfreezeApp(desk, app, { ...wish, event: `${wish.event}/key` }, true);
  const reader = { user: cause.by.id, channel: cause.channel };
  if (locked) return desk.part(FREEZE).privately({ type: 'lock-offer', id: desk.newPanelId(), app: label }, reader);
  const unchecked = locked === undefined ? ' The bot could not check Google’s lock.' : '';
  const others = desk.part(FREEZE).services.policy.rules.apps.length > 1;
  return say(
    `${appTitle(label)} is not frozen.${unchecked}${others ? ' For another app, use /arc unfreeze <app>.' : ''}`,
  );
}

/** The channel's app, unless it is the feed or the approvals channel of other apps only: one of those may be meant. */
async function appsMeantIn(desk: Desk): Promise<string[]> {
  const [own, followed] = await Promise.all([channelApp(desk), followedIn(desk)]);
  return followed.includes(own) ? [own] : [...followed, own];
}

/** Words after `freeze` are a reason or a question. They may begin with the app, as in "prod bad release". */
async function offerChoice(desk: Desk, call: Call): Promise<Answer> {
  const { privately, services } = desk.part(FREEZE);
  const { visitor, typed, text } = call;
  const [, first = '', rest = ''] = /^([^\s,:]*)[\s,:]*([^]*)$/.exec(typed.trim()) ?? [];
  const named = services.policy.rules.apps.find(({ shortName }) => shortName?.toLowerCase() === first.toLowerCase());
  const meant = named ? [named.name] : await appsMeantIn(desk);
  const editable = (await services.policy.appsFor(visitor.id, 'decide', visitor.cause)).map(({ name }) => name);
  const apps = meant.includes(UNKNOWN_APP) ? editable : meant.filter((app) => editable.includes(app));
  const offer: Offer = {
    type: 'freeze-offer',
    id: desk.newPanelId(),
    apps: await Promise.all(apps.map((app) => labelOf(desk, app, visitor.cause))),
    reason: oneLine(named ? rest : typed, MOST_REASON_CHARS) || undefined,
    earlier: apps.length === 1 && apps[0] ? await readFreeze(desk, apps[0]) : undefined,
    question: call.argument ? text : undefined,
    editors: apps.length > 0 ? undefined : editorNames(services.policy.app(meant[0] ?? '')),
  };
  return privately(offer, { user: visitor.id, channel: visitor.cause.channel });
}

async function accessToFreeze(desk: Desk, call: Call): Promise<Access> {
  const [own, another] = call.argument ? [await namedApp(desk, call)] : await appsMeantIn(desk);
  return own && !another ? { may: 'decide', app: own } : { may: 'use', anyApp: true };
}

/** With no app named, it is the one that is frozen, of those that the channel has to do with. */
async function accessToUnfreeze(desk: Desk, call: Call): Promise<Access> {
  if (call.argument) return { may: 'decide', app: await namedApp(desk, call) };
  const apps = (await appsMeantIn(desk)).toReversed();
  const freezes = await Promise.all(apps.map((app) => readFreeze(desk, app)));
  return { may: 'decide', app: apps.find((_, index) => freezes[index]) ?? apps[0] };
}

export const freezeCommands: Command[] = [
  {
    word: 'freeze',
    usage: '[app or reason]',
    about: 'lock the app against changes, and stop its running turns',
    may: 'edit',
    fits: () => true,
    takesAnyWords: true,
    access: accessToFreeze,
    run: (desk, call) =>
      call.app ? freezeApp(desk, call.app, { event: desk.name, cause: call.visitor.cause }) : offerChoice(desk, call),
  },
  {
    word: 'unfreeze',
    usage: '[app]',
    about: 'end a freeze',
    may: 'edit',
    fits: namesAnApp,
    access: accessToUnfreeze,
    run: async (desk, { app, visitor }) =>
      unfreezeApp(desk, app ?? (await channelApp(desk)), { event: desk.name, cause: visitor.cause }),
  },
];
