import { DEFAULT_APP } from '../../../../src/sandbox/google/index.js';
import type { State } from '../recording.js';
import type { Release } from '../release.js';
import { offer } from './moves.js';
import { entry, lane, unread } from './patterns.js';

function production(approvals?: string) {
  const prod = { app: DEFAULT_APP, production: true, editors: ['UEDITOR', 'ULEAD'], users: ['UMEMBER'], approvals };
  return { env: { ARC_APP: '', ARC_EDITORS: '' }, config: { apps: { prod } } };
}

const WITH_CHANNEL = production('CAPPROVALS');
const WITHOUT_CHANNEL = production();
const route = (state: string) => new RegExp(`"route":\\{"state":"${state}"`);

async function askInDm(release: Release) {
  const thread = release.say({ text: 'card', user: 'UMEMBER', channel: 'DMEMBER' });
  await release.offering(thread, 'Ask for approval');
  return thread;
}

async function openPicker(release: Release) {
  await release.press(await askInDm(release), 'Ask for approval', 'UMEMBER');
  return release.told('UMEMBER', 'Whom do you want to ask?');
}

async function copied(release: Release, text = 'card', user = 'UMEMBER') {
  const thread = await offer(release, text, 'Approve', user);
  return { thread, copy: await release.heard('asks for approval', 'CAPPROVALS') };
}

async function holdMessage(release: Release) {
  const { thread } = await copied(release);
  release.say({ text: 'never mind', thread, user: 'UMEMBER' });
  return release.told('UMEMBER', 'Not sent yet');
}

/** Cards of a production app that UEDITOR and ULEAD edit, and that UMEMBER may ask about. */
export const APPROVAL_STATES = {
  'card-copied': {
    ...WITH_CHANNEL,
    reach: (release) => copied(release, 'card', 'UEDITOR'),
    holds: { 2: [route('sent'), /"type":"copy"/] },
  },
  'copy-unsent': {
    ...WITH_CHANNEL,
    async reach(release) {
      await release.refuseWrites(entry('copy'));
      await offer(release, 'card', 'Approve', 'UMEMBER');
    },
    holds: { 2: [lane('thread', /"unsent":\[/)] },
  },
  'copy-unread': {
    ...WITH_CHANNEL,
    reach: (release) => release.killBefore(lane('copy', /"type":"copy"/), () => release.ask('card', 'UMEMBER')),
    holds: { 2: [unread('copy')] },
  },
  'copy-unposted': {
    ...WITH_CHANNEL,
    reach(release) {
      release.holdSlack('chat.postMessage', 'CAPPROVALS');
      return offer(release, 'card', 'Approve', 'UMEMBER');
    },
    holds: { 2: [lane('copy', /"type":"copy".*"clean":false/)] },
  },
  'copy-refused': {
    ...WITH_CHANNEL,
    reach(release) {
      release.slack.onCall(({ method, args }) =>
        method === 'chat.postMessage' && args.channel === 'CAPPROVALS' ? { error: 'not_in_channel' } : undefined,
      );
      return offer(release, 'card', 'Ask for approval', 'UMEMBER');
    },
    holds: { 2: [route('offered'), /"refusal":"not_in_channel"/] },
  },
  'card-offered': { ...WITH_CHANNEL, reach: askInDm, holds: { 2: [route('offered')] } },
  'card-picker': { ...WITHOUT_CHANNEL, reach: openPicker, holds: { 2: [/"type":"picker"/] } },
  'card-knocking': {
    ...WITHOUT_CHANNEL,
    async reach(release) {
      release.holdSlack('chat.postMessage', 'ULEAD');
      await release.slack.click(await openPicker(release), 'Lead');
    },
    holds: { 2: [route('knocking')] },
  },
  'card-after-reply': {
    ...WITH_CHANNEL,
    async reach(release) {
      const { thread, copy } = await copied(release);
      await release.slack.click(copy, 'Reply…', 'ULEAD');
      await release.until('a form', () => release.slack.modal('ULEAD'));
      await release.slack.submit({ 'Your reply': 'ask again' }, 'ULEAD');
      await release.shown(thread, 'Answered by Lead');
      await release.offering(thread, 'Approve');
    },
    holds: { 2: [/"type":"card".*"involved":\[[^\]]*"ULEAD"/, /"type":"decided"/] },
  },
  'card-with-evidence': {
    ...WITH_CHANNEL,
    reach(release) {
      release.meanwhile('deploy Release 1');
      return copied(release, 'release card');
    },
    holds: { 2: [/"evidence":\{.*"served":\[\{/] },
  },
  'receipt-copied': {
    ...WITH_CHANNEL,
    async reach(release) {
      await release.press(await askInDm(release), 'Ask for approval', 'UMEMBER');
      await release.slack.click(await release.heard('asks for approval', 'CAPPROVALS'), 'Approve', 'ULEAD');
      await release.heard('Updated agent', 'CAPPROVALS');
    },
    holds: { 2: [/"type":"copy".*arc_undo/] },
  },
  'message-held': { ...WITH_CHANNEL, reach: holdMessage, holds: { 2: [/"type":"held"/, /"aside":\[\{/] } },
  'message-held-for-later': {
    ...WITH_CHANNEL,
    reach: async (release) => release.slack.click(await holdMessage(release), 'Wait, and send it afterwards'),
    holds: { 2: [/"choice":"wait"/] },
  },
  'retried-by-colleague': {
    ...WITH_CHANNEL,
    async reach(release) {
      void release.spoil('streamChatAiAssistant', { error: 'PERMISSION_DENIED' });
      const thread = await offer(release, 'card', 'Retry');
      await release.killBefore(/"status":\{"state":"sent"/, () => release.press(thread, 'Retry', 'UMEMBER'));
    },
    holds: { 2: [lane('thread', /"author":\{"id":"UEDITOR"/)] },
  },
} satisfies Record<string, State>;
