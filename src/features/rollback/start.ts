import type { z } from 'zod';
import { appsMeant, onlyApp } from '../../conversation/command-app.js';
import type { Command, Word } from '../../conversation/command.js';
import { showPreview } from '../../conversation/confirmed/preview.js';
import { unfinished } from '../../conversation/confirmed/write.js';
import type { Desk } from '../../conversation/desk.js';
import { threadLane } from '../../conversation/entries.js';
import type { Thread } from '../../conversation/thread.js';
import type { Action, Answer, Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import type { ButtonRef, PanelKind } from '../../runtime/panels.js';
import { reach } from '../../studio/app.js';
import { say, sayBlocks, STALE } from '../../ui/answers.js';
import { appTitle } from '../../ui/app-label.js';
import { link, markup, section } from '../../ui/blocks.js';
import {
  choiceAmong,
  choiceKind,
  deploymentsMeant,
  namedInThread,
  targeting,
  type Named,
} from '../deployments/index.js';
import { sendStashed } from '../files/index.js';
import { planRollback } from './plan.js';
import { planSchema, previewEntry, ROLLBACKS, type Choice, type Plan } from './spec.js';
import { ROLLBACK } from './write.js';

// The ways to a Roll back's preview. Whatever stands in its way is said in private, before anything is posted.

const UNREADABLE = 'Roll back has to read the deployment first.';

/** What a person wants to roll back. `released` is the version of the release whose button they pressed. */
export interface Wish {
  app: string;
  deployment?: string;
  released?: string;
  from?: ButtonRef;
}

type Show<Lane> = (lane: Lane, plan: Plan, wish: Wish, visitor: Visitor) => Answer | Promise<Answer>;

function isSame(a: Plan, b: Plan): boolean {
  return (['path', 'from', 'to', 'etag', 'freezeId'] as const).every((field) => a[field] === b[field]);
}

const inThread: Show<Thread> = (thread, plan, { app, from }, { id, cause }) => {
  thread.open(id, app, `Roll back ${plan.name}`, 'forTalk');
  if (thread.link.app !== app) return say('This thread is about another app. Use /arc rollback.');
  // One from another button may be shown in a place that this person cannot see.
  const isOpen = unfinished(thread, ROLLBACK).some(
    (each) => each.from?.panelId === from?.panelId && isSame(planSchema.parse(each.plan), plan),
  );
  if (isOpen) return say('The preview of this Roll back is already open in the thread.');
  // The release whose button it was is not the one that goes, so its message must not say so.
  showPreview(thread, ROLLBACK, plan, cause.principal, from && plan.isOfOther ? { ...from, verb: 'other' } : from);
  const copiedTo = cause.channel === thread.place.channel ? [] : [cause.channel];
  for (const channel of [undefined, ...copiedTo])
    if (plan.file) sendStashed(thread, `Roll back ${plan.name}.diff`, plan.file, channel);
  return undefined;
};

/** Has the thread under `root` show the preview. That thread checks the person again. */
async function handOver(
  lane: LaneContext,
  root: string,
  plan: Plan,
  { app, from }: Wish,
  { id, cause }: Visitor,
): Promise<void> {
  const { mail } = lane.part(ROLLBACKS).services;
  const { channel } = lane.place;
  const entry = { kind: 'rollback-asked', user: id, channel, receivedAt: cause.at, app, plan, from } as const;
  await lane.persist(() =>
    mail.send(previewEntry, threadLane(mail, channel, root), `rollback:${id}:${cause.at}`, entry),
  );
}

const inNewThread: Show<Desk> = async (desk, plan, wish, visitor) => {
  const { id, name, cause } = visitor;
  const app = appTitle(desk.labelOf(wish.app, cause.principal));
  const text = `${name} asked to roll back “${plan.name}” of ${app}. The preview is in this thread.`;
  return handOver(desk, await desk.announce(`rollback-${id}-${cause.at}`, text), plan, wish, visitor);
};

function wishing<Lane extends LaneContext>(lane: Lane, wish: Wish, visitor: Visitor, show: Show<Lane>): Action {
  const { id: user, cause } = visitor;
  async function run(): Promise<Answer> {
    const app = reach(lane, wish.app, cause.principal);
    const meant = await deploymentsMeant(app, wish.deployment ?? '');
    if (meant.length === 1) return show(lane, await planRollback(app, meant[0], wish.released), wish, visitor);
    const choice: Choice = { type: 'rollback-choice', ...choiceAmong(app, meant) };
    return lane.part(ROLLBACKS).privately(choice, { user, channel: cause.channel });
  }
  return { may: 'decide', app: wish.app, ifRefused: UNREADABLE, run };
}

/** For a button in a thread that has an app. */
export function rollingBack(thread: Thread, visitor: Visitor, wish: Omit<Wish, 'app'>): Action {
  return wishing(thread, { ...wish, app: thread.link.app }, visitor, inThread);
}

/** For a button on a message at the top of a channel. The preview goes into its thread, whose `ts` `rootOf` gives. */
export function rollingBackUnder(
  lane: LaneContext,
  visitor: Visitor,
  wish: Wish,
  rootOf: () => Promise<string | undefined>,
): Action {
  return wishing(lane, wish, visitor, async (_, plan) => {
    const root = await rootOf();
    if (!root) return STALE;
    await handOver(lane, root, plan, wish, visitor);
    const url = lane.part(ROLLBACKS).services.chat.permalink(lane.place.channel, root);
    const text = `The preview is in ${link(url, 'that message’s thread')}. Nothing moves until you confirm it there.`;
    return sayBlocks('The preview is in that message’s thread.', [section(markup(text))]);
  });
}

export function takeHandedOver(
  thread: Thread,
  { plan, ...wish }: z.output<typeof previewEntry>,
  visitor: Visitor,
): Action {
  return { may: 'decide', app: wish.app, run: () => inThread(thread, plan, wish, visitor) };
}

/** From now on "roll back" in this thread means this deployment. */
export function noteMoved(thread: Thread, deployment: string | undefined, from?: ButtonRef): void {
  thread.part(ROLLBACKS).state.moved = deployment ? { deployment, from } : undefined;
}

function choosing<Lane extends LaneContext>(show: Show<Lane>): PanelKind<Lane, Choice> {
  return choiceKind('do you want to roll back', (lane, { app }, deployment, visitor) =>
    wishing(lane, { app: app.name, deployment }, visitor, show),
  );
}

export const choiceInThread = choosing(inThread);
export const choiceAtDesk = choosing(inNewThread);

export const rollbackCommand: Command<Named> = {
  word: 'rollback',
  usage: '[app] [deployment]',
  about: 'go back to what a deployment served before',
  task: { label: 'Roll back', stage: 'ship', takes: 'app' },
  ...targeting('decide', 3),
  ifRefused: UNREADABLE,
  run: (desk, { visitor, app = visitor.app.name, parts: { deployment } }) =>
    wishing(desk, { app, deployment }, visitor, inNewThread).run(),
};

export const rollbackWord: Word = {
  word: 'rollback',
  verb: 'roll back',
  action: (thread, visitor) => rollingBack(thread, visitor, thread.part(ROLLBACKS).state.moved ?? {}),
  async withoutSession(thread, visitor) {
    const app = onlyApp(thread, { word: 'rollback', apps: await appsMeant(thread) });
    return wishing(thread, { app }, visitor, inThread);
  },
  async withRest(thread, visitor, rest) {
    const named = await namedInThread(thread, 'rollback', rest, visitor);
    const moved = named?.app === visitor.app.name && !named.deployment ? thread.part(ROLLBACKS).state.moved : undefined;
    return named && wishing(thread, { ...named, ...moved }, visitor, inThread);
  },
};
