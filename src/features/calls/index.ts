import { defineFeature } from '../../conversation/feature.js';
import { encloseCalls } from './enclose.js';
import { offerTest, sayWhichCalls } from './regression-test.js';
import { CALLS } from './spec.js';

export { MOST_CALLS } from './enclose.js';

/** A link to a conversation, or its id, gives Arc its transcript. The bot neither posts nor stores any of it. */
export const calls = defineFeature(CALLS, {
  steps: { enclose: encloseCalls },
  hooks: {
    turnStarted: sayWhichCalls,
    turnEnded(thread, turn, end) {
      const { latest } = thread.part(CALLS).state;
      if (latest?.reference === turn.reference && latest.again) turn.offerAgain(latest.again);
      offerTest(thread, turn, end);
    },
    forgotten: (thread) => void (thread.part(CALLS).state.untested = undefined),
  },
});
