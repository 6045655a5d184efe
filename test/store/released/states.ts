import { BILLING } from './arc.js';
import type { Release, State } from './recording.js';

const POLL = { ARC_TRANSPORT: 'poll' };
const AN_HOUR_MS = 3_600_000;
const stage = (name: string) => new RegExp(`"stage":"${name}"`);
const kinds = (...names: string[]) => names.map((name) => new RegExp(`"kind":"${name}"`));
const openPanel = (type: string) => new RegExp(`"type":"${type}".*"state":"open"`);
const AT_REST = /"checks":\[\]/;

async function begin(release: Release, text = 'slow', channel = 'CGENERAL') {
  const thread = release.ask(text, 'UEDITOR', channel);
  await release.shown(thread, 'Begun.');
  return thread;
}

async function offer(release: Release, text: string, label: string, user = 'UEDITOR') {
  const thread = release.ask(text, user);
  await release.offering(thread, label);
  return thread;
}

async function previewUndo(release: Release) {
  const thread = await offer(release, 'change', 'Undo');
  await release.press(thread, 'Undo');
  await release.offering(thread, 'Restore');
  return thread;
}

async function openForm(release: Release, text: string, label: string) {
  await release.press(await offer(release, text, label), label);
  await release.until('a form', () => release.slack.modal());
}

async function openShortcut(release: Release) {
  await release.slack.shortcut(release.say({ text: 'Refunds fail', user: 'UMEMBER' }), 'ask_about');
  await release.until('a form', () => release.slack.modal());
}

async function promptToForget(release: Release) {
  const thread = release.ask('hello');
  await release.shown(thread, 'Worked for');
  release.say({ text: '@Arc forget', thread });
  await release.offering(thread, 'Forget');
  return thread;
}

async function sendSlowly(release: Release, fault: ReturnType<Release['fault']>) {
  release.fault = ({ method }) => (method === 'streamChatAiAssistant' ? fault : undefined);
  release.ask('slow');
  await release.called('streamChatAiAssistant');
}

