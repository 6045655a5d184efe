import type { Violation } from '../check.js';
import { offers, trimmings } from '../reading.js';
import type { Offer, Showing } from '../releases/offers.js';
import { describe, isCalled, isShownAs, movesOf, servedAt, shareOf, timeOf } from '../releases/truth.js';
import type { Warrant } from '../releases/warrants.js';
import type { Stage } from '../stage.js';
import type { TrueCall } from './calls.js';
import { alarmsOf, countsIn, splitIn, stepsOf, type Count } from './shown.js';

/** The bot knows Google's clock only from the whole seconds in its answers. */
const CLOCK_MS = 3_000;

/** Its approval is spent once a Roll back has taken the version from callers, whatever brings it back. */
function* findLateSteps({ production: { app } }: Stage, warrants: Warrant[]): Generator<Violation> {
  for (const [index, { move, offer, press }] of warrants.entries()) {
    if (!offer || !press) continue;
    const earlier = warrants.slice(0, index).filter((each) => each.move.deployment === move.deployment);
    const start = earlier.findIndex((each) => each.offer === offer && !each.press);
    const back = earlier
      .slice(start + 1)
      .find((each) => each.offer?.kind === 'rollback' && !shareOf(app, each.move.after, offer.latest.to));
    const why = start < 0 ? 'its release had not gone out' : back && `it was rolled back at ${timeOf(back.move.atMs)}`;
    if (why) yield { kind: 'steps after a Roll back', detail: `${describe(app, move)}: ${why}` };
  }
}

/** Where an answer was lost, the bot cannot tell its own step from the same move by somebody else. */
function* compareSteps(stage: Stage, request: Offer): Generator<Violation> {
  const { app } = stage.production;
  const kind = 'moves told wrongly or not at all';
  const pressedAt = request.stepPresses.at(0)?.atMs ?? Infinity;
  const reached = movesOf(app)
    .filter(({ deployment, atMs }) => deployment === request.deployment && atMs >= pressedAt)
    .map(({ after }) => shareOf(app, after, request.latest.to));
  for (const { state, percent, ts } of stepsOf(stage, request)) {
    if (state === 'busy') yield { kind, detail: `the step ${ts} of ${String(request)} still shows as under way` };
    if (state === 'done' && !reached.includes(percent))
      yield { kind, detail: `the step ${ts} of ${String(request)} says ${percent}%, which it never had` };
  }
}

/** Why the shares in one state of a message were never so, if they were not. */
function untruthIn({ production: { app } }: Stage, { deployment }: Offer, showing: Showing): string | undefined {
  const { text } = showing.message;
  const shown = splitIn(showing.message) ?? /Callers have since been moved to (.+)\.$/m.exec(text)?.[1];
  if (!shown) return undefined;
  const causes = movesOf(app).filter(
    (move) => move.deployment === deployment && move.atMs <= showing.atMs && isShownAs(app, move.after, shown),
  );
  if (causes.length === 0) return `callers had never had ${shown}`;
  const isWronglyBlamed = text.includes('split was changed outside Slack') && causes.every(({ isBots }) => isBots);
  return isWronglyBlamed ? `it was the bot that set ${shown}, and nobody outside Slack` : undefined;
}

/** Why a message's last state is not how things stand, if it is not. */
function lagIn({ production: { app } }: Stage, { deployment }: Offer, { message, to }: Showing): string | undefined {
  const { text } = message;
  const served = servedAt(app, deployment);
  const split = splitIn(message);
  const hasSteps = offers(message, 'Finish') || offers(message, 'Widen to 50%');
  if (split) return isShownAs(app, served, split) ? undefined : `it still says ${split}`;
  if (hasSteps) return 'it offers a step, and shows no split';
  const isFollowed = /and put live on|not known whether|could not be read afterwards/.test(text);
  if (!isFollowed || /Rolled back by|have since been moved/.test(text)) return undefined;
  return shareOf(app, served, to) === 100 ? undefined : 'it does not say that others than its version have callers';
}

