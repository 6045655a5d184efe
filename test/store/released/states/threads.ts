import { BILLING } from '../arc.js';
import type { State } from '../recording.js';
import type { Release } from '../release.js';
import { ANSWER_LOST, begin, offer, openForm, previewUndo, promptToForget, startRestore, undo } from './moves.js';
import { both, lane, unread } from './patterns.js';

const POLL = { ARC_TRANSPORT: 'poll' };
const stage = (name: string) => new RegExp(`"stage":"${name}"`);
const turn = (state: string) => new RegExp(`"type":"reply".*"status":\\{"state":"${state}"`);
const unreadOf = (...kinds: string[]) => both(...kinds.map(unread));
const openPanel = (type: string) => new RegExp(`"type":"${type}".*"(state|stage|kind)":"open"`);
const AT_REST = /"checks":\[\]/;
const SENDING = /"state":"sending"/;

async function openShortcut(release: Release) {
  await release.slack.shortcut(release.say({ text: 'Refunds fail', user: 'UMEMBER' }), 'ask_about');
  await release.until('a form', () => release.slack.modal());
}

async function sendSlowly(release: Release, fault: ReturnType<Release['fault']>) {
  release.fault = ({ method }) => (method === 'streamChatAiAssistant' ? fault : undefined);
  release.ask('slow');
  await release.called('streamChatAiAssistant');
}

