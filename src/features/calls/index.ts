import { defineFeature } from '../../conversation/feature.js';
import { encloseCalls } from './enclose.js';
import { CALLS } from './spec.js';

/** A link to a conversation gives Arc its transcript. The bot neither posts nor stores any of it. */
export const calls = defineFeature(CALLS, {
  steps: { enclose: encloseCalls },
  hooks: {
    turnEnded(thread, turn) {
      if (thread.part(CALLS).state.givenIn === turn.reference) turn.offer('Make this a regression test');
    },
  },
});
