import { setTimeout as sleep } from 'node:timers/promises';
import type { Violation } from './check.js';
import type { Random } from './random.js';
import type { ScriptedArc } from './scripted-arc.js';
import { whileSignedIn } from './sign-ins.js';
import type { Stage } from './stage.js';

/** Both watch the app that people share. */
export const FEED_CHANNELS = ['CFEED1', 'CFEED2'];

const NOTICE = 'set this channel to follow';
const MOST_LISTED = 100;

/** The changelog's length once every channel watched. */
const marks = new WeakMap<Stage, number>();

export async function watch(
  stage: Stage,
  channel: string,
  user: string,
  goesOn: () => boolean,
  line = '/arc watch',
): Promise<void> {
  const { slack } = stage;
  slack.addChannel(channel);
  const isSet = () => slack.history(channel).some(({ text }) => text.includes(NOTICE));
  // A watch is refused while Google is out, and a person would type it again.
  while (goesOn() && !isSet()) {
    await whileSignedIn(stage, user, async () => {
      await slack.command(line, { user, channel }).catch(() => undefined);
      await stage.eventually(isSet, 10_000);
    });
  }
}

/** Two colleagues set a watch each. Then tools with names of their own appear in the console, alone and in bursts. */
export async function playFeed(stage: Stage, random: Random, goesOn: () => boolean): Promise<void> {
  const { google, colleagues, work } = stage;
  if (!stage.plays('feed')) return;
  await Promise.all(FEED_CHANNELS.map((channel, index) => watch(stage, channel, colleagues[index], goesOn)));
  if (goesOn()) marks.set(stage, google.app.history.length);
  for (let count = 0; stage.plays('rival-changes') && goesOn(); await sleep(random.between(1_000, 6_000))) {
    for (let left = random.chance(0.2) ? 4 : 1; left > 0; left--) {
      google.change(`tools/feed-${++count}`, { displayName: `Feed tool ${count}` });
      work.add('console edits for the feed');
    }
  }
}

const occurrences = (text: string, wanted: string): number => text.split(wanted).length - 1;

/** Compares each feed with the sandbox's own record. Every change of an item is named once in that item's thread. */
export function* checkFeed(stage: Stage, arc: ScriptedArc): Generator<Violation> {
  const { slack, google } = stage;
  const mark = marks.get(stage);
  if (!stage.plays('feed')) return;
  const found = (detail: string): Violation => ({ kind: 'feed items doubled or missing', detail });
  if (mark === undefined) return yield found('no watch could be set');
  for (const channel of FEED_CHANNELS) {
    const posts = slack.history(channel);
    const stamps = posts.map(({ metadata }) => String((metadata as any)?.event_payload?.stamp).split(':')[1]);
    for (const [index, stamp] of stamps.entries())
      if (stamps.indexOf(stamp) < index) yield found(`${channel} has the item ${stamp} twice`);
    const threads = posts.map((post) =>
      slack
        .replies(post)
        .map(({ text }) => text)
        .join('\n'),
    );
    const all = threads.join('\n');
    // Past these limits an item only counts a change, or names it without its diff.
    const isCut = threads.some((text) => text.includes(`details of ${MOST_LISTED} changes`));
    const isShortened = isCut || all.includes('shortened');
    for (const { entry, cause, isChange } of google.app.history.slice(mark)) {
      const which = `${channel}: entry ${entry.sequenceNumber} (${entry.displayName}, ${entry.createTime})`;
      if (isChange && cause.kind === 'console' && entry.action === 'Create') {
        const times = occurrences(all, `Created tool “${entry.displayName}”`);
        if (times > 1 || (times === 0 && !isCut)) yield found(`${which} is reported ${times} times`);
      } else if (isChange && cause.kind === 'turn') {
        const key = arc.played.find(({ record }) => record === cause.turn)?.key;
        const times = all.match(new RegExp(`^\\+.*in ${key}\\.`, 'gm'))?.length ?? 0;
        const isOwed = !cause.turn.request.answer?.confirmed && !isShortened;
        if (times > 1 || (times === 0 && isOwed)) yield found(`${which} of ${key} is reported ${times} times`);
      }
    }
    stage.work.set(`posts in ${channel}`, posts.length);
  }
}
