import { defineFeature } from '../../conversation/feature.js';
import { arrivalKind, carriedKind, lookAfter, lookChores } from './arrival.js';
import { comparisonKind, startingThread } from './choosing.js';
import { asking, carryRequest } from './request.js';
import { CARRY } from './spec.js';

export { accessToCompare } from './access.js';
export { compareApps } from './comparing.js';
export { readPair, type Pair } from './pair.js';

/** Compares two apps' drafts, has Arc carry chosen differences over to the second, and looks whether they arrived. */
export const carryOver = defineFeature(CARRY, {
  deskPanels: { 'stage-diff': comparisonKind },
  deskEntries: { 'carry-start': { from: 'person', route: startingThread } },
  entries: { 'carry-asked': { from: 'person', route: asking } },
  requests: { carry: carryRequest },
  panels: { 'stage-diff': comparisonKind, carried: carriedKind, arrival: arrivalKind },
  hooks: { turnEnded: lookAfter, chores: lookChores },
});
