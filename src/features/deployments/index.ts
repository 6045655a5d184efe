import { defineFeature } from '../../conversation/feature.js';
import { diffCommand, draftDiffKind } from './diff.js';
import { DEPLOYMENTS } from './spec.js';

export { choiceAmong, choiceFields, choiceKind, deploymentsMeant } from './choice.js';
export { accessTo, namedInThread, quotedTitle, targeting, type Named } from './naming.js';
export { liveBlocks } from './status.js';

/** What callers hear: each deployment's state, how the draft differs, and which deployment a person means. */
export const deployments = defineFeature(DEPLOYMENTS, {
  commands: [diffCommand],
  deskPanels: { 'draft-diff': draftDiffKind },
});
