import type { Feature } from '../conversation/feature.js';
import { approvals } from './approvals/index.js';
import { apps } from './apps/index.js';
import { badCalls } from './bad-calls/index.js';
import { calls } from './calls/index.js';
import { carryOver } from './carry-over/index.js';
import { deployments } from './deployments/index.js';
import { evaluations } from './evaluations/index.js';
import { feed } from './feed/index.js';
import { files } from './files/index.js';
import { freeze } from './freeze/index.js';
import { history } from './history/index.js';
import { home } from './home/index.js';
import { receipts } from './receipts/index.js';
import { releases } from './releases/index.js';
import { rollback } from './rollback/index.js';
import { sessions } from './sessions/index.js';
import { shortcut } from './shortcut/index.js';
import { signIn } from './sign-in/index.js';
import { testChat } from './test-chat/index.js';
import { undo } from './undo/index.js';

/** Hooks run, and `/arc help` lists commands, in this order. So does what features post at a turn's end. */
export const FEATURES: Feature[] = [
  home,
  apps,
  files,
  calls,
  badCalls,
  receipts,
  undo,
  releases,
  rollback,
  deployments,
  carryOver,
  history,
  approvals,
  evaluations,
  testChat,
  freeze,
  feed,
  sessions,
  shortcut,
  signIn,
];
