// What a card for a deployment shows beside Approve. It has no state or buttons of its own: the card stores it.

export { gatherEvidence, isRelease } from './gather.js';
export { evidenceSchema } from './spec.js';
export { evidenceBlocks } from './view.js';
