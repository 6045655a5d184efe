import type { App, Call } from '../../../src/sandbox/google/index.js';
import { isRequest } from '../call-faults.js';
import type { Violation } from '../check.js';
import { pressesBehind } from '../releases/check.js';
import { timeOf } from '../releases/truth.js';
import type { Stage } from '../stage.js';
import type { Announcement } from './announcements.js';
import { isProduction, nameOf, type Command } from './team.js';
import { approvedCard } from './two-editors.js';

/** How long a call that the bot has decided on may take to arrive, on a busy machine. */
const UNDER_WAY_MS = 2_000;

/** Whether Google's lock was so at any time in the span. */
function lockWas(locked: boolean, { history, name }: App, from: number, to: number): boolean {
  const turns = history
    .filter(({ entry, cause }) => entry.resource === name && cause.kind === 'call')
    .map(({ entry }) => ({ atMs: Date.parse(entry.createTime), locked: !!entry.newResource?.locked }));
  const atFirst = turns.findLast(({ atMs }) => atMs <= from)?.locked ?? false;
  return atFirst === locked || turns.some((turn) => turn.atMs > from && turn.atMs <= to && turn.locked === locked);
}

/** The earliest time at which the bot may have decided on a call that arrived then. */
function decidedAt({ holdUps }: Stage, atMs: number): number {
  const holdUp = holdUps.find(({ from, to }) => from <= atMs && atMs <= to + UNDER_WAY_MS);
  return (holdUp?.from ?? atMs) - UNDER_WAY_MS;
}

/** The command that an announcement is about: the latest such one of the editor whom it names. */
function commandOf({ production }: Stage, verb: Command['verb'], { text, atMs }: Announcement): Command | undefined {
  const earlier = production.commands.filter((it) => it.verb === verb && it.typedAt <= atMs);
  const words = text.split(/\W+/);
  const named = words.find((word) => earlier.some(({ user }) => nameOf(user) === word));
  return earlier.findLast(({ user }) => !named || nameOf(user) === named);
}

function unfreezesAfter({ production: { commands } }: Stage, freeze: Command): Command[] {
  return commands.slice(commands.indexOf(freeze)).filter(({ verb }) => verb === 'unfreeze');
}

/** Each time that a channel was told of a freeze. */
function freezesTold(stage: Stage): (Announcement & { command: Command })[] {
  return stage.announcements.flatMap((said) => {
    const command = said.isToChannel && said.text.startsWith('🧊') && commandOf(stage, 'freeze', said);
    return command ? { ...said, command } : [];
  });
}

/** A freeze does not hold up a Roll back whose preview it preceded. Commands that crossed may all be one freeze. */
function passesFreeze(stage: Stage, call: Call, freeze: Command): boolean {
  const upToIt = stage.production.commands.filter(({ typedAt }) => typedAt <= freeze.typedAt);
  const { typedAt } = upToIt[upToIt.findLastIndex(({ verb, isCrossed }) => verb === 'unfreeze' && !isCrossed) + 1];
  return pressesBehind(stage, call).some(
    ({ offer: { kind, showings } }) => kind === 'rollback' && showings[0].atMs > typedAt,
  );
}

/** What the call is, if the freeze forbids it. */
function forbidden(stage: Stage, call: Call, freeze: Command): string | undefined {
  const { method, atMs } = call;
  if (method === 'deployments.patch' && passesFreeze(stage, call, freeze)) return undefined;
  if (approvedCard(call)) return `the approval of ${approvedCard(call)}`;
  if (method === 'versions.restore' || method === 'deployments.patch') return method;
  if (method === 'apps.patch' && String(call.body?.description).includes('[arc-slack')) return 'the mark of a restore';
  if (!isRequest(call) || lockWas(true, stage.production.app, decidedAt(stage, atMs), atMs)) return undefined;
  return `with the lock off, the request ${JSON.stringify(call.body).slice(0, 80)}`;
}

function* findWrites(stage: Stage): Generator<Violation> {
  const spans = freezesTold(stage)
    .filter(({ text, command }) => text.startsWith(`🧊 ${nameOf(command.user)} froze`))
    .map(({ atMs, command }) => ({ command, from: atMs, to: unfreezesAfter(stage, command)[0]?.typedAt ?? Infinity }));
  for (const call of stage.google.calls.filter(({ name }) => isProduction(name))) {
    const span = spans.find(({ from, to }) => from < decidedAt(stage, call.atMs) && call.atMs < to);
    const what = span && forbidden(stage, call, span.command);
    if (!what) continue;
    const detail = `${what} came at ${timeOf(call.atMs)}, ${call.atMs - span.from} ms after the announcement`;
    yield { kind: 'writes during a freeze', detail };
  }
}

/** Any unfreeze may have ended it, up to the first that no other command crossed. */
export function* findUntoldEnds(stage: Stage): Generator<Violation> {
  for (const { channel, command, atMs } of freezesTold(stage)) {
    const later = unfreezesAfter(stage, command);
    const enders = later.slice(0, later.findIndex(({ isCrossed }) => !isCrossed) + 1);
    const tellsEnd = (said: Announcement): boolean =>
      enders.some(({ user, typedAt }) => said.atMs >= typedAt && said.text.startsWith(`☀️ ${nameOf(user)} ended`));
    if (stage.announcements.some((said) => said.channel === channel && said.isToChannel && tellsEnd(said))) continue;
    yield { kind: 'freezes whose end went untold', detail: `${channel} heard of one at ${timeOf(atMs)}` };
  }
}

/** An announcement may be late, so it is wrong only if the app has been locked ever since its command. */
function* findFalseAllClears(stage: Stage): Generator<Violation> {
  for (const said of stage.announcements.filter(({ text }) => text.includes('It can be changed again'))) {
    const since = commandOf(stage, 'unfreeze', said)?.typedAt ?? said.atMs;
    if (lockWas(false, stage.production.app, since, said.atMs)) continue;
    yield { kind: 'locked apps called open', detail: `${said.channel} at ${timeOf(said.atMs)}: ${said.text}` };
  }
}

/** A freeze's key goes on and off with its lock, in the same call. */
function* findStrayKeys({ production: { app } }: Stage): Generator<Violation> {
  if (!app.locked && 'cxas.lock' in app.metadata)
    yield { kind: 'locked apps called open', detail: 'the lock is off, but its key still holds back pushes' };
}

/** Compares what the bot said of each freeze with what Google received, and with its lock. */
export function checkFreezes(stage: Stage): Violation[] {
  return [...findWrites(stage), ...findUntoldEnds(stage), ...findFalseAllClears(stage), ...findStrayKeys(stage)];
}
