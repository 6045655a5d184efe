import type { z } from 'zod';
import { bindThread } from '../../conversation/channel-app.js';
import type { Desk } from '../../conversation/desk.js';
import { deskLane } from '../../conversation/entries.js';
import { showForm } from '../../conversation/form.js';
import { DAY_MS } from '../../process/timing.js';
import { Refused, type Action, type Answer, type Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { panelMaker, type Press } from '../../runtime/panels.js';
import { RecordKind } from '../../runtime/records.js';
import { hashOf } from '../../studio/compare/snapshot.js';
import type { StageDifference } from '../../studio/compare/stages.js';
import { say, sayBlocks } from '../../ui/answers.js';
import { appTitle } from '../../ui/app-label.js';
import { link, markup, plural, section, type Message } from '../../ui/blocks.js';
import { accessToCompare, placeFor } from './access.js';
import { sendWhole, showDrafts } from './comparing.js';
import { renderComparison } from './comparison-view.js';
import { findAgain, itemOf, obstacleTo, readDrafts, readOrRefuse, type Drafts } from './drafts.js';
import { choiceForm } from './form.js';
import {
  appsOf,
  askedEntry,
  CARRY,
  MOST_CHARS,
  MOST_CHOSEN,
  startEntry,
  threadAddress,
  type Comparison,
} from './spec.js';
import { nameOf, namesOf, SIZE_LIMIT, staleSentence } from './wording.js';

// From the press of Carry over to the thread of its request.

/** By comparison: the thread that it has led to. */
const STARTED = new RecordKind('carry-thread', threadAddress).whenDamaged({ news: false });

function pointingTo(lane: LaneContext, sentence: string, { channel, root }: z.output<typeof threadAddress>): Message {
  const url = lane.part(CARRY).services.chat.permalink(channel, root);
  return sayBlocks(sentence, [section(markup(`${sentence} ${link(url, 'Open the thread')} in <#${channel}>.`))]);
}

async function ensureUnused(lane: LaneContext, { id }: Comparison): Promise<void> {
  const started = await lane.persist(() => STARTED.get(lane.part(CARRY).services.store.records, id));
  if (started)
    throw new Refused(
      pointingTo(lane, 'You have carried over from this comparison already. For more, compare anew.', started),
    );
}

async function openForm(lane: LaneContext, panel: Comparison, { visitor, triggerId, form }: Press): Promise<Answer> {
  const [channel] = await Promise.all([placeFor(lane, panel.to.name, visitor), ensureUnused(lane, panel)]);
  return showForm(lane, triggerId, choiceForm(panel, form, channel), {
    without: `Ask Arc for the changes yourself, in a thread on ${panel.to.label}.`,
  });
}

/** Why these cannot go to Arc as one request. */
function faultIn(chosen: StageDifference[], { differences }: Drafts): string | undefined {
  if (chosen.reduce((sum, { diff }) => sum + diff.length, 0) > MOST_CHARS)
    return `One request takes ${SIZE_LIMIT}, and these diffs have more. Press Carry over again, and tick fewer.`;
  for (const each of chosen) {
    const missing = differences.filter((other) => each.needs.includes(other.path) && !chosen.includes(other));
    const way = missing.some(obstacleTo)
      ? 'Make that change in the console first.'
      : 'Press Carry over again, and tick that too.';
    if (missing.length > 0)
      return `${nameOf(each)} ${each.action === 'Delete' ? 'is still used by' : 'needs'} ${namesOf(missing)}. ${way}`;
  }
  return undefined;
}

async function submit(lane: LaneContext, panel: Comparison, ticked: number[], visitor: Visitor): Promise<Answer> {
  const { mail } = lane.part(CARRY).services;
  const { id: comparisonId, from, to, offered } = panel;
  const { id: user, cause } = visitor;
  const chosen = offered.filter((_, index) => ticked.includes(index));
  await ensureUnused(lane, panel);
  if (chosen.length === 0) return say('Nothing was ticked, so nothing was sent to Arc.');
  if (chosen.length > MOST_CHOSEN)
    return say(
      `Nothing was sent to Arc. One request takes ${MOST_CHOSEN} differences, and you ticked ${chosen.length}.`,
    );
  const channel = await placeFor(lane, to.name, visitor);
  const drafts = await readDrafts(lane, appsOf(panel), cause.principal, readOrRefuse);
  const { found, stale } = findAgain(drafts, chosen);
  if (stale.length > 0)
    return showDrafts(lane, appsOf(panel), drafts, visitor, say(`${staleSentence(stale)} Here is a new one.`));
  const fault = faultIn(found, drafts);
  if (fault) return say(`Nothing was sent to Arc. ${fault}`);
  const entry = {
    kind: 'carry-start',
    user,
    channel,
    receivedAt: cause.at,
    choice: { from, to, items: found.map((each) => ({ ...itemOf(each), diff: each.diff })) },
    comparisonId,
    askedIn: { channel: cause.channel, root: lane.place.root },
  } as const;
  // The desk and the entry are named after the comparison, so a second form or a restart counts once.
  const key = `carry-${hashOf(comparisonId).slice(0, 20)}`;
  const isNew = await lane.persist(() => mail.sendOnce(startEntry, deskLane(mail, channel, key), key, entry));
  return isNew ? undefined : say('This is on its way already, and counts once. If no thread appears, compare anew.');
}

export const comparisonKind = panelMaker<LaneContext>()({
  render: renderComparison,
  opensForm: (_, verb) => verb === 'carry',
  buttons: {
    carry: (lane, panel, press) => ({
      ...accessToCompare(lane, appsOf(panel), press.visitor),
      run: () => openForm(lane, panel, press),
    }),
    file: (lane, panel, { visitor }) => ({
      ...accessToCompare(lane, appsOf(panel), visitor),
      run: () => sendWhole(lane, appsOf(panel), visitor),
    }),
  },
  form: (lane, panel, answers, visitor) => ({
    ...accessToCompare(lane, appsOf(panel), visitor),
    run: () =>
      submit(
        lane,
        panel,
        answers.flatMap(({ ticked = [] }) => ticked),
        visitor,
      ),
  }),
});

/** At a desk of the thread's channel, so the router has checked the person in that very place. */
export function startingThread(
  desk: Desk,
  entry: z.output<typeof startEntry>,
  { id: user, name, cause }: Visitor,
): Action {
  const { choice, comparisonId, askedIn, channel } = entry;
  const { from, to, items } = choice;
  async function run(): Promise<void> {
    const root = await desk.postRoot(
      `${name} asked Arc to carry ${plural(items.length, 'difference')} over from ${appTitle(from)} to ${appTitle(to)}.`,
    );
    await bindThread(desk, root, to.name);
    await desk.handOver(root, askedEntry, { kind: 'carry-asked', user, channel, receivedAt: cause.at, choice });
    await desk.persist(() =>
      STARTED.set(desk.part(CARRY).services.store.records, comparisonId, { channel, root }, DAY_MS),
    );
    if (askedIn.channel === channel && !askedIn.root) return;
    await desk.whisper(
      { ...askedIn, user, actedAt: cause.at, isInThread: !!askedIn.root },
      pointingTo(desk, 'Your request has a thread.', { channel, root }),
    );
  }
  return { may: 'ask', app: to.name, run };
}
