import { expect } from 'vitest';
import { changing } from '../bot/changing.js';
import { world, type World, type WorldOptions } from '../world.js';

export const FEED = { user: 'UEDITOR', channel: 'CFEED' };

export function quick(options: WorldOptions = {}): WorldOptions {
  return { ...options, google: { script: changing, ...options.google }, timing: { feedMs: 80, ...options.timing } };
}

/** What a channel holds, apart from the bot's word that a watch was set. */
export const items = (w: Pick<World, 'slack'>, channel = 'CFEED') =>
  w.slack.history(channel).filter(({ text }) => !text.includes('set this channel to follow'));

export async function item(w: Pick<World, 'slack'>, wanted: string, channel = 'CFEED') {
  await expect
    .poll(() =>
      items(w, channel)
        .map(({ text }) => text)
        .join('\n'),
    )
    .toContain(wanted);
  return items(w, channel).findLast(({ text }) => text.includes(wanted))!;
}

export async function watch({ slack }: Pick<World, 'slack'>, line = '/arc watch', { user, channel } = FEED) {
  if (!slack.channels.has(channel)) slack.addChannel(channel);
  const notices = () => slack.history(channel).filter(({ text }) => text.includes('to follow')).length;
  const before = notices();
  await slack.command(line, { user, channel });
  await expect.poll(notices).toBe(before + 1);
}

/** A bot with #feed watching the default app. */
export async function watching(options?: WorldOptions) {
  const w = await world(quick(options));
  await watch(w);
  return w;
}

/** Waits until the feed has looked a few times more, so that whatever it would have said is said. */
export async function looked(w: Pick<World, 'callsTo'>, times = 4) {
  const reads = () => w.callsTo('evaluationRuns.list').length;
  await expect.poll(reads).toBeGreaterThanOrEqual(reads() + times);
}
