import { defineFeature, threadPanel } from '../../conversation/feature.js';
import { excerpt } from '../../conversation/quotes.js';
import { askAgain } from './ask-again.js';
import { awaitedAnswers, exchangeOf, newSession, runMessage } from './chat.js';
import { askForVariables, askInstead, handedOver, handToArc, restart, setVariables } from './controls.js';
import { reviseChat } from './revised.js';
import { stopperOf } from './speak.js';
import { canAskAgain, isUnderWay, ruleFor, STOPPED_UNSENT, TEST_CHAT } from './spec.js';
import { asEdited, callerListener, starting, tryCommand } from './start.js';
import { renderTrial } from './trial-view.js';
import { awaitedTrials, compareWith, isRunning, markCompared, trialChores, tryAgain } from './trial.js';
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
      dropped(thread, { panelId }, failure) {
        const panel = exchangeOf(thread, panelId);
        if (!panel) return;
        const attempt = failure ? ({ state: 'refused', failure } as const) : STOPPED_UNSENT;
        thread.part(TEST_CHAT).update(panel, { attempt, offers: 'chat' });
        stopperOf(panel).abort();
      },
      run: runMessage,
    },
  },
  panels: {
    'test-answer': threadPanel({
      render: renderExchange,
      isOpen: ({ attempt, offers }) => isUnderWay(attempt) || !!offers,
      person: ({ asker }) => asker.id,
      buttons: { again: askAgain, review: handToArc, variables: askForVariables, restart, meant: askInstead },
      opensForm: (_, verb) => verb === 'variables',
      form: setVariables,
      used: handedOver,
    }),
    trial: threadPanel({
      render: renderTrial,
      isOpen: isRunning,
      keepsButton: (trial) => trial.others.length > 0 || canAskAgain(trial),
      buttons: { again: tryAgain, compare: compareWith },
      used: markCompared,
    }),
  },
  hooks: {
    listener: callerListener,
    messageRevised: reviseChat,
    chores: trialChores,
    forgotten(thread) {
      const { chat } = thread.part(TEST_CHAT).state;
      if (chat) thread.part(TEST_CHAT).state.chat = { ...chat, session: newSession(), variables: {} };
    },
    ongoing(thread) {
      const { chat } = thread.part(TEST_CHAT).state;
      const status =
        chat?.listener === 'agent' ? 'This is a test chat: replies go to the app’s draft, and not to Arc.' : undefined;
      return [{ status, work: [...awaitedAnswers(thread), ...awaitedTrials(thread)] }];
    },
  },
});
