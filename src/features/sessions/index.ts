import { defineFeature } from '../../conversation/feature.js';
import { exportHistory } from './export.js';
import { askToForget, forgetKind, forgetRequest } from './forget.js';
import { listSessions } from './list.js';
import { logTurn } from './log.js';
import { adoptSession } from './recap.js';
import { accessToResume, isListed, namesSession, resumeSession } from './resume.js';
import { SESSIONS } from './spec.js';

/** Listing, resuming, exporting and forgetting Arc's sessions. */
export const sessions = defineFeature(SESSIONS, {
  hooks: { turnEnded: logTurn, forgotten: (thread) => void (thread.part(SESSIONS).state.log = []) },
  panels: { forget: forgetKind },
  requests: { forget: forgetRequest },
  entries: {
    resume: {
      from: 'person',
      route: (thread, entry, visitor) => ({
        may: entry.isOwn ? 'ask' : 'edit',
        app: entry.app,
        run: () => adoptSession(thread, entry, visitor),
      }),
    },
  },
  commands: [
    {
      word: 'sessions',
      usage: '[page]',
      about: 'your sessions',
      task: { label: 'List your sessions', stage: 'own' },
      may: 'use',
      needsAccount: true,
      fits: (_, { argument }) => /^\d{0,4}$/.test(argument),
      run: (desk, { visitor, argument }) => listSessions(desk, visitor, Number(argument || 1)),
    },
    {
      word: 'resume',
      usage: '<session>',
      about: 'continue one in a new thread',
      may: 'ask',
      needsAccount: true,
      fits: namesSession,
      isMeant: isListed,
      access: accessToResume,
      run: resumeSession,
    },
  ],
  words: [
    { word: 'export', action: (thread, visitor) => ({ may: 'use', run: () => exportHistory(thread, visitor) }) },
    { word: 'forget', action: askToForget },
  ],
});
