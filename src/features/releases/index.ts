import { defineFeature, threadPanel } from '../../conversation/feature.js';
import { pickerKind } from '../../conversation/sharing/ask.js';
import { pinging } from '../../ui/answers.js';
import { questionsAtDesk, questionsInThread, releaseCommand, releaseWord, takeHandedOver } from './asking.js';
import { evaluateChores } from './evaluate.js';
import { followChores } from './follow.js';
import { offerChores } from './offers.js';
import { draftChores, noticeChores, ongoingDrafts, takeAnswer, takeReplacement } from './prepare.js';
import { newsKind } from './rollout/news.js';
import { rolloutsRestored } from './rollout/restored.js';
import { STEP } from './rollout/step.js';
import { rolloutChores } from './rollout/watch.js';
import { sharedRequest, sharingChores } from './sharing.js';
import { RELEASES, requestsIn, type Ping } from './spec.js';
import { ongoingRequests } from './waiting.js';
import { RELEASE } from './write.js';

export { askingForRelease } from './asking.js';
export { noteReleaseOffer } from './offers.js';
export { releasesWaiting, releasesWaitingFor } from './waiting.js';

/** Saves the draft as a version, shows what it would change, and has a deployment serve it once that is approved. */
export const releases = defineFeature(RELEASES, {
  writes: [RELEASE, STEP],
  commands: [releaseCommand],
  words: [releaseWord],
  entries: {
    'release-asked': { from: 'person', route: takeHandedOver },
    'claim-answer': { from: 'bot', apply: takeAnswer },
    'claim-replaced': { from: 'bot', apply: takeReplacement },
  },
  panels: {
    ...questionsInThread,
    'release-picker': pickerKind(sharedRequest),
    'rollout-news': newsKind,
    'release-ping': threadPanel({ render: ({ user, text }: Ping) => [pinging([{ id: user }], text)], buttons: {} }),
  },
  deskPanels: questionsAtDesk,
  hooks: {
    chores: (thread) => [
      ...draftChores(thread),
      ...noticeChores(thread),
      ...offerChores(thread),
      ...rolloutChores(thread),
      ...requestsIn(thread)
        .filter(({ state }) => state.stage === 'open')
        .flatMap((each) => [followChores, evaluateChores, sharingChores].flatMap((chores) => chores(thread, each))),
    ],
    restored: rolloutsRestored,
    ongoing: (thread) => [...ongoingDrafts(thread), ...ongoingRequests(thread)],
  },
});