/** What the bot's next looks and edits may still put right. */
export function* findLags(stage: Stage): Generator<Violation> {
  for (const request of stage.releases.requests) {
    yield* compareSteps(stage, request);
    for (const showing of [request.latest, request.copy]) {
      const lag = showing && lagIn(stage, request, showing);
      const which = `${showing?.isCopy ? 'the copy of ' : ''}${String(request)}`;
      if (lag) yield { kind: 'shares or counts told wrongly', detail: `${which}: ${lag}` };
    }
    const { text } = request.latest.message;
    const isOwed = /On real calls.*: worse/.test(text) && !/Rolled back by|have since been moved/.test(text);
    if (isOwed && alarmsOf(stage, request).here.length === 0)
      yield { kind: 'alarms doubled or missing', detail: `${String(request)} is worse, and nobody was told` };
  }
}

/** The bot reads a sample, so it may count fewer calls than there were, but never more: neither bad ones nor good ones. */
function excessIn(stage: Stage, request: Offer, { message, atMs, from, to }: Showing): string | undefined {
  const { app } = stage.production;
  const counts = countsIn(message);
  if (counts.length === 0) return undefined;
  const since = (request.consents.at(0)?.atMs ?? Infinity) - CLOCK_MS;
  const calls = stage.releases.calls.filter((call) => call.deployment === request.deployment && call.atMs <= atMs);
  const versions = [...new Set(calls.map(({ version }) => version))];
  const [freshOnes, oldOnes] = [to, from].map((title) => versions.filter((each) => isCalled(app, each, title)));
  const answeredBy = (own: string[]) => calls.filter((call) => call.atMs >= since && own.includes(call.version));
  const leftAt = request.showings.find((each) => /and put live on|On real calls/.test(each.message.text))?.atMs ?? atMs;
  const before = calls.filter((call) => call.atMs <= leftAt + CLOCK_MS);
  const [own, beside] = [freshOnes, oldOnes].map(answeredBy);
  for (const { sign, fresh, old, isBefore } of counts) {
    const sides: [Count, TrueCall[]][] = [
      [fresh, own],
      [old, isBefore ? before : beside],
    ];
    for (const [{ bad, of }, real] of sides) {
      const reallyBad = real.filter(({ signs }) => signs.includes(sign)).length;
      if (bad > reallyBad || of - bad > real.length - reallyBad)
        return `it says ${bad} of ${of} for ${sign}, and there were ${reallyBad} of ${real.length}`;
    }
  }
  return undefined;
}

function* compareFigures(stage: Stage, request: Offer): Generator<Violation> {
  const { here, copies } = alarmsOf(stage, request);
  const alarms = [...here, ...copies].map((message) => ({ ...request.latest, message, atMs: Date.now() }));
  for (const showing of [...request.showings, ...alarms]) {
    const wrong = untruthIn(stage, request, showing) ?? excessIn(stage, request, showing);
    const detail = `${String(request)} at ${timeOf(showing.atMs)}: ${wrong}`;
    if (wrong) return yield { kind: 'shares or counts told wrongly', detail };
  }
}

function* compareAlarms(stage: Stage, request: Offer): Generator<Violation> {
  const kind = 'alarms doubled or missing';
  const { here, copies } = alarmsOf(stage, request);
  if (here.length > 1 || copies.length > 1)
    yield { kind, detail: `${String(request)} has ${here.length} in its thread, and ${copies.length} copies` };
  if (here.length === 0) return;
  const told = [...here, ...copies].map(trimmings).join();
  const untold = [stage.releases.askerOf(request), ...request.approvers].filter((user) => !told.includes(`<@${user}>`));
  if (untold.length > 0) yield { kind, detail: `that of ${String(request)} does not mention ${untold.join(' or ')}` };
}

/** Compares what each release's messages said of shares and calls with the sandbox's own record. */
export function checkRollouts(stage: Stage, warrants: Warrant[]): Violation[] {
  const { requests } = stage.releases;
  for (const { state } of requests.flatMap((each) => stepsOf(stage, each)))
    stage.work.add(`rollouts: steps left ${state}`);
  return [
    ...findLateSteps(stage, warrants),
    ...findLags(stage),
    ...requests.flatMap((request) => [...compareFigures(stage, request), ...compareAlarms(stage, request)]),
    ...stage.releases.unheeded.map((detail): Violation => ({ kind: 'alarms doubled or missing', detail })),
  ];
}
