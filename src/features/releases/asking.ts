import type { z } from 'zod';
import { appsMeant, onlyApp } from '../../conversation/command-app.js';
import type { Command, Word } from '../../conversation/command.js';
import type { Desk } from '../../conversation/desk.js';
import { threadLane } from '../../conversation/entries.js';
import type { Thread } from '../../conversation/thread.js';
import { deploymentTitle, SPLIT, stateOf } from '../../google/deployments.js';
import { lastSegment } from '../../google/names.js';
import { DRAFT, type Deployment } from '../../google/studio.js';
import { within } from '../../process/wait.js';
import { Refused, type Action, type Answer, type Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { panelMaker, type PanelKinds } from '../../runtime/panels.js';
import { reach, type App } from '../../studio/app.js';
import { draftDigest, outlineOf } from '../../studio/compare/states.js';
import { readBook } from '../../studio/deployments/book.js';
import { openAmong } from '../../studio/deployments/requests.js';
import { personFor } from '../../studio/ledger/credit.js';
import { MRKDWN, personIn } from '../../studio/wording.js';
import { DISMISSED, say, withTyped } from '../../ui/answers.js';
import { appTitle } from '../../ui/app-label.js';
import { actions, localTime, markup, oneLine, section, type Message } from '../../ui/blocks.js';
import type { Buttons } from '../../ui/buttons.js';
import { pack } from '../../ui/pack.js';
import {
  accessTo,
  choiceAmong,
  choiceKind,
  deploymentsMeant,
  namedInThread,
  quotedTitle,
  targeting,
  type Named,
} from '../deployments/index.js';
import { ensureSavable } from './saving.js';
import { obstacleSentence } from './sentences.js';
import { MOST_NOTE_CHARS, RELEASES, wishEntry, type Choice, type Chosen, type Rival, type Wish } from './spec.js';

// The ways to ask for a release. Whatever stands in its way is said in private, before anything is saved or posted.

const UNREADABLE = 'A release has to read the app first.';

type Begin<Lane> = (lane: Lane, wish: Chosen, visitor: Visitor) => Answer | Promise<Answer>;

function enter(thread: Thread, wish: Chosen, { id, cause }: Visitor, isUnannounced?: boolean): Answer {
  const { drafts } = thread.part(RELEASES).state;
  thread.open(id, wish.app, `Release to ${wish.name}`, 'forTalk');
  if (thread.link.app !== wish.app) return say('This thread is about another app. Use /arc release.');
  const earlier = drafts.find(({ deployment }) => deployment === wish.deployment);
  if (earlier) return say(`${earlier.cause.by.name} has just asked for this release. The request follows.`);
  return void drafts.push({ ...wish, id: thread.newPanelId(), cause, isUnannounced });
}

const inThread: Begin<Thread> = (thread, wish, visitor) => enter(thread, wish, visitor, true);
const afterQuestion: Begin<Thread> = (thread, wish, visitor) => inThread(thread, wish, visitor) ?? DISMISSED;

const inNewThread: Begin<Desk> = async (desk, wish, { id: user, name: asker, cause }) => {
  const { mail } = desk.part(RELEASES).services;
  const { channel } = desk.place;
  const key = `release-${user}-${cause.at}`;
  const app = appTitle(desk.labelOf(wish.app, cause.principal));
  const root = await desk.announce(
    key,
    `${asker} asked for a release of ${app} to “${wish.name}”. The request is in this thread.`,
  );
  const entry = { kind: 'release-asked', user, channel, receivedAt: cause.at, wish } as const;
  await desk.persist(() => mail.send(wishEntry, threadLane(mail, channel, root), key, entry));
};

export function takeHandedOver(thread: Thread, { wish }: z.output<typeof wishEntry>, visitor: Visitor): Action {
  return { may: 'ask', app: wish.app, run: () => enter(thread, wish, visitor) };
}

/** It spares a version and a thread. In doubt the saved version is compared, which is what counts. */
async function isNeedless(app: App, { appVersion }: Deployment): Promise<boolean> {
  const live = lastSegment(appVersion);
  if (live === DRAFT) return false;
  const comparing = Promise.all([draftDigest(app), outlineOf(app, live)]).then(
    ([draft, { digest }]) => draft === digest,
    () => false,
  );
  return !!(await within(app.timing.optionalReadMs, comparing));
}

/** The open request that stands in the way, unless the person has chosen to replace it. */
async function rivalOf(app: App, wish: Chosen, user: string): Promise<Rival | undefined> {
  const { lane } = app;
  const claim = openAmong((await readBook(app)).claims).find(({ deployment }) => deployment === wish.deployment);
  if (!claim || claim.id === wish.replaces) return undefined;
  return {
    type: 'release-rival',
    id: lane.newPanelId(),
    app: lane.labelOf(app.name, app.principal),
    wish: { ...wish, replaces: claim.id },
    asker: await personFor(app, { user }, claim.asker, claim.where),
    askerId: claim.asker.id,
    askedAt: claim.askedAt,
    mayReplace: claim.asker.id === user || (await lane.part(RELEASES).services.policy.may(user, app.name, 'edit')),
  };
}

/** `onward` is called if it is not refused. */
function wishing<Lane extends LaneContext>(
  lane: Lane,
  wish: Wish,
  visitor: Visitor,
  begin: Begin<Lane>,
  onward?: () => void,
): Action {
  const { id: user, cause } = visitor;
  const ask = (panel: Choice | Rival): Promise<Message> =>
    lane.part(RELEASES).privately(panel, { user, channel: cause.channel });
  async function consider(): Promise<Answer> {
    const { note } = wish;
    if (note && note.length > MOST_NOTE_CHARS)
      return withTyped(say(`A note can have ${MOST_NOTE_CHARS} characters at most, so nothing was done.`), [note]);
    const app = reach(lane, wish.app, cause.principal);
    const meant = await deploymentsMeant(app, wish.deployment ?? '');
    const [deployment, another] = meant;
    if (another) {
      await ensureSavable(app);
      return ask({ type: 'release-choice', ...choiceAmong(app, meant), note });
    }
    if (stateOf(deployment) === SPLIT) throw new Refused(say(obstacleSentence('split', quotedTitle(deployment))));
    const chosen = {
      ...wish,
      deployment: lastSegment(deployment.name),
      name: oneLine(deploymentTitle(deployment), 80),
    };
    const [needless, rival] = await Promise.all([
      isNeedless(app, deployment),
      rivalOf(app, chosen, user),
      ensureSavable(app),
    ]);
    if (needless) throw new Refused(say(obstacleSentence('needless', quotedTitle(deployment))));
    return rival ? ask(rival) : begin(lane, chosen, visitor);
  }
  async function run(): Promise<Answer> {
    const answer = await consider();
    onward?.();
    return answer;
  }
  return { may: 'ask', app: wish.app, ifRefused: UNREADABLE, run };
}

/** For a button in a thread that has an app. */
export function askingForRelease(thread: Thread, visitor: Visitor, onward?: () => void): Action {
  const action = wishing(thread, { app: thread.link.app }, visitor, inThread, onward);
  if (visitor.cause.channel === thread.place.channel) return action;
  // It was pressed on a copy, and the request would be in a thread that they may not see.
  return { may: 'decide', run: () => say(`Ask for it with /arc release ${visitor.app.shortName ?? ''}`.trim()) };
}

function renderRival({ wish: { name }, asker, askedAt, mayReplace }: Rival, button: Buttons<'replace'>): Message[] {
  const next = mayReplace
    ? 'You can replace it with a request for the draft as it is now.'
    : 'Its asker can withdraw it, and an editor can decline or replace it.';
  const text = `“${MRKDWN.text(name)}” already has an open request, by ${personIn(MRKDWN, asker)}, ${localTime(askedAt)}. ${next}`;
  const buttons = mayReplace ? [button('replace', 'Replace it')] : [];
  return pack(`“${name}” already has an open request`, [], [section(markup(text)), ...actions(...buttons)]);
}

function questionKinds<Lane extends LaneContext>(begin: Begin<Lane>): PanelKinds<Lane, Choice | Rival> {
  return {
    'release-choice': choiceKind('is this release for', (lane: Lane, { app, note }: Choice, deployment, visitor) =>
      wishing(lane, { app: app.name, deployment, note }, visitor, begin),
    ),
    'release-rival': panelMaker<Lane>()({
      render: renderRival,
      buttons: {
        replace: (lane, { wish, askerId }, { visitor }) => ({
          ...wishing(lane, wish, visitor, begin),
          may: askerId === visitor.id ? 'ask' : 'edit',
        }),
      },
    }),
  };
}

export const questionsInThread = questionKinds(afterQuestion);
export const questionsAtDesk = questionKinds(inNewThread);

export const releaseCommand: Command<Named> = {
  word: 'release',
  usage: '[app] [deployment]',
  about: 'ask for the draft to go live; a note can follow a colon',
  task: { label: 'Ask for a release', stage: 'ship', takes: 'app' },
  ...targeting('ask', 2),
  ifRefused: UNREADABLE,
  run: (desk, { visitor, app = visitor.app.name, parts }) =>
    wishing(desk, { ...parts, app }, visitor, inNewThread).run(),
};

async function askingByWord(thread: Thread, wish: Wish, visitor: Visitor): Promise<Action> {
  const access = await accessTo(thread, 'ask', wish.app, [visitor.app.name]);
  return { ...wishing(thread, wish, visitor, inThread), ...access };
}

export const releaseWord: Word = {
  word: 'release',
  action: askingForRelease,
  withoutSession: async (thread, visitor) =>
    askingByWord(thread, { app: onlyApp(thread, { word: 'release', apps: await appsMeant(thread) }) }, visitor),
  async withRest(thread, visitor, rest) {
    const wish = await namedInThread(thread, 'release', rest, visitor);
    return wish && askingByWord(thread, wish, visitor);
  },
};
