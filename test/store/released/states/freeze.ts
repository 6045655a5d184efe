import type { Fault } from '../../../../src/sandbox/google/index.js';
import type { State } from '../recording.js';
import type { Release } from '../release.js';
import { ANSWER_LOST, begin, offer, watch } from './moves.js';
import { entry, lane, unread } from './patterns.js';

const lock = (state: string) => new RegExp(`freeze:projects.*"lock":"${state}"`);

async function freeze(release: Release) {
  await release.slack.command('/arc freeze');
  await release.heard('froze');
}

function turnLock(release: Release, command: string, fault: Fault | 'hold') {
  return Promise.all([release.spoil('apps.patch', fault), release.slack.command(command)]);
}

async function offerFreeze(release: Release) {
  await release.slack.command('/arc freeze bad release');
  return release.told('UEDITOR', 'bad release');
}

export const FREEZE_STATES = {
  'frozen-and-locked': {
    async reach(release) {
      await offer(release, 'card', 'Approve', 'UMEMBER');
      await release.slack.click(await offerFreeze(release), 'Freeze Card Support');
      await release.heard('froze');
    },
    holds: { 2: [lock('set'), /lock-calls:/] },
  },
  'frozen-lock-denied': {
    reach: (release) => Promise.all([release.spoil('apps.patch', { error: 'PERMISSION_DENIED' }), freeze(release)]),
    holds: { 2: [lock('none')] },
  },
  'frozen-lock-found': {
    reach(release) {
      release.meanwhile('lock the app');
      return freeze(release);
    },
    holds: { 2: [lock('found')] },
  },
  'freeze-unread': {
    reach: (release) => release.killBefore(lock('none'), () => release.slack.command('/arc freeze')),
    holds: { 2: [unread('freeze')] },
  },
  'freeze-stopping-turn': {
    async reach(release) {
      await begin(release);
      void release.spoil('apps.patch', 'hold');
      void release.spoil('cancelAssistantTurn', 'hold');
      await release.killBefore(/"state":"stopping"/, () => release.slack.command('/arc freeze'));
    },
    holds: { 2: [unread('frozen'), unread('freeze')] },
  },
  'freeze-sent-and-arrived': {
    reach: (release) => turnLock(release, '/arc freeze', ANSWER_LOST),
    holds: { 2: [lock('asked'), unread('freeze')] },
  },
  'freeze-sent-and-lost': {
    reach: (release) => turnLock(release, '/arc freeze', 'hold'),
    holds: { 2: [lock('asked'), unread('freeze')] },
  },
  'freeze-untold': {
    async reach(release) {
      await watch(release);
      await release.killBefore(entry('freeze-news'), () => release.slack.command('/arc freeze'));
    },
    holds: { 2: [lane('freeze', /"done":\{/), unread('freeze')] },
  },
  'freeze-news-unread': {
    async reach(release) {
      await watch(release);
      await release.killBefore(lane('desk', /froze/), () => release.slack.command('/arc freeze'));
    },
    holds: { 2: [unread('freeze-news')] },
  },
  'freeze-news-unposted': {
    async reach(release) {
      await watch(release);
      release.holdSlack('chat.postMessage');
      await release.slack.command('/arc freeze');
      await release.until('the posts', () => release.slack.callsTo('chat.postMessage')[2]);
    },
    holds: { 2: [lane('desk', /froze/), lane('watch', /"kind":"freeze"/)] },
  },
  'unfreeze-sent-and-arrived': {
    reach: (release) => freeze(release).then(() => turnLock(release, '/arc unfreeze', ANSWER_LOST)),
    holds: { 2: [lock('set'), unread('unfreeze')] },
  },
  'unfreeze-sent-and-lost': {
    reach: (release) => freeze(release).then(() => turnLock(release, '/arc unfreeze', 'hold')),
    holds: { 2: [lock('set'), unread('unfreeze')] },
  },
  'freeze-offer': { reach: offerFreeze, holds: { 2: [/"type":"freeze-offer"/] } },
  'lock-offer': {
    async reach(release) {
      release.meanwhile('lock the app');
      await release.slack.command('/arc unfreeze');
      await release.told('UEDITOR', 'Lift the lock');
    },
    holds: { 2: [/"type":"lock-offer"/] },
  },
} satisfies Record<string, State>;