/** The states in which a release is killed. Where one has several threads, the first is the one that matters. */
export const STATES = {
  preparing: {
    async reach(release) {
      release.fault = ({ method }) => (method === 'changelogs.list' ? 'hold' : undefined);
      await release.offering(release.ask('hello'), 'Stop');
    },
    holds: [stage('preparing')],
  },
  'sent-and-arrived': {
    reach: (release) => sendSlowly(release, { after: true, delayMs: AN_HOUR_MS }),
    holds: [stage('sent')],
  },
  'sent-and-lost': { reach: (release) => sendSlowly(release, 'hold'), holds: [stage('sent')] },
  accepted: {
    async reach(release) {
      // The release stores the stage with its next save, which a further entry brings about.
      release.say({ text: '@Arc status', thread: await begin(release, 'slow change') });
    },
    holds: [stage('accepted'), /"text":"Begun\."/],
  },
  'streaming-in-dm': { reach: (release) => begin(release, 'slow', 'DEDITOR'), holds: [/"streaming":true/] },
  polling: { env: POLL, reach: (release) => begin(release), holds: [/"stage":"(sent|accepted)"/] },
  stopped: {
    async reach(release) {
      const thread = await begin(release);
      release.fault = ({ method }) => (method === 'cancelAssistantTurn' ? 'hold' : undefined);
      await release.press(thread, 'Stop');
      await release.shown(thread, 'Stopped by');
    },
    holds: [stage('accepted'), /"stop":\{"by"/],
  },
  concluded: {
    async reach(release) {
      release.fault = ({ method }) => (method === 'sessions.get' ? 'hold' : undefined);
      await release.shown(release.ask('suggest'), 'Worked for');
    },
    holds: [stage('concluded')],
  },
  crowded: {
    async reach(release) {
      const thread = release.ask('hello');
      await release.shown(thread, 'Worked for');
      release.say({ text: 'Refunds fail too', thread, user: 'UMEMBER' });
    },
    holds: [/"crowded":true/],
  },
  waiting: {
    async reach(release) {
      const thread = await begin(release);
      for (const text of ['second', 'third']) release.say({ text, thread });
      await release.shown(thread, '2 more requests');
    },
    holds: [/"queue":\[.*"second".*"third"/],
  },
  'unread-messages': {
    async reach(release) {
      await release.stopReading();
      release.say({ text: 'second', thread: release.ask('first') });
      await release.slack.command('/arc by command');
      await release.slack.openTab('home');
    },
    holds: kinds('message', 'command', 'home'),
  },
  'unread-click': {
    async reach(release) {
      const thread = await offer(release, 'card', 'Approve');
      await release.stopReading();
      await release.press(thread, 'Approve');
      const event = { channel: thread.channel, thread_ts: thread.ts, user: 'UEDITOR', title: 'Mine' };
      await release.slack.emit({ type: 'agent_session_title_changed', ...event });
    },
    holds: kinds('click', 'renamed'),
  },
  'unread-stop': {
    async reach(release) {
      const thread = await begin(release);
      await release.stopReading();
      await release.slack.nativeStop(thread);
    },
    holds: kinds('stop'),
  },
  'unread-answer': {
    async reach(release) {
      await openForm(release, 'card', 'Reply…');
      await release.stopReading();
      await release.slack.submit({ 'Your reply': 'Call it marker' });
    },
    holds: kinds('form'),
  },
  'unread-question': {
    async reach(release) {
      await openShortcut(release);
      await release.stopReading();
      await release.slack.submit({ 'Your question': 'Why?' });
    },
    holds: kinds('question'),
  },
  'unread-shortcut': {
    async reach(release) {
      await release.stopReading();
      await release.slack.shortcut(release.say({ text: 'Refunds fail', user: 'UMEMBER' }), 'ask_about');
    },
    holds: kinds('shortcut'),
  },
  'unread-ask': { reach: (release) => release.handOver('/arc by command'), holds: kinds('ask') },
  'unread-resume': { reach: (release) => release.handOver('/arc resume console'), holds: kinds('resume') },
  card: {
    reach: (release) => offer(release, 'card', 'Approve', 'UMEMBER').then(() => release.rest()),
    holds: [openPanel('card'), AT_REST],
  },
  'full-card': { reach: (release) => offer(release, 'full card', 'Keep'), holds: [openPanel('card')] },
  'card-being-answered': {
    async reach(release) {
      const thread = await offer(release, 'card', 'Approve', 'UMEMBER');
      release.fault = ({ method }) => (method === 'sessions.get' ? 'hold' : undefined);
      await release.press(thread, 'Approve');
      await release.shown(thread, 'Sending the answer');
    },
    holds: [/"state":"sending"/, stage('preparing')],
  },
  'card-answer-sent': {
    async reach(release) {
      const thread = await offer(release, 'card', 'Approve', 'UMEMBER');
      release.fault = ({ body }) => (body?.confirmationResponse ? { after: true, delayMs: AN_HOUR_MS } : undefined);
      await release.press(thread, 'Approve');
      await release.until('the answer', () => release.google.turns[1]);
    },
    holds: [/"state":"sending"/, stage('sent')],
  },
  'answer-form': { reach: (release) => openForm(release, 'questions', 'Answer…'), holds: [openPanel('card')] },
  'shortcut-form': { reach: openShortcut, holds: [/draft:/] },
  question: { reach: (release) => offer(release, 'question', 'Warm'), holds: [openPanel('card')] },
  'question-being-answered': {
    async reach(release) {
      const thread = await offer(release, 'question', 'Warm');
      release.fault = ({ method }) => (method === 'sessions.get' ? 'hold' : undefined);
      await release.press(thread, 'Warm');
      await release.shown(thread, 'Sending the answer');
    },
    holds: [/"kind":"text".*"cardId":/],
  },
  suggestions: { reach: (release) => offer(release, 'suggest', 'Second idea'), holds: [/"suggestions":\["First/] },
  review: { env: POLL, reach: (release) => offer(release, 'review', 'Dismiss'), holds: [/"dismissable":true/] },
  failed: {
    async reach(release) {
      release.fault = ({ method }) =>
        method === 'streamChatAiAssistant' ? { error: 'RESOURCE_EXHAUSTED' } : undefined;
      await offer(release, 'hello', 'Retry');
    },
    holds: [/panel:.*"retry":/],
  },
  run: {
    reach: (release) => release.shown(release.ask('evaluate', 'UMEMBER'), 'Evaluation run'),
    holds: [/"watches":\[\{/],
  },
  'changing-operation': {
    reach: (release) => release.shown(release.ask('import'), 'Running in the background').then(() => release.rest()),
    holds: [/"watches":\[\{.*"check":/, AT_REST],
  },
  'result-waiting': {
    async reach(release) {
      const thread = release.ask('evaluate');
      await release.shown(thread, 'Evaluation run');
      release.say({ text: 'slow', thread });
      await release.shown(thread, 'Begun.');
      release.google.lastJob.fail('Out of quota.');
      await release.shown(thread, 'Evaluation run failed');
    },
    holds: [/"queue":\[\{"kind":"result"/],
  },
  files: {
    async reach(release) {
      release.holdSlack('files.getUploadURLExternal');
      await release.shown(release.ask('document'), 'Worked for');
    },
    holds: [/"source":\{"text"/, /"source":\{"uri"/],
  },
  'file-uploaded': {
    reach(release) {
      release.ask('document');
      return release.uploadOnly('streamed.md', 'From the stream');
    },
    holds: [/"fileId":/],
  },
  receipt: {
    reach: (release) => offer(release, 'change', 'Undo').then(() => release.rest()),
    holds: [/panel:.*"type":"receipt".*"point":/, AT_REST],
  },
  'first-look': {
    async reach(release) {
      const { turns } = release.google;
      release.fault = ({ method }) => (method === 'changelogs.list' && turns.length > 0 ? 'hold' : undefined);
      await release.shown(release.ask('change'), 'Worked for');
    },
    holds: [/"checks":\[\{/, /"listed":\[\]/],
  },
  'late-look': { reach: (release) => offer(release, 'change', 'Undo'), holds: [/"looked":true/] },
  'undo-preview': { reach: previewUndo, holds: [openPanel('undo')] },
  'undo-waiting': {
    async reach(release) {
      const thread = await previewUndo(release);
      release.say({ text: 'slow', thread });
      await release.shown(thread, 'Begun.');
      await release.press(thread, 'Restore');
      await release.shown(thread, 'when the requests before it are done');
    },
    holds: [/"queue":\[\{"kind":"undo"/],
  },
  'undo-running': {
    async reach(release) {
      await release.press(await previewUndo(release), 'Restore');
      await release.called('operations.get');
    },
    holds: [stage('accepted'), /"operation":/],
  },
  'undo-done': {
    async reach(release) {
      const thread = await previewUndo(release);
      release.google.behaviour.restoreMs = 20;
      await release.press(thread, 'Restore');
      await release.shown(thread, 'Undone by');
    },
    holds: [/"notes":\["\(Note/],
  },
  'forget-prompt': { reach: promptToForget, holds: [openPanel('forget')] },
  'forget-waiting': {
    async reach(release) {
      const thread = await promptToForget(release);
      release.say({ text: 'slow', thread });
      await release.shown(thread, 'Begun.');
      await release.press(thread, 'Forget');
      await release.shown(thread, 'will be forgotten');
    },
    holds: [/"queue":\[\{"kind":"forget"/],
  },
  'channel-app': {
    env: { ARC_APPS: BILLING },
    async reach(release) {
      await release.slack.command('/arc use billing');
      await release.until('the answer', () => release.slack.ephemerals()[0]);
    },
    holds: [/binding:CGENERAL/],
  },
  lists: {
    async reach(release) {
      await offer(release, 'card', 'Approve', 'UMEMBER');
      await release.shown(release.ask('hello'), 'Worked for');
      await release.slack.openTab('messages');
      await begin(release);
      await release.rest();
    },
    holds: [/approvals/, /running:UEDITOR/, /threads:UMEMBER/, /prompts:/],
  },
  'session-owner': {
    async reach(release) {
      await release.slack.command('/arc resume console');
      await release.shown(await release.until('a thread', () => release.slack.history()[0]), 'Here is a design');
    },
    holds: [/session:projects\S*\/console/, /"rootId":/],
  },
} satisfies Record<string, State>;

export type StateName = keyof typeof STATES;
