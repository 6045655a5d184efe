import { setTimeout as sleep } from 'node:timers/promises';
import { answersTo } from '../answers.js';
import type { Stage } from '../stage.js';
import type { Visit } from '../visit.js';
import { TEAM_APPROVALS } from './team.js';

const REACTION_MS = 10_000;

/** Presses something, and waits until `shows` or the bot answers in private. */
export async function press(
  visit: Visit,
  user: string,
  act: () => Promise<unknown>,
  shows: () => unknown,
): Promise<void> {
  const { stage, conversation } = visit;
  const answers = () =>
    answersTo(stage.slack, user).filter(
      ({ threadTs, channel }) => threadTs === conversation.root.ts || channel === TEAM_APPROVALS,
    ).length;
  const before = answers();
  await act();
  await stage.eventually(() => shows() || answers() > before, REACTION_MS);
}

/** Waits until the person has no other form to see to. */
export async function withForm(
  { production: { atForm } }: Stage,
  user: string,
  act: () => Promise<void>,
): Promise<void> {
  while (atForm.has(user)) await sleep(50);
  atForm.add(user);
  await act().finally(() => atForm.delete(user));
}

/**
 * Tries until something comes of it. Undefined after `most` tries, not counting those that met a freeze or an outage.
 * People go on trying during a freeze, so that it has something to hold back.
 */
export async function insist<T>(
  { stage }: Visit,
  most: number,
  attempt: (count: number) => Promise<T | undefined>,
): Promise<T | undefined> {
  const { production } = stage;
  for (let count = 0, left = most; left > 0; count++) {
    const [triedAt, wasFrozen] = [Date.now(), production.mayBeFrozen];
    const result = await attempt(count);
    if (result) return result;
    const metFreeze = wasFrozen || production.mayBeFrozen || (production.commands.at(-1)?.typedAt ?? 0) > triedAt;
    if (metFreeze) stage.work.add('production: tries that met a freeze');
    else if (!stage.wasOutSince(triedAt)) left--;
    await sleep(metFreeze ? 1_500 : 500);
    await stage.eventually(() => stage.outages === 0);
  }
  return undefined;
}
