import { ROOT_AGENT } from '../../../src/sandbox/google/agent.js';
import { BAD_LINES } from '../../../src/sandbox/google/signs.js';
import { CONSOLE_EDITOR, EDITORS, nameOf } from '../production/team.js';
import { flawsOf, PLAIN_SIGNS } from '../rollouts/calls.js';
import { emailOf } from '../sign-ins.js';
import type { Hands } from './hands.js';
import { movesOf, servedAt } from './truth.js';

// What the production app's editors do in the console, behind the bot's back.

const AGENTS = ['agents/front-desk', 'agents/front-desk', 'agents/disputes'];

/** Mostly under an address that the bot can match to its editor, and otherwise under one that it cannot. */
export function editDraft(hands: Hands, isBad = false): void {
  const { stage, random } = hands;
  const { google, production, releases } = stage;
  if (production.app.locked) return;
  const user = random.chance(0.8) ? CONSOLE_EDITOR : hands.pick(EDITORS);
  const address = user === CONSOLE_EDITOR ? emailOf(stage, user) : `${nameOf(user)}.at.home@example.org`.toLowerCase();
  const known = servedAt(production.app, hands.name).flatMap(({ version }) => flawsOf(production.app, version));
  const flaw = isBad ? ` ${BAD_LINES[hands.pick(PLAIN_SIGNS.filter((sign) => !known.includes(sign)))]}` : '';
  const instruction = `Console edit ${releases.editors.size}.${flaw}`;
  const agent = isBad ? ROOT_AGENT : hands.pick(AGENTS);
  releases.editors.set(google.change(agent, { instruction }, address, production.app), user);
  hands.count('console edits');
}

const WAYS = ['release', 'release', 'back', 'split', 'wander', 'reshare'] as const;

/** A release, a move to a version that has served, a split, a move away and back at once, or other shares in a split. */
export function moveInConsole(hands: Hands, way: (typeof WAYS)[number] = hands.pick(WAYS)): void {
  const { id, name, stage } = hands;
  const { google, production } = stage;
  const { app } = production;
  if (app.locked) return;
  const moves = movesOf(app).filter(({ deployment }) => deployment === name);
  const [{ version: live }, tried] = moves.at(-1)!.after;
  stage.diary.push(`${new Date().toISOString()} console for ${name}: ${way}`);
  if (way === 'reshare' && tried) {
    const percent = hands.pick([5, 20, 30].filter((each) => each !== tried.percent));
    google.deploy(id, { [live]: 100 - percent, [tried.version]: percent }, undefined, app);
    return hands.count('console changes of a split');
  }
  const served = moves.flatMap(({ after }) => after.map(({ version }) => version));
  const old = way === 'back' && served.findLast((version) => version !== live && app.versions.has(version));
  if (!old) editDraft(hands);
  const version = old || google.saveVersion(`Console ${app.history.length}`, undefined, app);
  google.deploy(id, way === 'split' ? { [live]: 80, [version]: 20 } : version, undefined, app);
  if (way === 'wander') google.deploy(id, live, undefined, app);
  hands.count(way === 'split' ? 'console splits' : 'console moves');
}

/** Sometimes the deployment moves while the work goes on: at once, or as late as when the bot's own call arrives. */
export async function perhapsOvertaken(hands: Hands, work: () => Promise<void>): Promise<void> {
  const { google } = hands.stage;
  const when = hands.random.draw({ first: 0.1, last: 0.1 });
  function overtake({ method, name }: { method: string; name: string }): void {
    if (method !== 'deployments.patch' || !name.endsWith(`/${hands.id}`)) return;
    google.off('call', overtake);
    hands.count('calls overtaken in the console');
    moveInConsole(hands);
  }
  if (when === 'first') moveInConsole(hands);
  if (when === 'last') google.on('call', overtake);
  await work().finally(() => google.off('call', overtake));
}
