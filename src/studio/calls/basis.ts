import { z } from 'zod';
import { localTime } from '../../ui/blocks.js';
import type { Sample } from './sample.js';
import { SIGN_WORDS, type Trouble } from './signs.js';

/** What a figure about calls rests on: a sample without its calls. */
export const basisSchema = z.object({
  read: z.number(),
  listed: z.number(),
  isWhole: z.boolean(),
  covered: z.object({ from: z.number(), to: z.number() }).optional(),
  unread: z.number(),
});
export type Basis = z.output<typeof basisSchema>;

export function basisOf({ calls, listed, isWhole, covered, unread }: Sample): Basis {
  return { read: calls.length, listed, isWhole, covered, unread };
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

/** "the 200 read, of at least 9,000" */
export function readOf({ read, listed, isWhole }: Basis): string {
  if (isWhole && read === listed) return `the ${callCount(read)}`;
  return `the ${figure(read)} read, of ${isWhole ? '' : 'at least '}${figure(listed)}`;
}

/** What the sample could not reach, in Slack's markup. */
export function gapsIn({ listed, covered, unread }: Basis): string[] {
  const reach =
    covered && listed > 0
      ? `this covers only ${localTime(covered.from)} to ${localTime(covered.to)}`
      : 'the bot could not page as far as this period';
  return [
    ...(covered ? [`Google would not list calls by the hour, so ${reach}.`] : []),
    ...(unread > 0 ? [`${callCount(unread)} could not be read.`] : []),
  ];
}

/** "A tool failed: lookup_order in Billing", as plain text. */
export function troubleText({ sign, agent, tool, guardrail }: Trouble): string {
  const place = [tool ?? guardrail, agent].filter(Boolean).join(' in ');
  return place ? `${SIGN_WORDS[sign]}: ${place}` : SIGN_WORDS[sign];
}
