import { createHash } from 'node:crypto';
import { UNKNOWN_APP } from '../../access/rules.js';
import type { Access, Call, Command } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { isSlipForApp } from '../../conversation/slips.js';
import { hasOwnKey } from '../../google/git.js';
import { within } from '../../process/wait.js';
import type { Answer, Cause } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { readFreeze } from '../../studio/freeze.js';
import { fleeting, editorNames, say } from '../../ui/answers.js';
import { appTitle, type AppLabel } from '../../ui/app-label.js';
import { oneLine } from '../../ui/blocks.js';
import { isLocked, reasonClause } from '../../ui/freeze.js';
import { bareWords, isQuestion, normalise, typedWords } from '../../ui/normalise.js';
import { appMeant, leadingApps, namesAnApp } from '../apps/index.js';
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
  return fleeting(say(`Freezing ${await title()}. This conversation will hear whether Google has locked it.`));
}

export async function unfreezeApp(desk: Desk, app: string, wish: Wish, liftsAny = false): Promise<Answer> {
  const { cause } = wish;
  const label = await labelOf(desk, app, cause);
  const isRepeat = !liftsAny && !(await readFreeze(desk, app));
  await order(desk, app, { kind: 'unfreeze', ...orderFor(wish), liftsAny, isRepeat });
  if (!isRepeat) return fleeting(say(`Unfreezing ${appTitle(label)}. This conversation will hear when that is done.`));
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

/** Words after `freeze` are a reason or a question. They may begin with the app, as in "prod bad release". */
interface Parts {
  /** The apps that it may be about. */
  meant: string[];
  reason?: string;
  /** A colon stands before the reason. */
  isNote: boolean;
  /** The app's name is mistyped. */
  isGuess: boolean;
}

async function parse(lane: LaneContext, { typed, argument, visitor, apps }: Call): Promise<Parts> {
  const words = argument ? typedWords(typed) : [];
  const exact = await leadingApps(lane, visitor, words);
  const near = lane
    .part(FREEZE)
    .services.policy.rules.apps.filter(({ shortName = '' }) => isSlipForApp(words[0] ?? '', shortName));
  const isGuess = exact.count === 0 && near.length > 0;
  const { apps: named, count } = isGuess ? { apps: near.map(({ name }) => name), count: 1 } : exact;
  const isSetOff = /^[:：]$/.test(words[count] ?? '');
  const reason = words.slice(isSetOff ? count + 1 : count).join(' ');
  return {
    meant: count > 0 ? named : apps,
    reason: bareWords(reason) ? oneLine(reason, MOST_REASON_CHARS) : undefined,
    isNote: isSetOff || /:\W*$/.test(normalise(words[count - 1] ?? '')),
    isGuess,
  };
}

async function offerChoice(
  desk: Desk,
  { visitor, text, parts: { meant, reason, isGuess } }: Call<Parts>,
): Promise<Answer> {
  const { privately, services } = desk.part(FREEZE);
  const editable = (await services.policy.appsFor(visitor.id, 'decide', visitor.cause)).map(({ name }) => name);
  const apps = meant.includes(UNKNOWN_APP) ? editable : meant.filter((app) => editable.includes(app));
  const offer: Offer = {
    type: 'freeze-offer',
    id: desk.newPanelId(),
    apps: await Promise.all(apps.map((app) => labelOf(desk, app, visitor.cause))),
    reason,
    earlier: apps.length === 1 && apps[0] ? await readFreeze(desk, apps[0]) : undefined,
    question: reason || isGuess || isQuestion(text) ? text : undefined,
    editors: apps.length > 0 ? undefined : editorNames(await services.policy.presentEditors(meant[0] ?? '')),
  };
  return privately(offer, { user: visitor.id, channel: visitor.cause.channel });
}

function accessToFreeze(_: Desk, { text, parts: { meant, reason, isGuess } }: Call<Parts>): Access {
  const isClear = meant.length === 1 && !reason && !isGuess && !isQuestion(text);
  return isClear ? { may: 'decide', app: meant[0] } : { may: 'use', anyApp: true };
}

/** Of several apps that the channel serves, it can only mean one that is frozen. */
async function accessToUnfreeze(desk: Desk, call: Call): Promise<Access> {
  const apps = call.argument || call.apps.length === 1 ? [] : call.apps;
  const freezes = await Promise.all(apps.map((app) => readFreeze(desk, app)));
  const [frozen, another] = apps.filter((_, index) => freezes[index]);
  return { may: 'decide', app: frozen && !another ? frozen : await appMeant(desk, call) };
}

export const freezeCommands: Command[] = [
  {
    word: 'freeze',
    usage: '[app or reason]',
    about: 'lock the app against changes, and stop its running turns',
    task: {
      label: 'Freeze',
      stage: 'ship',
      takes: 'app',
      isOffered: async (lane, app) => !(await readFreeze(lane, app)),
      warning: 'This stops everybody’s running turns on the app, and locks it against changes.',
    },
    may: 'decide',
    actsAtOnce: true,
    parse,
    fits: () => true,
    isMeant: (_, { text, parts: { reason, isNote } }) => !isQuestion(text) && (!reason || isNote),
    takesNote: true,
    takesAnyWords: true,
    access: accessToFreeze,
    run: (desk, call) =>
      call.app ? freezeApp(desk, call.app, { event: desk.name, cause: call.visitor.cause }) : offerChoice(desk, call),
  } satisfies Command<Parts>,
  {
    word: 'unfreeze',
    usage: '[app]',
    about: 'end a freeze',
    task: {
      label: 'Unfreeze',
      stage: 'ship',
      takes: 'app',
      isOffered: async (lane, app) => !!(await readFreeze(lane, app)),
      warning: 'This lets the app be changed again.',
    },
    may: 'decide',
    isRareWord: true,
    actsAtOnce: true,
    fits: namesAnApp,
    access: accessToUnfreeze,
    run: (desk, { visitor, app = visitor.app.name }) =>
      unfreezeApp(desk, app, { event: desk.name, cause: visitor.cause }),
  },
];
