import { setTimeout as sleep } from 'node:timers/promises';
import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { answersTo } from './answers.js';
import { copiesOf } from './copies.js';
import { offers, trimmings } from './reading.js';
import { removeBot, retract, revise } from './second-thoughts.js';
import { whileSignedIn } from './sign-ins.js';
import { ended, GaveUp, type Visit } from './visit.js';

const STEPS = {
  long: 0.07,
  artifact: 0.12,
  suggest: 0.12,
  change: 0.12,
  evaluate: 0.05,
  stop: 0.08,
  burst: 0.12,
  unasked: 0.05,
  revise: 0.05,
  remove: 0.06,
};
/** The share of threads whose first message is deleted at once. */
const RETRACTED = 0.06;
const OVERTAKEN = /has since been restored|nothing left to undo|has already discarded|Discarded by/;

async function burst(visit: Visit): Promise<void> {
  const since = visit.latest();
  const tags = [(await visit.say('plain')).tag];
  for (let more = visit.random.between(1, 3); more > 0; more--) {
    await sleep(visit.random.between(0, 400));
    visit.stage.work.add('follow-ups during a turn');
    tags.push((await visit.say('plain')).tag);
  }
  await visit.answered(tags, since);
}

async function stop(visit: Visit): Promise<void> {
  const since = visit.latest();
  await visit.say('slow');
  const find = (messages: SeenMessage[]) => messages.find((each) => offers(each, 'Stop')) ?? ended(messages)[0];
  const live = await visit.until('a reply to stop', since, find);
  if ('ending' in live) return;
  const waiting = visit.random.chance(0.3) ? (await visit.say('plain')).tag : undefined;
  await sleep(visit.random.between(0, 2_000));
  visit.stage.work.add('stops');
  await visit.click(live, 'Stop');
  await visit.until('the end of a stopped turn', since, (messages) => {
    const isDropped = messages.some((each) => trimmings(each).includes(`${waiting}”`));
    return ended(messages).length >= (waiting && !isDropped ? 2 : 1);
  });
}

async function takeSuggestion(visit: Visit, tag: string): Promise<void> {
  const label = `plain ${tag}-next`;
  // Suggestions are an extra: the bot goes without them if it cannot read the session.
  const offer = await visit.stage.eventually(() => visit.messages().find((each) => offers(each, label)), 10_000);
  if (!offer) return;
  const since = visit.latest();
  visit.stage.work.add('suggestions');
  await visit.click(offer, label);
  visit.conversation.accepted.push(`${tag}-next`);
  await visit.answered([`${tag}-next`], since);
}

async function decide(visit: Visit, tag: string, asked: string, restoredBefore: number): Promise<void> {
  const card = await visit.offered('Approve', asked);
  const label = visit.random.chance(0.8) ? 'Approve' : 'Decline';
  const since = visit.latest();
  visit.stage.work.add(label === 'Approve' ? 'approvals' : 'declines');
  const { stage, seat, random } = visit;
  // Where tokens tell people apart, a colleague often decides.
  const hasColleagues = stage.plan.personal && visit.isInChannel && !seat.isAlone;
  const user = hasColleagues ? random.shuffled(stage.colleagues)[0] : seat.user;
  if (user !== seat.user) stage.work.add("decisions on a colleague's card");
  const isAnswered = await whileSignedIn(stage, user, async () => {
    stage.decisions.set(`${tag}-card`, { user, atMs: Date.now() });
    // The card, its copy, or both at once.
    const copy = visit.isInChannel && !seat.isAlone && (await visit.expect('a copy', () => copiesOf(stage, tag)[0]));
    const targets = copy ? random.shuffled([[card], [copy], [card, copy]])[0] : [card];
    if (targets.at(-1) !== card) stage.work.add('decisions on a copy');
    await Promise.all(targets.map((target) => visit.click(target, label, user)));
    visit.conversation.accepted.push(`${tag}-card`);
    return visit.answered([`${tag}-card`], since);
  });
  if (!isAnswered || label === 'Decline') return;
  const receipt = await visit.until('a receipt', since, (messages) =>
    messages.find((each) => each.markdown.includes(`in ${tag}-card`)),
  );
  visit.stage.work.add('receipts');
  const undoes = visit.seat.isAlone || (visit.stage.plays('rival-changes') && visit.random.chance(0.25));
  if (undoes && offers(receipt, 'Undo'))
    await whileSignedIn(stage, seat.user, () => undo(visit, receipt, restoredBefore));
}

