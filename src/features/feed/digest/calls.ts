import { z } from 'zod';
import { DAY_MS } from '../../../process/timing.js';
import { within } from '../../../process/wait.js';
import type { App } from '../../../studio/app.js';
import {
  basisOf,
  basisSchema,
  callCount,
  figure,
  gapsIn,
  howMany,
  percentOf,
  readOf,
  troubleText,
} from '../../../studio/calls/basis.js';
import { placesOf } from '../../../studio/calls/places.js';
import { logsCalls, sampleCalls, type Sample } from '../../../studio/calls/sample.js';
import { SIGN_WORDS, SIGNS, tally, tallySchema, troubleSchema, type Sign } from '../../../studio/calls/signs.js';
import { MRKDWN } from '../../../studio/wording.js';
import { bullets } from '../wording.js';

const WEEK_MS = 7 * DAY_MS;
/** Of each week. With their lists, both take about what background work may read in a minute. */
const MOST_READ = 125;
const MOST_TROUBLES = 3;

const week = z.object({ basis: basisSchema, tally: tallySchema });
type Week = z.output<typeof week>;

/** A week is absent if its calls were not listed in time. */
export const digestCalls = z.object({
  logsNothing: z.boolean(),
  last: week.optional(),
  before: week.optional(),
  commonest: z.array(z.object({ trouble: troubleSchema, count: z.number() })),
});
export type DigestCalls = z.output<typeof digestCalls>;

/** Somebody who waits for the digest gets what has been read by then. */
async function sampleWeek(app: App, to: number): Promise<Sample | undefined> {
  const enough = new AbortController();
  let soFar: Sample | undefined;
  const sampling = sampleCalls(app, {
    from: to - WEEK_MS,
    to,
    most: MOST_READ,
    onProgress: (sample) => (soFar = sample),
    signal: enough.signal,
  });
  try {
    return app.urgency === 'person'
      ? ((await within(2 * app.timing.optionalReadMs, sampling)) ?? soFar)
      : await sampling;
  } finally {
    enough.abort();
  }
}

function weekOf(sample: Sample | undefined): Week | undefined {
  return sample && { basis: basisOf(sample), tally: tally(sample.calls) };
}

export async function readCalls(app: App): Promise<DigestCalls> {
  const logs = await logsCalls(app);
  const now = app.google.clock.now();
  const [last, before] = await Promise.all([sampleWeek(app, now), sampleWeek(app, now - WEEK_MS)]);
  const commonest = placesOf(last?.calls ?? [])
    .map(({ trouble, calls }) => ({ trouble, count: calls.length }))
    .toSorted((a, b) => b.count - a.count)
    .slice(0, MOST_TROUBLES);
  return { logsNothing: logs === false, last: weekOf(last), before: weekOf(before), commonest };
}

function shareOf({ tally: { signs } }: Week, sign: Sign): string {
  const { bad, of } = signs[sign];
  return of > 0 ? `${percentOf(bad, of)} (${bad} of ${of})` : 'unknown';
}

function callsOf(which: Week | undefined): string {
  if (!which || (!which.basis.isWhole && which.basis.listed === 0)) return 'an unknown number of calls';
  return howMany(which.basis, callCount);
}

export function callLines({ logsNothing, last, before, commonest }: DigestCalls): string[] {
  const unlogged = logsNothing ? ['This app logs no conversations.'] : [];
  if (logsNothing && !last?.basis.listed) return unlogged;
  if (!last) return ['⚠️ The calls could not be listed in time. Try again in a minute.'];
  const count = `These seven days: ${callsOf(last)}. The week before: ${callsOf(before)}.`;
  const gaps = [...gapsIn(last.basis), ...(before ? gapsIn(before.basis).map((gap) => `The week before: ${gap}`) : [])];
  if (last.basis.read === 0) return [count, ...gaps, ...unlogged];
  const earlier = before?.basis.read ? before : undefined;
  const shares = SIGNS.map(
    (sign) => `${SIGN_WORDS[sign]}: ${shareOf(last, sign)}${earlier ? `, before ${shareOf(earlier, sign)}` : ''}`,
  );
  const troubles = commonest.map(
    ({ trouble, count: times }) => `${MRKDWN.text(troubleText(trouble))} (${figure(times)})`,
  );
  return [
    count,
    ...bullets(shares),
    ...(troubles.length > 0 ? ['The commonest troubles:', ...bullets(troubles)] : []),
    `This rests on ${readOf(last.basis)}${earlier ? `, and before on ${readOf(earlier.basis)}` : ''}.`,
    ...gaps,
    ...unlogged,
  ];
}
