import type { SeenMessage } from '../../src/sandbox/slack/index.js';
import { isLateAnswer } from './answers.js';
import { FEED_CHANNELS } from './feed.js';
import type { Conversation } from './visit.js';
import { APPROVALS, checkCopies } from './copies.js';
import { TEAM_APPROVALS, TEAM_CHANNEL, TEAM_CHANNELS } from './production/team.js';
import { awaitsSignIn, isAboutRemoval, offers, repliesIn, shows, trimmings, type Reply } from './reading.js';
import { RELEASE_CHANNEL, RELEASE_FEED } from './releases/record.js';
import type { Played, ScriptedArc } from './scripted-arc.js';
import type { Stage } from './stage.js';

export const KINDS = [
  'requests sent twice',
  'accepted messages without an outcome',
  'replies that differ',
  'files doubled or missing',
  'stranded Stop buttons',
  'withdrawn requests that ran',
  'posts outside their thread',
  'changes not accounted for once',
  'changes under the wrong name',
  'copies that differ from their card',
  'feed items doubled or missing',
  'calls under the wrong token',
  'forbidden approvals',
  'moves that nobody approved',
  'moves without the needed editors',
  'moves told wrongly or not at all',
  'deployments with two open requests',
  'needed versions tidied',
  'shares larger than approved',
  'steps after a Roll back',
  'shares or counts told wrongly',
  'alarms doubled or missing',
  "callers' words kept or shown",
  'too little of releases and rollouts',
  'writes during a freeze',
  'restores and moves sent twice',
  'freezes not as last typed',
  'freezes whose end went untold',
  'locked apps called open',
  'crashes and overlapping turns',
] as const;

export interface Violation {
  kind: (typeof KINDS)[number];
  detail: string;
  conversation?: Conversation;
}

type Finding = [kind: Violation['kind'], detail: string];

function turnOf({ pages }: Reply, turns: Played[]): Played | undefined {
  return turns.find(({ heading }) => pages[0]?.split('\n')[0] === heading);
}

function* compareReplies(replies: Reply[], turns: Played[]): Generator<Finding> {
  let previous = -1;
  for (const reply of replies) {
    const { pages, ending, last } = reply;
    const isPartial = ending === 'stopped' || ending === 'failed';
    if (isPartial && pages.length === 0) continue;
    const turn = turnOf(reply, turns);
    if (!turn) {
      yield ['replies that differ', `the reply at ${last.ts} is no answer of Arc's`];
      continue;
    }
    const isEqual = isPartial
      ? [turn.record.text, ...turn.drafts].some((text) => shows(pages, text, true))
      : ending === 'answered' && turn.record.outcome === 'COMPLETED' && shows(pages, turn.record.text);
    if (!isEqual) yield ['replies that differ', `${turn.heading} (${ending}, at Arc ${turn.record.outcome})`];
    if (turn.record.outcome === 'COMPLETED' && (offers(last, 'Retry') || trimmings(last).includes('Retried by')))
      yield ['replies that differ', `${turn.heading} offers Retry, although Arc completed it`];
    if (turns.indexOf(turn) <= previous) yield ['replies that differ', `${turn.heading} is repeated or out of order`];
    // The whole answer follows once its person has signed in again.
    if (!awaitsSignIn(reply)) previous = turns.indexOf(turn);
  }
}

function* findOutcomes(conversation: Conversation, messages: SeenMessage[], turns: Played[]): Generator<Finding> {
  const kind = 'accepted messages without an outcome';
  const replies = repliesIn(messages);
  const shown = new Set(replies.map((reply) => turnOf(reply, turns)?.key));
  const notes = messages.map(trimmings).join();
  const owed = new Set([...conversation.accepted, ...turns.map((turn) => turn.key)]);
  const open = [...owed].filter(
    (key) => !shown.has(key) && !conversation.excused.includes(key) && !notes.includes(`${key}”`),
  );
  // A reply that failed or was stopped before any text does not say whose it is. One that was retried is spent.
  const reasons = replies.filter(
    ({ pages, ending, last }) =>
      pages.length === 0 && ending !== 'answered' && !/Retried by|waits for that/.test(trimmings(last)),
  );
  if (open.length > reasons.length) yield [kind, `${open.join(', ')}, with ${reasons.length} reasons given`];
  else if (notes.includes('⏳')) yield [kind, 'something still shows as running'];
  else for (const what of conversation.missed) yield [kind, `waited in vain for ${what}`];
}

