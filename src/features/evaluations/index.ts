import { defineFeature, threadPanel } from '../../conversation/feature.js';
import { plural } from '../../ui/blocks.js';
import { askingForRelease } from '../releases/index.js';
import { commentChores, isBehind, joinComment } from './comment.js';
import { followUp, markPressed } from './follow-up.js';
import { EVALUATIONS, offer } from './spec.js';
import { outcomeSentence, renderProgress } from './view.js';
import { endWatch, startWatches, watchChores, workOf } from './watch.js';

export { findEarlier, readComparison, type Comparison, type Row } from './compare.js';
export { fullRuns, passRateChart, scoreOf } from './history.js';

/** Arc's answer to a result that it already has is ordinary text. */
const REPEATED_RESULT = 'has already been processed for this session';

/** Follows evaluation runs and other long work, reports the result, and hands it to Arc. */
export const evaluations = defineFeature(EVALUATIONS, {
  panels: {
    progress: threadPanel({
      render: renderProgress,
      isOpen: (panel) => !panel.ending || isBehind(panel),
      keepsButton: (panel) => !!panel.report,
      used(thread, panel, { verb, by }) {
        if (verb !== 'release') markPressed(thread, panel, offer.parse(verb), by);
        else if (panel.report)
          thread.part(EVALUATIONS).update(panel, { report: { ...panel.report, mayRelease: false } }, 'tidy');
      },
      buttons: {
        stop: (thread, panel, { visitor }) => thread.stopping(visitor, panel.id),
        fix: (thread, panel, press) => followUp(thread, panel, 'fix', press),
        rerun: (thread, panel, press) => followUp(thread, panel, 'rerun', press),
        results: (thread, panel, press) => followUp(thread, panel, 'results', press),
        release: (thread, _, { visitor }) => askingForRelease(thread, visitor),
      },
    }),
  },
  requests: {
    result: {
      runs: 'turn',
      may: () => 'ask',
      describe: () => 'the result of a background run',
      compose: (_, { result }) => ({ message: '', operationCompletedEvent: result }),
      announce({ news, result: { status } }) {
        const alert = outcomeSentence(news.label, status, news.score);
        return { heading: news.joins ? alert : 'Arc’s comment on the result above:', alert };
      },
      carriesNotes: false,
      mayRetry: () => true,
      review: (_, __, { said }) =>
        said.text.includes(REPEATED_RESULT)
          ? { instead: 'Arc already had this result. Ask about it to hear more.' }
          : undefined,
    },
  },
  steps: { beforeEnd: joinComment },
  hooks: {
    turnEnded(thread, turn, { ending }) {
      if (ending.kind !== 'stopped') {
        if (thread.part(EVALUATIONS).services.settings.transport === 'stream') startWatches(thread, turn);
      } else if (turn.said.pending.length > 0) {
        turn.note('Arc had already started a run. It goes on in CX Agent Studio, and the bot does not follow it.');
      }
    },
    forgotten(thread) {
      const { state, own } = thread.part(EVALUATIONS);
      for (const watch of state.watches) endWatch(thread, watch, { kind: 'forgotten' });
      thread.withdraw((request) => !!own(request));
    },
    chores: (thread) => [...watchChores(thread), ...commentChores(thread)],
    ongoing(thread) {
      const work = workOf(thread);
      return work.length > 0 ? [{ work, status: `Following ${plural(work.length, 'background run')}.` }] : [];
    },
  },
});
