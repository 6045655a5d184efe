import { CONSOLE_EDITOR, EDITORS, nameOf } from '../production/team.js';
import { emailOf } from '../sign-ins.js';
import type { Hands } from './hands.js';
import { movesOf } from './truth.js';

// What the production app's editors do in the console, behind the bot's back.

const AGENTS = ['agents/front-desk', 'agents/front-desk', 'agents/disputes'];

/** Mostly under an address that the bot can match to its editor, and otherwise under one that it cannot. */
export function editDraft(hands: Hands): void {
  const { stage, random } = hands;
  const { google, production, releases } = stage;
  if (production.app.locked) return;
  const user = random.chance(0.8) ? CONSOLE_EDITOR : hands.pick(EDITORS);
  const address = user === CONSOLE_EDITOR ? emailOf(stage, user) : `${nameOf(user)}.at.home@example.org`.toLowerCase();
  const instruction = `Console edit ${releases.editors.size}.`;
  releases.editors.set(google.change(hands.pick(AGENTS), { instruction }, address, production.app), user);
  hands.count('console edits');
}

/** A release, a move to a version that has served, a split, or a move away and back at once. */
export function moveInConsole(hands: Hands, way = hands.pick(['release', 'release', 'back', 'split', 'wander'])): void {
  const { id, name, stage } = hands;
  const { google, production } = stage;
  const { app } = production;
  if (app.locked) return;
  const moves = movesOf(app).filter(({ deployment }) => deployment === name);
  const [{ version: live }] = moves.at(-1)!.after;
  const served = moves.flatMap(({ after }) => after.map(({ version }) => version));
  const old = way === 'back' && served.findLast((version) => version !== live && app.versions.has(version));
  if (!old) editDraft(hands);
  const version = old || google.saveVersion(`Console ${app.history.length}`, undefined, app);
  google.deploy(id, way === 'split' ? { [live]: 80, [version]: 20 } : version, undefined, app);
  if (way === 'wander') google.deploy(id, live, undefined, app);
  stage.diary.push(`${new Date().toISOString()} console for ${name}: ${way}`);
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