function* findWithdrawn({ withdrawn }: Conversation, turns: Played[]): Generator<Finding> {
  for (const key of withdrawn) {
    const isIn = ({ record }: Played): boolean => new RegExp(`${key}\\b`).test(record.request.message);
    if (turns.some(isIn)) yield ['withdrawn requests that ran', key];
  }
}

/** Outside threads, the bot has only confirmed the choice of an app, announced freezes, begun threads for commands, and used people's DMs for late answers, a removal or a sign-in. */
function* findStrays({ slack }: Stage): Generator<Violation> {
  for (const { id, kind } of slack.channels.values()) {
    if (id === APPROVALS || id === TEAM_APPROVALS) continue;
    for (const message of slack.history(id)) {
      const { fromBot, text, ts, metadata } = message;
      const belongs =
        [...FEED_CHANNELS, RELEASE_FEED].includes(id) ||
        (id === RELEASE_CHANNEL && /asked (for a release|to roll back) .* in this thread/.test(text)) ||
        /^New threads .* use/.test(text) ||
        (TEAM_CHANNELS.includes(id) && /froze|freeze|\b(un)?lock/.test(text)) ||
        (kind === 'im' &&
          (isAboutRemoval(message) ||
            isLateAnswer(message) ||
            /^(Your Google sign-in|Arc works under your own Google account)/.test(text)));
      const detail = `${id} at ${ts}: ${text.slice(0, 60)} ${JSON.stringify(metadata)}`;
      if (fromBot && !belongs) yield { kind: 'posts outside their thread', detail };
    }
  }
}

function* compareFiles(messages: SeenMessage[], turns: Played[]): Generator<Finding> {
  const kind = 'files doubled or missing';
  const files = messages.flatMap((message) => message.files);
  for (const [index, { name }] of files.entries()) {
    if (files.findIndex((other) => other.name === name) < index) yield [kind, `${name} is doubled`];
  }
  for (const { file, record } of turns) {
    if (!file || record.outcome !== 'COMPLETED') continue;
    const shared = files.find(({ name }) => name === file.name);
    if (shared?.bytes.toString() !== file.content) yield [kind, `${file.name} ${shared ? 'differs' : 'is missing'}`];
  }
}

function* inspect({ slack }: Stage, conversation: Conversation, turns: Played[]): Generator<Finding> {
  const messages = slack.replies(conversation.root);
  yield* compareReplies(repliesIn(messages), turns);
  yield* findOutcomes(conversation, messages, turns);
  yield* compareFiles(messages, turns);
  yield* findWithdrawn(conversation, turns);
  for (const message of messages) {
    if (offers(message, 'Stop') || message.stream === 'open') yield ['stranded Stop buttons', `at ${message.ts}`];
  }
  // Slack puts a Stop of its own on the spinner.
  const isSpinning = slack.message(conversation.root) && slack.session(conversation.root)?.status === 'processing';
  if (isSpinning) yield ['stranded Stop buttons', "Slack's spinner"];
}

export function turnsOf(arc: ScriptedArc, { name }: Conversation): Played[] {
  return arc.played.filter(({ key }) => key.startsWith(`${name}m`));
}

/** Compares what every thread shows with what Arc was sent and what it produced. */
export function check(stage: Stage, arc: ScriptedArc, conversations: Conversation[]): Violation[] {
  const violations: Violation[] = conversations.flatMap((conversation) =>
    [...inspect(stage, conversation, turnsOf(arc, conversation))].map(([kind, detail]) => ({
      kind,
      detail,
      conversation,
    })),
  );
  for (const [key, count] of stage.arrivals) {
    const conversation = conversations.find(({ name }) => key.startsWith(`${name}m`));
    if (count > 1 && count - arc.rejections(key) > 1 + (conversation?.repeats.of(key) ?? 0))
      violations.push({ kind: 'requests sent twice', detail: `${key} arrived ${count} times`, conversation });
  }
  for (const [app, count] of stage.restores) {
    const detail = `${app} got ${count} restores for ${stage.confirmedRestores.of(app)} Undos`;
    if (count > stage.confirmedRestores.of(app)) violations.push({ kind: 'requests sent twice', detail });
  }
  return [...violations, ...findStrays(stage), ...checkCopies(stage, conversations)];
}

/** Turns that ended in a visible failure, which the person has to repeat. A freeze fails turns on purpose, so its app is left out. */
export function countRetries({ slack }: Stage, conversations: Conversation[]): number {
  return conversations
    .filter(({ root }) => root.channel !== TEAM_CHANNEL)
    .flatMap(({ root }) => repliesIn(slack.replies(root)))
    .filter((reply) => reply.ending === 'failed' && !awaitsSignIn(reply)).length;
}
