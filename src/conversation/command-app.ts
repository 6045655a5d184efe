import { lastSegment } from '../google/names.js';
import { Refused } from '../runtime/action.js';
import type { LaneContext } from '../runtime/context.js';
import { defineSpec } from '../runtime/spec.js';
import { listOf } from '../studio/wording.js';
import { say } from '../ui/answers.js';
import { WATCHES } from './boards.js';
import { chosenApp } from './channel-app.js';

const SPEC = defineSpec({ name: 'command-app', uses: ['store', 'policy', 'settings'] });
const MOST_APPS = 100;

export type Apps = [string, ...string[]];

/** The apps that the lane's channel watches. */
export async function watchedIn(lane: LaneContext): Promise<string[]> {
  const { store } = lane.part(SPEC).services;
  return (await lane.persist(() => WATCHES.read(store, lane.place.channel, MOST_APPS))).map(({ app }) => app);
}

/** The apps that the lane's channel is about without asking there: their editors decide in it, or it watches them. */
export async function followedIn(lane: LaneContext): Promise<string[]> {
  const { policy, settings } = lane.part(SPEC).services;
  const decided = policy.rules.apps.filter(({ approvals }) => approvals === lane.place.channel);
  const watched = (await watchedIn(lane)).filter((app) => settings.apps.includes(app));
  return [...new Set([...decided.map(({ name }) => name), ...watched])];
}

/**
 * What a command may mean that names no app. A thread has one app. A channel serves those that it follows and the one
 * that was chosen for it, and only with neither does it fall back on the default.
 */
export async function appsMeant(lane: LaneContext): Promise<Apps> {
  const [{ app, of }, followed, chosen] = await Promise.all([lane.appInUse(), followedIn(lane), chosenApp(lane)]);
  if (of === 'thread') return [app];
  const [first = app, ...others] = new Set([...followed, ...(chosen ? [chosen] : [])]);
  return [first, ...others];
}

/** Refuses to guess among several. */
export function onlyApp(lane: LaneContext, { word, apps }: { word: string; apps: Apps }): string {
  if (apps.length === 1) return apps[0];
  const { policy } = lane.part(SPEC).services;
  const names = apps.map((app) => policy.app(app).shortName ?? lastSegment(app));
  const example = `${lane.place.root ? '@Arc' : '/arc'} ${word} ${names[0]}`;
  throw new Refused(
    say(`This channel serves ${listOf(names, 'conjunction', 10)}, so nothing was done. Name one, as in ${example}.`),
  );
}
