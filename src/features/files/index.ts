import { defineFeature } from '../../conversation/feature.js';
import { sendAnswerFiles, sendStoredArtifacts } from './artifacts.js';
import { attachFiles } from './attachments.js';
import { deliveryChores } from './deliveries.js';
import { FILES } from './spec.js';

export { sendStoredArtifacts } from './artifacts.js';
export { sendFile, sendStashed } from './deliveries.js';
export { stash } from './stash.js';
export { sendPrivateFile } from './private.js';

/** People's attachments go to Arc, and Arc's documents come to the thread. */
export const files = defineFeature(FILES, {
  steps: { enclose: (thread, turn, { files }) => attachFiles(thread, turn, files) },
  hooks: {
    outputSeen: (thread, output, principal) =>
      'said' in output
        ? sendAnswerFiles(thread, output.said, principal)
        : sendStoredArtifacts(thread, output.session, principal),
    chores: deliveryChores,
    forgotten(thread) {
      const { state } = thread.part(FILES);
      state.artifacts = [];
      state.revisions = {};
    },
  },
});
