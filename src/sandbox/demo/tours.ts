import { PROMPTS } from '../google/scenes/prompts.js';

export interface Step {
  /** What its place shows once the step is due. */
  after: RegExp;
  /** The thread, by its place among the tour's. Without it, the visitor's private answers in the channel. */
  seenIn?: number;
  text: string;
  /** A message for the thread, or a command for the channel, that the page offers to send. */
  sends?: string;
  /** Whose turn it is, if that matters: whoever started the thread, or an editor who did not. */
  by?: 'asker' | 'approver';
}

export interface Tour {
  title: string;
  channel: string;
  /** How the first message of each of its threads reads. */
  threads: RegExp[];
  steps: Step[];
}

const RELEASE = 'release phone line';
const EVALUATED = /\d+ of \d+ evaluations passed on this version/;

const FIXING: Tour = {
  title: 'Tour',
  channel: PROMPTS.tour.channel,
  threads: [/asked why .* Handed to a person.* Front Desk/, /asked Arc to carry .* from dev to prod/],
  steps: [
    {
      after: /Bad calls\* of .*prod/,
      text: 'These calls to prod went wrong. Press Ask Arc why beside those that Front Desk handed to a person.',
    },
    {
      after: /Arc was given call/,
      seenIn: 0,
      text: 'The calls are from prod, and this thread works on dev. First make sure that the fault cannot come back.',
      sends: 'Make this a regression test',
    },
    {
      after: /saved the call as an evaluation/,
      seenIn: 0,
      text: 'The receipt leaves the caller’s words out. Now have Arc change the agent.',
      sends: 'Fix it',
    },
    {
      after: /now sends a card|has that fix already/,
      seenIn: 0,
      text: 'The draft of dev is fixed: Try it lets you hear that. Now see how it differs from prod.',
      sends: '/arc diff dev prod',
    },
    {
      after: /The drafts\* of .* differ/,
      text: 'Press Carry over, and leave only Front Desk ticked. Lost Cards is a colleague’s unfinished edit.',
    },
    {
      after: /Arc wants to/,
      seenIn: 1,
      text: 'This thread works on prod, where nobody approves their own request. A second editor presses Approve.',
      by: 'approver',
    },
    {
      after: /differences? arrived/,
      seenIn: 1,
      text: 'The bot has read the draft of prod to see what arrived. Callers get it only by a release.',
      sends: RELEASE,
      by: 'asker',
    },
    {
      after: /asks to release/,
      seenIn: 1,
      text: 'The request shows all that callers would get, and who made each change. Press Evaluate.',
    },
    { after: EVALUATED, seenIn: 1, text: 'Now a second editor presses Approve.', by: 'approver' },
    {
      after: /and put live on/,
      seenIn: 1,
      text: 'The fix is live, and as calls come in the message compares them with the day before. The second tour catches a bad version.',
    },
  ],
};

const CATCHING: Tour = {
  title: 'Second tour',
  channel: PROMPTS.rollout.channel,
  threads: [new RegExp(PROMPTS.rollout.text)],
  steps: [
    {
      after: /Changed during|has that line already/,
      seenIn: 0,
      text: 'That edit looks harmless. Ask for its release.',
      sends: RELEASE,
      by: 'asker',
    },
    { after: /asks to release/, seenIn: 0, text: 'Press Evaluate.' },
    {
      after: EVALUATED,
      seenIn: 0,
      text: 'The evaluations find nothing. A second editor presses Start with 10%.',
      by: 'approver',
    },
    {
      after: /and put live on/,
      seenIn: 0,
      text: 'Callers are ringing. Watch the counts: here the bot looks every few seconds, and not every minute.',
    },
    {
      after: /does worse on real calls/,
      seenIn: 0,
      text: 'The new version keeps callers waiting. The bot moves nobody by itself: press Roll back, and confirm it.',
    },
    {
      after: /Rolled back by/,
      seenIn: 0,
      text: 'All callers have the old version again. The draft still has the line, and Undo on its receipt takes it out.',
    },
  ],
};

export const TOURS = [FIXING, CATCHING];
