import type { World } from '../world.js';
import { addLine } from './changing.js';

export const DAY_MS = 86_400_000;
export const FIRST_RELEASE = 'Saved before a request from Slack, so that its changes can be undone.';

/** Restore points as the first release saved them, under an account that the bot no longer uses. */
export function seedPoints(w: World, count: number, ageDays = 1, labels = {}) {
  const names = Array.from({ length: count }, (_, n) => {
    const createTime = new Date(Date.now() - ageDays * DAY_MS + n).toISOString();
    const all = { displayName: `arc-slack ${createTime}`, description: FIRST_RELEASE, ...labels };
    return Object.assign(w.google.app.saveVersion('old-bot@example.com', all), { createTime }).name;
  });
  // Or the last of them would serve as the next restore point.
  w.google.change('agents/disputes', addLine('Since then'));
  return names;
}

export const held = (w: World, names: string[]) => names.filter((name) => w.google.app.versions.has(name));
