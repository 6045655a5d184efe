import { z } from 'zod';
import { localTime } from '../../ui/blocks.js';
import type { Sample } from './sample.js';
import { SIGN_WORDS, type Trouble } from './signs.js';
import { periodSchema } from './spread.js';

/** What a figure about calls rests on: a sample without its calls. */
export const basisSchema = z.object({
  read: z.number(),
  listed: z.number(),
  isWhole: z.boolean(),
  estimate: z.number().optional(),
  covered: periodSchema.optional(),
  unread: z.number(),
  running: z.number(),
});
export type Basis = z.output<typeof basisSchema>;

export function basisOf({ calls, listed, isWhole, estimate, covered, unread, running }: Sample): Basis {
  return { read: calls.length, listed, isWhole, estimate, covered, unread, running };
}

export function figure(count: number): string {
  return count.toLocaleString('en');
}

/** "22%", or "0.4%". Only none is 0%, and only all are 100%. */
export function percentOf(bad: number, of: number): string {
  if (bad === 0) return '0%';
  const percent = (100 * bad) / of;
  return `${percent < 1 ? Number(percent.toPrecision(1)) : Math.min(Math.round(percent), bad < of ? 99 : 100)}%`;
}

export function callCount(count: number): string {
  return `${figure(count)} ${count === 1 ? 'call' : 'calls'}`;
}

/** To a step of 4 to 10% of the number, which is about what an estimate is off by. */
function rounded(estimate: number, least: number): number {
  const power = 10 ** Math.floor(Math.log10(estimate));
  const step = Math.max(1, (power / 10) * (estimate < 2 * power ? 1 : estimate < 5 * power ? 2 : 5));
  return step * Math.max(Math.round(estimate / step), Math.ceil(least / step));
}

/** "700", "about 42,000" or "at least 1,200", or with `callCount` "700 calls". */
export function howMany({ listed, isWhole, estimate }: Basis, written = figure): string {
  if (isWhole) return written(listed);
  return estimate ? `about ${written(rounded(estimate, listed))}` : `at least ${written(listed)}`;
}

/** "the 200 read, of about 9,000" */
export function readOf(basis: Basis): string {
  const { read, listed, isWhole } = basis;
  if (isWhole && read === listed) return read === 1 ? 'the only call' : `the ${callCount(read)}`;
  return `the ${read === 1 ? 'only call' : figure(read)} read, of ${howMany(basis)}`;
}

/** What the sample could not reach, in Slack's markup. */
export function gapsIn({ listed, covered, unread, running }: Basis): string[] {
  const reach =
    covered && listed > 0
      ? `this covers only ${localTime(covered.from)} to ${localTime(covered.to)}`
      : 'the bot could not page as far as this period';
  return [
    ...(covered ? [`Google would not list calls by the hour, so ${reach}.`] : []),
    ...(unread > 0 ? [`${callCount(unread)} could not be read.`] : []),
    ...(running > 0 ? [`${callCount(running)} may still be running, and could yet show a sign.`] : []),
  ];
}

/** "A tool failed: lookup_order in Billing", as plain text. */
export function troubleText({ sign, agent, tool, guardrail }: Trouble): string {
  // Nearly every handover is by this built-in tool, so its name says nothing.
  const what = tool === 'end_session' ? undefined : (tool ?? guardrail);
  return `${SIGN_WORDS[sign]}${what ? `: ${what}` : ''}${agent ? ` in ${agent}` : ''}`;
}
