import { defineFeature, threadPanel } from '../../conversation/feature.js';
import { excerpt } from '../../conversation/own-requests.js';
import { awaitedAnswers, exchangeOf, newSession, runMessage } from './chat.js';
import { askForVariables, askInstead, handToArc, restart, setVariables } from './controls.js';
import { isUnderWay, ruleFor, TEST_CHAT } from './spec.js';
import { asCaller, asEdited, starting, tryCommand } from './start.js';
import { renderTrial } from './trial-view.js';
import { compareWith, isRunning, trialChores } from './trial.js';
import { renderExchange } from './view.js';

export { askWhatToTry, tryIt } from './trial.js';

/** Lets people hear the app's own agent: a whole chat with the draft, or one sentence beside a deployment. */
export const testChat = defineFeature(TEST_CHAT, {
  commands: [tryCommand],
  entries: {
    'test-chat': { from: 'person', route: (thread, { text }, visitor) => starting(thread, text, visitor) },
  },
  requests: {
    'test-message': {
      runs: 'job',
      may: (thread) => ruleFor(thread.part(TEST_CHAT).services.policy.app(thread.link.app)),
      describe: (_, { text }, by) => excerpt(text, by),
      typed: { ts: ({ ts }) => ts, edited: asEdited },
      hasBegun: (thread, { panelId }) => (exchangeOf(thread, panelId)?.attempt.state ?? 'waiting') !== 'waiting',
      dropped(thread, { panelId }) {
        const panel = exchangeOf(thread, panelId);
        if (panel) thread.part(TEST_CHAT).update(panel, { attempt: { state: 'late' }, offers: 'chat' });
      },
      run: runMessage,
    },
  },
  panels: {
    'test-answer': threadPanel({
      render: renderExchange,
      isOpen: ({ attempt, offers }) => isUnderWay(attempt) || !!offers,
      person: ({ asker }) => asker.id,
      buttons: { review: handToArc, variables: askForVariables, restart, meant: askInstead },
      form: setVariables,
    }),
    trial: threadPanel({
      render: renderTrial,
      isOpen: isRunning,
      keepsButton: ({ others }) => others.length > 0,
      buttons: { compare: compareWith },
    }),
  },
  hooks: {
    diverts: asCaller,
    crowdHint: (thread) =>
      thread.part(TEST_CHAT).state.chat?.listener === 'agent'
        ? 'Others are part of this test chat now, so the agent hears only the messages that mention Arc. To ask Arc itself, press Hand to Arc.'
        : undefined,
    chores: trialChores,
    work: awaitedAnswers,
    forgotten(thread) {
      const { chat } = thread.part(TEST_CHAT).state;
      if (chat) thread.part(TEST_CHAT).state.chat = { ...chat, session: newSession(), variables: {} };
    },
    status(thread) {
      const { chat } = thread.part(TEST_CHAT).state;
      return chat?.listener === 'agent'
        ? 'This is a test chat: replies go to the app’s draft, and not to Arc.'
        : undefined;
    },
  },
});
