import type { SeenMessage, SlackSandbox } from '../slack/index.js';
import type { TourStep } from './protocol.js';
import { TOURS, type Step, type Tour } from './tours.js';

// A tour keeps no state: its step follows from what Slack shows.

const EDITORS = ['ULEAD', 'UEDITOR'];

function shownBy(messages: SeenMessage[]): string {
  return JSON.stringify(messages.filter(({ fromBot }) => fromBot).map(({ blocks }) => blocks));
}

/** The bot begins a thread for somebody with their name. */
function askerOf(slack: SlackSandbox, { fromBot, user, fallback }: SeenMessage): string | undefined {
  const [first] = /\w+/.exec(fallback) ?? [];
  return fromBot ? [...slack.people.values()].find(({ name }) => name === first)?.id : user;
}

function whoTakes(slack: SlackSandbox, { by }: Step, root: SeenMessage | undefined): TourStep['by'] {
  const asker = by && root && askerOf(slack, root);
  const person = slack.people.get((asker && by === 'approver' ? EDITORS.find((id) => id !== asker) : asker) ?? '');
  return person && { id: person.id, name: person.name };
}

function stepOf(slack: SlackSandbox, user: string, { title, channel, threads, steps }: Tour): TourStep | undefined {
  const history = slack.channels.has(channel) ? slack.history(channel) : [];
  const roots = threads.map((begins) => history.findLast(({ fallback }) => begins.test(fallback)));
  const shown = roots.map((root) => (root ? shownBy(slack.replies(root)) : ''));
  const answers = shownBy(slack.ephemerals(user).filter((each) => each.channel === channel));
  const isShown = ({ after, seenIn }: Step): boolean =>
    after.test(seenIn === undefined ? answers : (shown[seenIn] ?? ''));
  // Anybody may compare two apps, so a private answer counts only once the step before it is due.
  const at = steps.findLastIndex(
    (step, index) => isShown(step) && (step.seenIn !== undefined || isShown(steps[index - 1] ?? step)),
  );
  const step = steps[at];
  if (!step) return undefined;
  const root = roots[step.seenIn ?? -1];
  return {
    title,
    number: at + 1,
    of: steps.length,
    text: step.text,
    sends: step.sends,
    by: whoTakes(slack, step, root),
    channel,
    root: root?.ts,
    roots: roots.flatMap((each) => each?.ts ?? []),
  };
}

/** Where each tour that has begun stands, for this person. */
export function tourSteps(slack: SlackSandbox, user: string): TourStep[] {
  return TOURS.flatMap((tour) => stepOf(slack, user, tour) ?? []);
}
