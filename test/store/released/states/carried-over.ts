import type { State } from '../recording.js';
import type { Release } from '../release.js';
import { offer, previewUndo, promptToForget } from './moves.js';
import { entry, lane, unread } from './patterns.js';

const from = (state: string) => ({ format: 1, state }) as const;
const inFormat2 = (holding: RegExp) => new RegExp(`\\{"format":2,"value":.*${holding.source}`);
const worded = (field: string) => inFormat2(new RegExp(`"${field}":\\{"kind":"worded"`));

function holdWrites(release: Release) {
  for (const method of ['chat.postMessage', 'chat.update']) release.holdSlack(method);
}

/** A lane's record is written anew once it has handled an entry. */
async function touchThreads(release: Release) {
  const threads = release.slack.history();
  for (const { channel, ts, user } of threads) release.say({ text: '@Arc status', thread: { channel, ts }, user });
  await release.until('the answers', () => release.slack.callsTo('chat.postEphemeral').length >= threads.length);
}

/** Stores that began in format 1. Format 2 has rewritten them in part, and holds what only format 1 makes. */
export const CARRIED_OVER_STATES = {
  /** Each of four threads has an outcome that Slack does not show yet. */
  unshown: {
    async reach(release) {
      const run = release.ask('evaluate');
      await release.shown(run, 'Evaluation run');
      const undo = await previewUndo(release);
      const forget = await promptToForget(release);
      const suggestions = await offer(release, 'suggest', 'Second idea');
      holdWrites(release);
      release.meanwhile('finish the job');
      await release.press(undo, 'Cancel');
      await release.press(forget, 'Cancel');
      await release.press(suggestions, 'Second idea');
      await release.rest();
    },
    holds: { 1: [lane('thread', /"type":"result"/), /Cancelled by/, /kept the session/, /"choice":"/] },
  },
  'unshown-from-1': {
    from: from('unshown'),
    prepare: holdWrites,
    reach: touchThreads,
    holds: { 2: ['summary', 'ending', 'outcome', 'status', 'choice'].map(worded) },
  },
  'no-undo': {
    async reach(release) {
      void release.spoil('versions.create', { error: 'PERMISSION_DENIED' });
      await release.shown(release.ask('slow change'), 'Begun.');
      await touchThreads(release);
    },
    holds: { 1: [/"guard":\{.*"noUndo":"/] },
  },
  'no-undo-from-1': {
    from: from('no-undo'),
    async reach(release) {
      release.endSlowTurns();
      release.holdSlack('chat.postMessage');
      await release.until('the receipt', () => release.slack.callsTo('chat.postMessage')[1]);
    },
    holds: { 2: [lane('thread', /"type":"receipt".*"noUndo":\{"kind":"worded"/), /app-writers.*"worded"/] },
  },
  'accepted-from-1': {
    from: from('accepted'),
    prepare: (release) => void release.spoil('sessions.get', 'hold'),
    reach: touchThreads,
    holds: { 2: [inFormat2(/"inherited":\{/)] },
  },
  'late-look-from-1': { from: from('late-look'), reach: touchThreads, holds: { 2: [inFormat2(/"listed":\[\d/)] } },
  'card-from-1': {
    from: from('card'),
    reach: touchThreads,
    holds: { 2: [inFormat2(/"type":"card"/), /panel:.*\{"value":\{"panel":/] },
  },
  'undo-preview-from-1': {
    from: from('undo-preview'),
    reach: touchThreads,
    holds: { 2: [inFormat2(/"type":"undo".*"kind":"unrecorded"/), /panel:.*\{"value":\{"panel":\{"type":"receipt"/] },
  },
  'undo-waiting-from-1': {
    from: from('undo-waiting'),
    reach: touchThreads,
    holds: { 2: [inFormat2(/"queue":\[\{.*"kind":"undo","previewId"/)] },
  },
  'undo-running-from-1': {
    from: from('undo-running'),
    killedBefore: entry('undo'),
    holds: { 2: [inFormat2(/"orders":\[\{.*"sent":\{"operation"/)] },
  },
  'undo-handed-over-from-1': {
    from: from('undo-running'),
    killedBefore: lane('app', /"stage":"following"/),
    holds: { 2: [unread('undo'), /"sent":\{"operation"/] },
  },
} satisfies Record<string, State>;
