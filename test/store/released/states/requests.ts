import type { State } from '../recording.js';
import type { Release } from '../release.js';
import { ANSWER_LOST, answered, begin, openForm } from './moves.js';
import { lane, unread } from './patterns.js';

const attempt = (state: string) => new RegExp(`"(attempt|draft)":\\{"state":"${state}"`);

async function failWithTwoBehind(release: Release) {
  void release.spoil('streamChatAiAssistant', { error: 'PERMISSION_DENIED', delayMs: 2_000 });
  const thread = release.ask('first');
  for (const text of ['second', 'third']) release.say({ text, thread });
  await release.offering(thread, 'Send only the rest');
  return thread;
}

async function finishRun(release: Release) {
  const thread = release.ask('evaluate');
  await release.shown(thread, 'Evaluation run');
  release.meanwhile('finish the job');
  await release.shown(thread, 'Result: SUCCEEDED');
  return thread;
}

async function startChat(release: Release) {
  await release.slack.command('/arc try hello');
  const thread = await release.until('a thread', () => release.slack.history()[0]);
  await release.offering(thread, 'Restart');
  return thread;
}

async function openTrial(release: Release) {
  release.meanwhile('deploy Release 1');
  release.meanwhile('deploy a kiosk');
  await openForm(release, 'change', 'Try it');
  return release.slack.history()[0];
}

const sendTrial = (release: Release) => release.slack.submit({ 'What does the caller say?': 'I lost my card' });

/** Requests that were put off, results of evaluations, test chats and Try it. */
export const REQUEST_STATES = {
  'set-aside': { reach: failWithTwoBehind, holds: { 2: [/"setAside":\[\{.*"second".*"third"/] } },
  'set-aside-retried': {
    async reach(release) {
      const thread = await failWithTwoBehind(release);
      await release.killBefore(/"status":\{"state":"sent"/, () => release.press(thread, 'Retry', 'UMEMBER'));
    },
    holds: { 2: [/"author":\{"id":"UEDITOR"/, /"queue":\[\{.*"second".*"third"/] },
  },
  hints: {
    async reach(release) {
      release.say({ text: '@Arc exprot', thread: await answered(release) });
      await release.told('UEDITOR', 'looks like a command');
      await release.slack.command('/arc rollback', { user: 'UMEMBER' });
      await release.told('UMEMBER', 'looks like a command');
    },
    holds: { 2: [/"type":"hint".*exprot"/, /"type":"hint".*"rollback"/] },
  },
  'quota-used-up': {
    async reach(release) {
      void release.spoil('streamChatAiAssistant', { error: 'RESOURCE_EXHAUSTED', retryAfter: 60 });
      const thread = release.ask('hello');
      await release.shown(thread, 'quota');
      release.say({ text: '@Arc status', thread });
    },
    holds: { 2: [/"status":\{"state":"preparing"\}.*"wait":"/] },
  },
  closing: {
    async reach(release) {
      const { turns } = release.google;
      release.fault = ({ method }) => (method === 'sessions.get' && turns.length > 0 ? 'hold' : undefined);
      await release.killBefore(/"status":\{"state":"ended"/, () => release.ask('change'));
    },
    holds: { 2: [/"status":\{"state":"closing"/] },
  },
  'no-free-place': {
    env: { ARC_MAX_TURNS: '1' },
    async reach(release) {
      await begin(release);
      await release.offering(release.ask('hello', 'UMEMBER'), 'Stop');
    },
    holds: { 2: [/"status":\{"state":"queued"/] },
  },
  'shut-out': {
    async reach(release) {
      const thread = await begin(release);
      release.slack.onCall(({ method, args }) =>
        method.startsWith('chat.') && args.channel === thread.channel ? { error: 'not_in_channel' } : undefined,
      );
      release.holdSlack('chat.postMessage', 'UEDITOR');
      release.say({ text: 'second', thread });
      await release.called('cancelAssistantTurn');
    },
    holds: { 2: [lane('thread', /"shutOut":\{"since"/), /"owed":\[\{/, /attended:/] },
  },
  'home-open': {
    async reach(release) {
      await release.slack.command('/arc stop');
      await release.slack.openTab('home');
      await release.until('App Home', () => release.slack.home());
    },
    holds: { 2: [/viewers/, /stopped:/] },
  },
  'run-result': {
    reach: finishRun,
    holds: { 2: [/"type":"progress".*"report":\{/] },
  },
  'run-result-pressed': {
    async reach(release) {
      const thread = await finishRun(release);
      await release.killBefore(/"status":\{"state":"sent"/, () => release.press(thread, 'Have Arc fix them'));
    },
    holds: { 2: [/"pressed":\{"fix"/] },
  },

  'test-chat': {
    async reach(release) {
      const thread = await startChat(release);
      await release.press(thread, 'Set variables');
      await release.until('a form', () => release.slack.modal());
      await release.slack.submit({ words_0: 'caller_name = Ada' });
      await release.shown(thread, 'set caller_name');
    },
    holds: { 2: [/"listener":"agent".*"hasNewVariables":true/, /"type":"test-answer"/] },
  },
  'test-chat-unread': {
    reach: (release) =>
      release.killBefore(lane('thread', /"listener":/), () => release.slack.command('/arc try I lost my card')),
    holds: { 2: [unread('test-chat')] },
  },
  'test-message-waiting': {
    async reach(release) {
      const thread = await startChat(release);
      await release.killBefore(attempt('sent'), () => release.say({ text: 'I lost my card', thread }));
    },
    holds: { 2: [/"kind":"test-message"/] },
  },
  'test-message-sent': {
    async reach(release) {
      const thread = await startChat(release);
      release.say({ text: 'I lost my card', thread });
      await release.spoil('runSession', ANSWER_LOST);
      release.say({ text: '1234', thread });
    },
    holds: { 2: [attempt('sent'), /"queue":\[\{.*"kind":"test-message"/] },
  },
  'trial-form': { reach: openTrial, holds: { 2: [/"type":"receipt"/] } },
  'trial-waiting': {
    async reach(release) {
      await openTrial(release);
      await release.killBefore(attempt('sent'), () => sendTrial(release));
    },
    holds: { 2: [attempt('waiting')] },
  },
  'trial-sent': {
    async reach(release) {
      await openTrial(release);
      await Promise.all([release.spoil('runSession', ANSWER_LOST), sendTrial(release)]);
    },
    holds: { 2: [/"draft":\{"state":"sent"\}.*"attempt":\{"state":"sent"/] },
  },
  'trial-done': {
    async reach(release) {
      const thread = await openTrial(release);
      await sendTrial(release);
      await release.offering(thread, 'Compare with Kiosk');
    },
    holds: { 2: [/"type":"trial".*"others":\[\{/, attempt('answered')] },
  },
} satisfies Record<string, State>;