/** The states that every format has. */
export const THREAD_STATES = {
  preparing: {
    async reach(release) {
      release.fault = ({ method }) => (method === 'changelogs.list' ? 'hold' : undefined);
      await release.offering(release.ask('hello'), 'Stop');
    },
    holds: { 1: [stage('preparing')], 2: [turn('preparing')] },
  },
  'sent-and-arrived': {
    reach: (release) => sendSlowly(release, ANSWER_LOST),
    holds: { 1: [stage('sent')], 2: [turn('sent')] },
  },
  'sent-and-lost': {
    reach: (release) => sendSlowly(release, 'hold'),
    holds: { 1: [stage('sent')], 2: [turn('sent')] },
  },
  accepted: {
    async reach(release) {
      // The release stores the stage with its next save, which a further entry brings about.
      release.say({ text: '@Arc status', thread: await begin(release, 'slow change') });
    },
    holds: { 1: [stage('accepted'), /"text":"Begun\."/], 2: [turn('running'), /"text":"Begun\."/, /app-turns/] },
  },
  'streaming-in-dm': { reach: (release) => begin(release, 'slow', 'DEDITOR'), holds: both(/"streaming":true/) },
  polling: {
    env: POLL,
    reach: (release) => begin(release),
    holds: { 1: [/"stage":"(sent|accepted)"/], 2: [turn('(sent|running)')] },
  },
  stopped: {
    async reach(release) {
      const thread = await begin(release);
      release.fault = ({ method }) => (method === 'cancelAssistantTurn' ? 'hold' : undefined);
      await release.press(thread, 'Stop');
      await release.shown(thread, 'Stopped by');
    },
    holds: { 1: [stage('accepted'), /"stop":\{"by"/], 2: [turn('stopping')] },
  },
  concluded: {
    async reach(release) {
      release.fault = ({ method }) => (method === 'sessions.get' ? 'hold' : undefined);
      await release.shown(release.ask('suggest'), 'Worked for');
    },
    holds: { 1: [stage('concluded')], 2: [turn('ended'), lane('thread', /"current":/)] },
  },
  crowded: {
    async reach(release) {
      const thread = release.ask('hello');
      await release.shown(thread, 'Worked for');
      release.say({ text: 'Refunds fail too', thread, user: 'UMEMBER' });
    },
    holds: both(/"crowded":true/),
  },
  waiting: {
    async reach(release) {
      const thread = await begin(release);
      for (const text of ['second', 'third']) release.say({ text, thread });
      await release.shown(thread, '2 more requests');
    },
    holds: both(/"queue":\[.*"second".*"third"/),
  },
  'unread-messages': {
    async reach(release) {
      await release.stopReading();
      release.say({ text: 'second', thread: release.ask('first') });
      await release.slack.command('/arc by command');
      await release.slack.openTab('home');
    },
    holds: unreadOf('message', 'command', 'home'),
  },
  'unread-click': {
    async reach(release) {
      const thread = await offer(release, 'card', 'Approve');
      await release.stopReading();
      await release.press(thread, 'Approve');
      const event = { channel: thread.channel, thread_ts: thread.ts, user: 'UEDITOR', title: 'Mine' };
      await release.slack.emit({ type: 'agent_session_title_changed', ...event });
    },
    holds: unreadOf('click', 'renamed'),
  },
  'unread-stop': {
    async reach(release) {
      const thread = await begin(release);
      void release.spoil('cancelAssistantTurn', 'hold');
      await release.killBefore(/"stop":\{/, () => release.slack.nativeStop(thread));
    },
    holds: unreadOf('stop'),
  },
  'unread-answer': {
    async reach(release) {
      await openForm(release, 'card', 'Reply…');
      await release.stopReading();
      await release.slack.submit({ 'Your reply': 'Call it marker' });
    },
    holds: unreadOf('form'),
  },
  'unread-question': {
    async reach(release) {
      await openShortcut(release);
      await release.stopReading();
      await release.slack.submit({ 'Your question': 'Why?' });
    },
    holds: unreadOf('question'),
  },
  'unread-shortcut': {
    async reach(release) {
      await release.stopReading();
      await release.slack.shortcut(release.say({ text: 'Refunds fail', user: 'UMEMBER' }), 'ask_about');
    },
    holds: unreadOf('shortcut'),
  },
  'unread-ask': { reach: (release) => release.handOver('/arc by command'), holds: unreadOf('ask') },
  'unread-resume': { reach: (release) => release.handOver('/arc resume console'), holds: unreadOf('resume') },
  card: {
    reach: (release) => offer(release, 'card', 'Approve', 'UMEMBER').then(() => release.rest()),
    holds: { 1: [openPanel('card'), AT_REST], 2: [openPanel('card')] },
  },
  'full-card': { reach: (release) => offer(release, 'full card', 'Keep'), holds: both(openPanel('card')) },
  'card-being-answered': {
    async reach(release) {
      const thread = await offer(release, 'card', 'Approve', 'UMEMBER');
      release.fault = ({ method }) => (method === 'sessions.get' ? 'hold' : undefined);
      await release.press(thread, 'Approve');
      await release.shown(thread, 'Sending the answer');
    },
    holds: { 1: [SENDING, stage('preparing')], 2: [SENDING, turn('preparing')] },
  },
  'card-answer-sent': {
    async reach(release) {
      const thread = await offer(release, 'card', 'Approve', 'UMEMBER');
      release.fault = ({ body }) => (body?.confirmationResponse ? ANSWER_LOST : undefined);
      await release.press(thread, 'Approve');
      await release.until('the answer', () => release.google.turns[1]);
    },
    holds: { 1: [SENDING, stage('sent')], 2: [SENDING, turn('sent')] },
  },
  'answer-form': { reach: (release) => openForm(release, 'questions', 'Answer…'), holds: both(openPanel('card')) },
  'shortcut-form': { reach: openShortcut, holds: both(/draft:/) },
  question: { reach: (release) => offer(release, 'question', 'Warm'), holds: both(openPanel('card')) },
  'question-being-answered': {
    async reach(release) {
      const thread = await offer(release, 'question', 'Warm');
      release.fault = ({ method }) => (method === 'sessions.get' ? 'hold' : undefined);
      await release.press(thread, 'Warm');
      await release.shown(thread, 'Sending the answer');
    },
    holds: { 1: [/"kind":"text".*"cardId":/], 2: [/"kind":"options"/] },
  },
  suggestions: { reach: (release) => offer(release, 'suggest', 'Second idea'), holds: both(/"suggestions":\["First/) },
  review: { env: POLL, reach: (release) => offer(release, 'review', 'Dismiss'), holds: both(/"dismissable":true/) },
  failed: {
    async reach(release) {
      release.fault = ({ method }) =>
        method === 'streamChatAiAssistant' ? { error: 'RESOURCE_EXHAUSTED' } : undefined;
      // Format 2 waits four minutes for the quota.
      await release.offering(release.ask('hello'), 'Retry', 300_000);
    },
    holds: { 1: [/panel:.*"retry":/], 2: [lane('thread', /"retry":/)] },
  },
  run: {
    reach: (release) => release.shown(release.ask('evaluate', 'UMEMBER'), 'Evaluation run'),
    holds: both(/"watches":\[\{/),
  },
  'changing-operation': {
    reach: (release) => release.shown(release.ask('import'), 'Running in the background').then(() => release.rest()),
    holds: { 1: [/"watches":\[\{.*"check":/, AT_REST], 2: [/"watches":\[\{/, /app-writers.*"isBackground":true/] },
  },
  'result-waiting': {
    async reach(release) {
      const thread = release.ask('evaluate');
      await release.shown(thread, 'Evaluation run');
      release.say({ text: 'slow', thread });
      await release.shown(thread, 'Begun.');
      release.meanwhile('fail the job');
      await release.shown(thread, 'Evaluation run failed');
    },
    holds: { 1: [/"queue":\[\{"kind":"result"/], 2: [/"queue":\[\{.*"kind":"result"/] },
  },
  files: {
    async reach(release) {
      release.holdSlack('files.getUploadURLExternal');
      await release.shown(release.ask('document'), 'Worked for');
    },
    holds: both(/"source":\{"text"/, /"source":\{"uri"/),
  },
  'file-uploaded': {
    reach(release) {
      release.ask('document');
      return release.uploadOnly('streamed.md', 'From the stream');
    },
    holds: both(/"fileId":/),
  },
  receipt: {
    reach: (release) => offer(release, 'change', 'Undo').then(() => release.rest()),
    holds: { 1: [/panel:.*"type":"receipt".*"point":/, AT_REST], 2: [/panel:.*"type":"receipt".*"point":/] },
  },
  'first-look': {
    async reach(release) {
      const { turns } = release.google;
      release.fault = ({ method }) => (method === 'changelogs.list' && turns.length > 0 ? 'hold' : undefined);
      await release.shown(release.ask('change'), 'Worked for');
    },
    holds: { 1: [/"checks":\[\{/, /"listed":\[\]/], 2: [/app-writers.*"endedAt":/, lane('app', /"rows":\[\]/)] },
  },
  'late-look': {
    reach: (release) => offer(release, 'change', 'Undo'),
    holds: { 1: [/"looked":true/], 2: [/app-writers.*"endedAt":/, lane('app', /"reviewAt":/)] },
  },
  'undo-preview': { reach: previewUndo, holds: both(openPanel('undo')) },
  'undo-waiting': {
    async reach(release) {
      const thread = await previewUndo(release);
      release.say({ text: 'slow', thread });
      await release.shown(thread, 'Begun.');
      await release.press(thread, 'Restore');
      await release.shown(thread, 'Confirmed by');
    },
    holds: { 1: [/"queue":\[\{"kind":"undo"/], 2: [lane('app', /"stage":"waiting","told":/)] },
  },
  'undo-running': {
    reach: async (release) => startRestore(release, await previewUndo(release)),
    holds: { 1: [stage('accepted'), /"operation":/], 2: [lane('app', stage('following'))] },
  },
  'undo-done': {
    reach: undo,
    holds: { 1: [/"notes":\["\(Note/], 2: [/"notes":\["\(Note/, lane('app', /"reports":\[\{/)] },
  },
  'forget-prompt': { reach: promptToForget, holds: both(openPanel('forget')) },
  'forget-waiting': {
    async reach(release) {
      const thread = await promptToForget(release);
      release.say({ text: 'slow', thread });
      await release.shown(thread, 'Begun.');
      await release.press(thread, 'Forget');
      await release.shown(thread, 'will be forgotten');
    },
    holds: { 1: [/"queue":\[\{"kind":"forget"/], 2: [/"queue":\[\{.*"kind":"forget"/] },
  },
  'channel-app': {
    env: { ARC_APPS: BILLING },
    async reach(release) {
      await release.slack.command('/arc use billing');
      const told = () => release.slack.history().find(({ text }) => text.includes('now use'));
      await release.until('the answer', () => release.slack.ephemerals()[0] ?? told());
    },
    holds: both(/binding:CGENERAL/),
  },
  lists: {
    async reach(release) {
      await offer(release, 'card', 'Approve', 'UMEMBER');
      await release.shown(release.ask('hello'), 'Worked for');
      await release.slack.openTab('messages');
      await begin(release);
      await release.rest();
    },
    holds: both(/approvals/, /running:UEDITOR/, /threads:UMEMBER/, /prompts:/),
  },
  'session-owner': {
    async reach(release) {
      await release.slack.command('/arc resume console');
      await release.shown(await release.until('a thread', () => release.slack.history()[0]), 'Here is a design');
    },
    holds: both(/session:projects\S*\/console/, /"rootId":/),
  },
} satisfies Record<string, State>;