/** Whether the bot says, on the receipt or in answer to the press, that another Undo came first. */
function saysOvertaken(visit: Visit, receipt: SeenMessage): boolean {
  const answers = answersTo(visit.stage.slack, visit.seat.user).filter(({ ts }) => ts > receipt.ts);
  const shown = visit.messages().filter(({ ts }) => ts === receipt.ts);
  return [...answers.map(({ text }) => text), ...shown.map(trimmings)].some((text) => OVERTAKEN.test(text));
}

/** `restoredBefore` is how many of the app's Undos were over when the change was asked for. */
async function undo(visit: Visit, receipt: SeenMessage, restoredBefore: number): Promise<void> {
  const { stage, seat } = visit;
  await visit.click(receipt, 'Undo');
  const preview = await visit.until('a button Restore', receipt.ts, (messages) => {
    // The refusal is only right if somebody did confirm an Undo that could have come in between.
    const hasRival = stage.confirmedRestores.of(seat.app) > restoredBefore;
    return (
      messages.find((each) => offers(each, 'Restore')) ??
      (hasRival && saysOvertaken(visit, receipt) ? 'overtaken' : undefined)
    );
  });
  if (preview === 'overtaken') return stage.work.add("Undos that came after a colleague's");
  stage.confirmedRestores.add(seat.app);
  stage.undoers.add(seat.user);
  if (!seat.isAlone) stage.work.add('Undos beside other threads');
  await visit.click(preview, 'Restore');
  const outcome = await visit.until('the outcome of an Undo', receipt.ts, (messages) =>
    /Restored by|not known whether|othing was restored|held up for over|Google reported/
      .exec(messages.map(trimmings).join())
      ?.at(0),
  );
  if (outcome === 'Restored by') stage.finishedRestores.add(seat.app);
  stage.work.add(
    { 'Restored by': 'restores', 'not known whether': 'restores in doubt', 'Google reported': 'restores in doubt' }[
      outcome
    ] ?? 'restores refused',
  );
}

async function ask(visit: Visit, topic: 'plain' | 'long' | 'artifact' | 'suggest' | 'change' | 'evaluate' | 'unasked') {
  const { work, finishedRestores } = visit.stage;
  const since = visit.latest();
  const restoredBefore = finishedRestores.of(visit.seat.app);
  const { tag } = await visit.say(topic);
  if (!(await visit.answered([tag], since))) return;
  if (topic === 'long') work.add('long answers');
  if (topic === 'artifact') work.add('artifacts');
  if (topic === 'unasked') work.add('changes without a card');
  if (topic === 'suggest') await takeSuggestion(visit, tag);
  if (topic === 'change') await decide(visit, tag, since, restoredBefore);
  if (topic !== 'evaluate') return;
  work.add('evaluation results');
  visit.conversation.accepted.push(`${tag}-result`);
  await visit.answered([`${tag}-result`], since);
}

function takeStep(visit: Visit): Promise<void> {
  const { stage, seat, isInChannel } = visit;
  const step = visit.random.draw(STEPS) ?? 'plain';
  switch (step) {
    case 'burst':
      return burst(visit);
    case 'stop':
      return stop(visit);
    case 'revise':
      return stage.plays('revisions') ? revise(visit) : ask(visit, 'plain');
    case 'remove':
      return stage.plays('removals') && seat.isAlone && isInChannel ? removeBot(visit) : ask(visit, 'plain');
    case 'unasked':
      return ask(visit, stage.plays('rival-changes') ? step : 'plain');
    default:
      return ask(visit, step);
  }
}

/** The bot reads an app's changelog when it has reason to, so the last console edits need a turn after them. */
export async function askLast(visit: Visit): Promise<void> {
  await ask(visit, 'plain').catch((error: unknown) => error instanceof GaveUp || Promise.reject(error));
}

/** One person in one thread, who reads what the bot shows and acts on it. */
export async function talk(visit: Visit, goesOn: () => boolean): Promise<void> {
  visit.stage.work.add(visit.isInChannel ? 'channel threads' : 'DM threads');
  try {
    if (visit.random.chance(RETRACTED) && visit.stage.plays('revisions')) return await retract(visit);
    for (let steps = visit.random.between(2, 5); steps > 0; steps--) {
      await takeStep(visit);
      if (!goesOn()) break;
    }
  } catch (error) {
    if (!(error instanceof GaveUp)) throw error;
  }
}
