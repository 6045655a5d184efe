import type { State } from '../recording.js';
import type { Release } from '../release.js';
import { undo, watch } from './moves.js';
import { entry, lane, unread } from './patterns.js';

async function watchEdit(release: Release) {
  await watch(release);
  release.meanwhile('edit the guardrail');
}

/** #feed watches the app. */
export const FEED_STATES = {
  'watch-unread': {
    reach: (release) =>
      release.killBefore(lane('watch', /"setter":/), () => release.slack.command('/arc watch', { channel: 'CFEED' })),
    holds: { 2: [unread('watch')] },
  },
  'watch-idle': {
    async reach(release) {
      release.meanwhile('deploy Release 1');
      await watch(release);
      await release.feedLooked();
    },
    holds: { 2: [lane('watch', /"digest":\{"dueAt"/), lane('feed', /"watchers":\[\{/), /watches:CFEED/] },
  },
  'item-in-outbox': {
    reach: (release) => release.killBefore(entry('item'), () => watchEdit(release)),
    holds: { 2: [lane('feed', /"outbox":\[\{/)] },
  },
  'item-unread': {
    reach: (release) => release.killBefore(lane('watch', /"kind":"changes"/), () => watchEdit(release)),
    holds: { 2: [unread('item')] },
  },
  'item-waiting': {
    async reach(release) {
      await watch(release);
      await release.feedLooked();
      // An item waits while whoever set the watch is looked up.
      await release.stopReading();
      release.meanwhile('edit the guardrail');
      await release.feedLooked();
    },
    holds: { 2: [lane('watch', /"waiting":\[\{/)] },
  },
  'item-unposted': {
    async reach(release) {
      await watchEdit(release);
      release.holdSlack('chat.postMessage');
      await release.until('the post', () => release.slack.callsTo('chat.postMessage')[1]);
    },
    holds: { 2: [lane('watch', /"type":"item"/), /"unthreaded":\["/] },
  },
  'diffs-unread': {
    reach: (release) => release.killBefore(lane('feed-diffs', /"type":"diffs"/), () => watchEdit(release)),
    holds: { 2: [unread('diffs')] },
  },
  item: {
    async reach(release) {
      await watchEdit(release);
      await release.shown(await release.heard('Updated guardrail', 'CFEED'), 'Stricter');
    },
    holds: { 2: [/"type":"item".*"threaded":\[\d/, lane('feed-diffs', /"listed":\[\d/)] },
  },
  'items-of-each-kind': {
    async reach(release) {
      await watch(release);
      await undo(release);
      release.meanwhile('run worse evaluations');
      await release.slack.command('/arc freeze');
      for (const text of ['Undo by', 'run got worse', 'froze']) await release.heard(text, 'CFEED');
    },
    holds: { 2: ['restore', 'run', 'freeze'].map((kind) => new RegExp(`panel:.*"news":\\{"kind":"${kind}"`)) },
  },
} satisfies Record<string, State>;
