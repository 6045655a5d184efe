import { SIGNS, type Sign } from '../../../src/sandbox/google/signs.js';
import type { SeenMessage } from '../../../src/sandbox/slack/index.js';
import { TEAM_APPROVALS } from '../production/team.js';
import { threadLinkedIn, type Offer, type State } from '../releases/offers.js';
import type { Stage } from '../stage.js';

// What a reader learns of a rollout from Slack.

const SIGN_WORDS: Record<Sign, string> = {
  handover: 'Handed to a person',
  tool: 'A tool failed',
  guardrail: 'A guardrail fired',
  slow: 'Waited over 3 s',
  code: 'Code was spoken',
};

export interface Count {
  bad: number;
  of: number;
}

/** The split that a release's message says callers get now, in its own words. */
export function splitIn({ text }: SeenMessage): string | undefined {
  return /Callers now get (.+)\.$/m.exec(text)?.[1];
}

/** One sign's figures. `old` is of the time before the release if `isBefore`, and otherwise of the old version beside it. */
export interface Counts {
  sign: Sign;
  fresh: Count;
  old: Count;
  isBefore: boolean;
}

function countOf(words: string): Count {
  const [, bad = 0, of = 0] = /(\d+) of (\d+)/.exec(words.replaceAll(',', '')) ?? [];
  return { bad: Number(bad), of: Number(of) };
}

/** From an alarm, or from the release's message, which can hold two comparisons. */
export function countsIn({ text }: SeenMessage): Counts[] {
  return text.split(/on real calls/i).flatMap((part) =>
    SIGNS.flatMap((sign) => {
      const [, fresh, old] = new RegExp(`${SIGN_WORDS[sign]}: (.+?) against ([^.\\n]+)`).exec(part) ?? [];
      const isBefore = /(against|than) the day before/.test(part);
      return fresh ? { sign, fresh: countOf(fresh), old: countOf(old), isBefore } : [];
    }),
  );
}

function threadOf({ slack }: Stage, { latest, root }: Offer): SeenMessage[] {
  return latest.isCopy ? [] : slack.replies({ channel: latest.message.channel, ts: root });
}

/** The messages that call a release worse: in its thread, and in the approvals channel. */
export function alarmsOf(stage: Stage, request: Offer): { here: SeenMessage[]; copies: SeenMessage[] } {
  const { slack } = stage;
  const isAlarm = ({ text }: SeenMessage): boolean =>
    text.includes(`The release on “${request.deployment}”`) && text.includes('does worse');
  return {
    here: threadOf(stage, request).filter(isAlarm),
    copies: slack.history(TEAM_APPROVALS).filter((each) => isAlarm(each) && threadLinkedIn(each) === request.root),
  };
}

/** The message that a press of Widen or Finish gets. Only one that is done or under way names its share. */
export interface StepMessage {
  ts: string;
  state: State;
  percent?: number;
  text: string;
}

function stateOfStep(text: string): State {
  if (text.includes('widened the release')) return 'done';
  if (/not known whether|Google accepted|failed\. Google said/.test(text)) return 'doubt';
  return text.includes('is widening') ? 'busy' : 'closed';
}

export function stepsOf(stage: Stage, request: Offer): StepMessage[] {
  return threadOf(stage, request)
    .filter(({ fallback }) => fallback.includes(`The rollout on “${request.deployment}”`))
    .map(({ ts, text }) => {
      const share = /the release to (all|\d+)/.exec(text)?.[1];
      return { ts, text, state: stateOfStep(text), percent: share === 'all' ? 100 : Number(share) || undefined };
    });
}
