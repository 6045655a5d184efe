import { ALL_EDITORS, MEMBER, TEAM } from '../production/team.js';
import { offers } from '../reading.js';
import { moveInConsole, perhapsOvertaken } from '../releases/console.js';
import type { Deed } from '../releases/coverage.js';
import { showingWith } from '../releases/deciding.js';
import { goBack, WAYS_BACK } from '../releases/going-back.js';
import type { Hands } from '../releases/hands.js';
import type { Offer, Showing } from '../releases/offers.js';
import { isCalled, servedAt } from '../releases/truth.js';
import { flawsOf, letCallersCall } from './calls.js';
import { alarmsOf, stepsOf } from './shown.js';

// What the team does while a release has a share of the callers.

const STEPS = { 'Widen to 50%': 50, Finish: 100 };
type Label = keyof typeof STEPS;

const FIRST_CALLS = 80;
const CALLS_A_SECOND = 20;
/** About three times what it takes, if every one of them is bad. */
const PLAINLY_ENOUGH = 25;
/** How long somebody who ought to be turned away is left to it, so that a move would be theirs. */
const ALONE_MS = 700;

/** The release whose message offers a step on this deployment. */
export function standingRollout({ stage, name }: Hands): Offer | undefined {
  return stage.releases.offers.findLast(
    ({ deployment, latest }) => deployment === name && offers(latest.message, 'Finish'),
  );
}

async function press(hands: Hands, request: Offer, user: string, label: Label, seen?: Showing): Promise<boolean> {
  if (!seen) return false;
  const note = () => request.stepPresses.push({ user, seen, percent: STEPS[label], atMs: Date.now() });
  hands.stage.work.add(`rollouts: presses of ${label}${user === MEMBER ? ' by the member' : ''}`);
  return hands.press(user, seen.message, label, note);
}

/** One editor presses, or two at once, who may want different things. */
async function step(hands: Hands, request: Offer, label: Label): Promise<void> {
  const { stage, random } = hands;
  const [user, other] = random.shuffled(ALL_EDITORS);
  const wishes: [string, Label][] = [[user, label]];
  if (random.chance(0.3)) wishes.push([other, hands.pick([label, label, 'Finish'])]);
  if (wishes.length > 1) stage.work.add('rollouts: steps pressed by two at once');
  const known = stepsOf(stage, request).length;
  const heard = hands.listen(user);
  if (random.chance(0.1)) stage.production.beforeWrite(['deployments.get']);
  const acks = await Promise.all(
    wishes.map(([each, wish]) => press(hands, request, each, wish, showingWith(hands, request, wish))),
  );
  const hasEnded = () => (stepsOf(stage, request)[known]?.state ?? 'busy') !== 'busy';
  if (acks.includes(true)) await hands.see(() => hasEnded() || heard(/froze|so nothing was done/));
}

/** Somebody's screen still shows the rollout as it first was. */
async function pressStale(hands: Hands, request: Offer): Promise<void> {
  const label = hands.pick(Object.keys(STEPS) as Label[]);
  const first = request.showings.find(({ message }) => offers(message, label));
  hands.stage.work.add('rollouts: presses on the first split, later');
  await press(hands, request, hands.pick(ALL_EDITORS), label, first);
}

/** The release's version, if it is being tried beside the old one and has a flaw that the old one lacks. */
function plainlyBad({ stage, name }: Hands, { latest: { from, to } }: Offer): string | undefined {
  const { app } = stage.production;
  const versions = servedAt(app, name).map(({ version }) => version);
  const [old, fresh] = [from, to].map((title) => versions.find((version) => isCalled(app, version, title)));
  if (!old || !fresh) return undefined;
  return flawsOf(app, fresh).some((sign) => !flawsOf(app, old).includes(sign)) ? fresh : undefined;
}

/** Callers go on calling until the bot speaks up, or a person's patience ends. */
async function awaitAlarm(hands: Hands, request: Offer, version: string): Promise<void> {
  const { stage, name } = hands;
  const { releases } = stage;
  const known = releases.calls.length;
  let calledAt = 0;
  const hasEnded = await hands.see(() => {
    if (alarmsOf(stage, request).here.length > 0 || !plainlyBad(hands, request)) return true;
    if (stage.outages > 0 || stage.isBotDown() || Date.now() - calledAt < 1_000) return false;
    letCallersCall(hands, calledAt ? CALLS_A_SECOND : FIRST_CALLS);
    calledAt = Date.now();
    return false;
  }, stage.plan.patienceMs);
  const answered = releases.calls.slice(known).filter((call) => call.deployment === name && call.version === version);
  if (!hasEnded && hands.goesOn() && answered.length >= PLAINLY_ENOUGH)
    releases.unheeded.push(`${String(request)} had ${answered.length} calls, all of them bad`);
}

/** Half of the time an editor presses for a wider share just as another confirms the Roll back. */
async function takeBack(hands: Hands, request: Offer): Promise<void> {
  const { stage, random } = hands;
  const { here, copies } = alarmsOf(stage, request);
  const alarm = hands.pick([...here, ...copies].filter((each) => offers(each, 'Roll back')));
  const withCalls = alarm ?? request.latest.message;
  if (offers(withCalls, 'Bad calls')) {
    stage.work.add('rollouts: presses of Bad calls');
    await hands.press(hands.pick(TEAM), withCalls, 'Bad calls');
  }
  const way = alarm && random.chance(0.6) ? alarm : hands.pick(WAYS_BACK);
  await goBack(hands, way, async () => {
    if (!random.chance(0.5)) return;
    stage.work.add('rollouts: steps that raced a Roll back');
    const label = offers(request.latest.message, 'Widen to 50%') ? 'Widen to 50%' : 'Finish';
    await press(hands, request, hands.pick(ALL_EDITORS), label, showingWith(hands, request, label));
  });
  await pressStale(hands, request);
}

/** One thing that the team does about a rollout. It sees first to what the run still lacks. */
export async function tend(hands: Hands, request: Offer, lacks: Deed[]): Promise<void> {
  const { random } = hands;
  const bad = plainlyBad(hands, request);
  if (bad) await awaitAlarm(hands, request, bad);
  else letCallersCall(hands, 15);
  if (!hands.goesOn()) return;
  const mayWiden = offers(request.latest.message, 'Widen to 50%');
  const ways: Deed[] = [...(mayWiden ? (['Widens', 'Widens'] as const) : []), 'Finishes', 'Roll backs of a rollout'];
  const way = ways.find((each) => lacks.includes(each)) ?? hands.pick(ways);
  // A version that has been called worse is sometimes widened all the same, and must not be called so again.
  if (bad ? !(way === 'Widens' && random.chance(0.5)) : way === 'Roll backs of a rollout')
    return takeBack(hands, request);

  const label = way === 'Widens' ? 'Widen to 50%' : 'Finish';
  if (random.chance(0.25) && (await press(hands, request, MEMBER, label, showingWith(hands, request, label))))
    await hands.see(() => !offers(request.latest.message, label), ALONE_MS);
  // The bot looks often in a run, so only a change just before the press is one that it has not seen.
  const isUnseen = random.chance(lacks.includes('steps that met a changed split') ? 0.7 : 0.15);
  if (isUnseen) moveInConsole(hands, 'reshare');
  await (isUnseen ? step(hands, request, label) : perhapsOvertaken(hands, () => step(hands, request, label)));
  if (bad) letCallersCall(hands, 15);
  if (random.chance(0.3)) await pressStale(hands, request);
}
